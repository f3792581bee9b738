"""Makes the small WebP of an image."""

import io
from contextlib import suppress

from PIL import Image, ImageCms, ImageMath

from catalog_core.base.errors import Unprocessable
from catalog_core.media import pictures
from catalog_core.media.pictures import Size

_MAX_WEBP_SIDE = 16383
_QUALITY = 82


def make_thumbnail(original: bytes, width: int) -> bytes:
    """Upright, in sRGB and with no metadata. Of an animation, it shows the first frame."""
    try:
        with pictures.opened(io.BytesIO(original)) as image:
            picture = _shrunk_upright(image, width)
            picture = _in_srgb(picture, image.info.get("icc_profile"))
            picture.info.clear()
            webp = io.BytesIO()
            picture.save(webp, "WEBP", quality=_QUALITY)
    except pictures.TooLarge as error:
        raise Unprocessable(f"This file cannot be resized: {error}.") from None
    except pictures.Damaged:
        raise Unprocessable("This file cannot be resized: it is cut off or damaged. Refresh its source.") from None
    return webp.getvalue()


def _shrunk_upright(image: Image.Image, width: int) -> Image.Image:
    target = _fitted(pictures.upright_size(image), width)
    turn = pictures.turn_to_upright(image)
    if pictures.is_sideways(image):
        target = Size(target.height, target.width)
    # A JPEG can be decoded at a fraction of its size. Twice the target keeps it sharp.
    image.draft(None, (2 * target.width, 2 * target.height))
    picture = _resizable(image).resize(target, Image.Resampling.LANCZOS, reducing_gap=3)
    return picture if turn is None else picture.transpose(turn)


def _fitted(size: Size, width: int) -> Size:
    scale = min(1, width / size.width, _MAX_WEBP_SIDE / size.height)
    return Size(max(1, round(size.width * scale)), max(1, round(size.height * scale)))


def _resizable(image: Image.Image) -> Image.Image:
    """In a mode with 8 bits a channel and no palette."""
    image.load()
    if image.mode.startswith("I;16"):
        # Converting it would clip all but the darkest greys to white.
        image = ImageMath.lambda_eval(lambda given: given["grey"] / 256, grey=image.convert("I")).convert("L")
    if image.has_transparency_data:
        return image if image.mode == "RGBA" else image.convert("RGBA")
    return image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")


def _in_srgb(picture: Image.Image, profile: bytes | None) -> Image.Image:
    mode = "RGBA" if picture.mode == "RGBA" else "RGB"
    if profile:
        # A browser ignores a broken profile too.
        with suppress(ImageCms.PyCMSError, OSError):
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            return (
                ImageCms.profileToProfile(picture, source, ImageCms.createProfile("sRGB"), outputMode=mode) or picture
            )
    return picture.convert(mode)
