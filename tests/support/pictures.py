"""Real image files, made with Pillow."""

import io
import random
import zlib

from PIL import Image

from tests.support.origin import png


def encoded(image, format, **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def noise(seed=0, size=(24, 16)):
    """It does not compress, so most of its file is picture."""
    return Image.frombytes("RGB", size, random.Random(seed).randbytes(3 * size[0] * size[1]))


def animated(format, **options):
    return encoded(noise(), format, save_all=True, append_images=[noise(1), noise(2)], **options)


def exif(orientation):
    data = Image.Exif()
    data[0x0112], data[0x010F] = orientation, "Secret Camera"
    return data


def claiming(width, height):
    """A PNG whose header has another size."""
    header = b"IHDR" + width.to_bytes(4) + height.to_bytes(4) + png()[24:29]
    return png()[:12] + header + zlib.crc32(header).to_bytes(4) + png()[33:]


def box(name, content):
    return (8 + len(content)).to_bytes(4) + name + content


HEIC = box(b"ftyp", b"heic\0\0\0\0mif1heic") + box(b"meta", bytes(40)) + box(b"mdat", bytes(300))
PDF = b"%PDF-1.7\n1 0 obj\n<<>>\nendobj\n" + b"x" * 300 + b"\n%%EOF\n"
