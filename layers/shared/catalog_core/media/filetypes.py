"""Which type a file has, told by its bytes, and whether it is whole. Pillow judges all but HEIC and PDF."""

import os
import re
from typing import IO

from catalog_core.media import pictures
from catalog_core.media.pictures import Damaged, Size

NAMES = "JPEG, PNG, GIF, WebP, AVIF, HEIC, BMP, TIFF or PDF"
HEAD_BYTES = 256

_SIGNATURES = {
    # An AVIF may have the same general brand, and then names its own among those that follow.
    "image/heic": rb"\0\0\0.ftyp(he[iv][cxms]|m[is]f1(?!....(....){0,6}avi[fs]))",
    "application/pdf": rb"(\xef\xbb\xbf)?\s*%PDF-",
}
# Writers put padding or notes after a file's end mark, so it is looked for this far back.
_PDF_TAIL_BYTES = 1 << 20
_GIF_TAIL_BYTES = 1024
_MAX_BOXES = 100


def type_of(head: bytes) -> str | None:
    for name, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return name
    content_type = pictures.recognise(head)
    # Pillow asks no more of a BMP than the letters BM, with which a text may begin too.
    return None if content_type == "image/bmp" and b"\0" not in head else content_type


def measure_whole(file: IO[bytes], content_type: str) -> Size | None:
    """The picture's size, where it is known. Raises Damaged or TooLarge."""
    if content_type == "application/pdf":
        _check_pdf(file)
        return None
    if content_type == "image/heic":
        _check_heic(file)
        return None
    size = pictures.measure_whole(file)
    # Pillow takes a GIF that is cut between two frames for a shorter one.
    if content_type == "image/gif" and b"\0;" not in _tail(file, _GIF_TAIL_BYTES):
        raise Damaged
    return size


def _check_pdf(file: IO[bytes]) -> None:
    # A PDF that is laid out for the web has an end mark near its start too.
    _, end_mark, rest = _tail(file, _PDF_TAIL_BYTES).rpartition(b"%%EOF")
    if not end_mark or b" obj" in rest:
        raise Damaged


def _check_heic(file: IO[bytes]) -> None:
    """A HEIC is a row of boxes, each of which begins with its length and its name."""
    end, at = file.seek(0, os.SEEK_END), 0
    missing = {b"meta", b"mdat"}
    for _ in range(_MAX_BOXES):
        file.seek(at)
        length, name = int.from_bytes(file.read(4)), file.read(4)
        if length == 1:
            length = int.from_bytes(file.read(8))
        elif length == 0:
            length = end - at
        at += length
        if length < 8 or at > end:
            break
        missing.discard(name)
        if not missing:
            return
    raise Damaged


def _tail(file: IO[bytes], length: int) -> bytes:
    file.seek(max(0, file.seek(0, os.SEEK_END) - length))
    return file.read()
