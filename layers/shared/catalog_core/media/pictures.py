"""Opens images with Pillow, within limits that bound memory and time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

# Importing a plugin registers its format.
from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    ExifTags,
    GifImagePlugin,
    Image,
    ImageSequence,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)

FORMATS = {
    "image/jpeg": JpegImagePlugin.JpegImageFile.format,
    "image/png": PngImagePlugin.PngImageFile.format,
    "image/gif": GifImagePlugin.GifImageFile.format,
    "image/webp": WebPImagePlugin.WebPImageFile.format,
    "image/avif": AvifImagePlugin.AvifImageFile.format,
    "image/bmp": BmpImagePlugin.BmpImageFile.format,
    "image/tiff": TiffImagePlugin.TiffImageFile.format,
}
MAX_PIXELS = 50_000_000
# These decoders hold several copies of the picture.
_MAX_PIXELS_BY_FORMAT = {"WEBP": 25_000_000, "AVIF": 25_000_000}
_MAX_PIXELS_OF_ANIMATED = 25_000_000
_MAX_PIXELS_IN_ALL_FRAMES = 500_000_000
_MAX_FRAMES = 5000
# By the EXIF orientation.
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_QUARTER_TURNS = (5, 6, 7, 8)


class TooLarge(Exception):
    """Its message is for users."""


class Damaged(Exception):
    pass


class Size(NamedTuple):
    width: int
    height: int


def recognise(head: bytes) -> str | None:
    """The content type that a file's first bytes claim."""
    for content_type, name in FORMATS.items():
        _, accepts = Image.OPEN[name]
        if accepts and accepts(head) is True:
            return content_type
    return None


@contextmanager
def opened(file: IO[bytes]) -> Iterator[Image.Image]:
    """Whatever fails inside is raised as TooLarge or Damaged."""
    # Pillow allocates some frames before we can see their size. It refuses those of twice this.
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    file.seek(0)
    try:
        with Image.open(file, formats=list(FORMATS.values())) as image:
            _check_pixels(image, _MAX_PIXELS_BY_FORMAT.get(image.format or "", MAX_PIXELS))
            yield image
    except TooLarge:
        raise
    except (Image.DecompressionBombError, MemoryError):
        raise TooLarge(f"the image has more than the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except Exception as error:
        # Pillow's decoders raise errors of many types.
        raise Damaged from error


def measure_whole(file: IO[bytes]) -> Size:
    """Decodes all of an image, to prove that it is whole. The size is that of the upright picture."""
    with opened(file) as image:
        image.verify()
    with opened(file) as image:
        size = upright_size(image)
        if isinstance(image, JpegImagePlugin.JpegImageFile):
            # At an eighth of the size, which still reads every byte. The previews that a camera appends are left
            # alone, since editors often strip them.
            image.draft(None, (1, 1))
            image.load()
        else:
            _decode_frames(image)
    return size


def upright_size(image: Image.Image) -> Size:
    return Size(image.height, image.width) if is_sideways(image) else Size(image.width, image.height)


def is_sideways(image: Image.Image) -> bool:
    return _orientation(image) in _QUARTER_TURNS


def turn_to_upright(image: Image.Image) -> Image.Transpose | None:
    return _TO_UPRIGHT.get(_orientation(image))


def _orientation(image: Image.Image) -> int:
    # Pillow turns a TIFF itself. And broken EXIF data does not spoil a picture.
    if image.format != "TIFF":
        with suppress(Exception):
            # Not the PNG's own method, which decodes the picture to look behind it.
            return int(Image.Image.getexif(image)[ExifTags.Base.Orientation])
    return 1


def _decode_frames(image: Image.Image) -> None:
    pixels = 0
    for number, frame in enumerate(ImageSequence.Iterator(image), 1):
        pixels += frame.width * frame.height
        if number > _MAX_FRAMES or pixels > _MAX_PIXELS_IN_ALL_FRAMES:
            limits = f"{_MAX_FRAMES:,} frames or {_MAX_PIXELS_IN_ALL_FRAMES // 10**6} megapixels"
            raise TooLarge(f"the animation has more than the limit of {limits}")
        if number > 1:
            _check_pixels(frame, _MAX_PIXELS_OF_ANIMATED)
        frame.load()


def _check_pixels(image: Image.Image, limit: int) -> None:
    if image.width * image.height > limit:
        size = f"{image.width:,} by {image.height:,}"
        raise TooLarge(f"the image, {size}, has more than the limit of {limit // 10**6} megapixels")
