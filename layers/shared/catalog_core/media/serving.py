"""Finds what a permalink asks for: the original, or a thumbnail, which is made once and then kept."""

from typing import NamedTuple

from catalog_core.aws.runtime import Runtime
from catalog_core.base.errors import NotFound, Unprocessable
from catalog_core.media import rules
from catalog_core.media.assets import stored_size
from catalog_core.media.permalinks import NO_FILE, LinkedFile

THUMBNAIL_WIDTHS = (160, 480, 1200)


class Servable(NamedTuple):
    key: str
    content_type: str
    size: int


def original(runtime: Runtime, file: LinkedFile) -> Servable:
    key = rules.asset_key(file.catalog, file.asset_id)
    size = stored_size(runtime, key)
    if size is None:
        raise NotFound(NO_FILE)
    return Servable(key, file.content_type, size)


def thumbnail(runtime: Runtime, file: LinkedFile, width: int) -> Servable:
    if file.content_type in ("application/pdf", "image/heic"):
        raise Unprocessable("A PDF or HEIC file cannot be resized. Leave out w to get the original.")
    key = rules.thumbnail_key(file.catalog, file.asset_id, width)
    size = stored_size(runtime, key)
    if size is None:
        from catalog_core.media.thumbnails import make_thumbnail  # Here, since most requests need no Pillow.

        bucket = runtime.bucket("ASSETS")
        webp = make_thumbnail(bucket.get(original(runtime, file).key), width)
        bucket.put(key, webp, "image/webp")
        size = len(webp)
    return Servable(key, "image/webp", size)
