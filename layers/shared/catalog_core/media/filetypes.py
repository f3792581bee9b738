"""The types of file that are stored, told by their bytes."""

import os
import re
from typing import IO

NAMES = "JPEG, PNG, GIF, WebP, AVIF, HEIC, BMP, TIFF or PDF"
HEAD_BYTES = 256

_SIGNATURES = {
    "image/jpeg": rb"\xff\xd8\xff",
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"RIFF....WEBP",
    "image/avif": rb"\0\0\0.ftyp(avi[fs]|m[is]f1....(....){0,6}avi[fs])",
    "image/heic": rb"\0\0\0.ftyp(he[iv][cxms]|m[is]f1)",
    "image/bmp": rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "image/tiff": rb"II[*+]\0|MM\0[*+]",
    "application/pdf": rb"(\xef\xbb\xbf)?\s*%PDF-",
}
# Writers put padding or notes after a file's end mark, so it is looked for this far back.
_TAIL_BYTES = 1 << 20


def type_of(head: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, head, re.DOTALL)), None)


def is_cut_off(file: IO[bytes], content_type: str) -> bool:
    """Whether a file that begins well ends early. HTTP cannot tell where the length was missing or false."""
    size = file.seek(0, os.SEEK_END)

    def read(start: int, length: int) -> bytes:
        file.seek(start)
        return file.read(length)

    def lacks(mark: bytes, start: int = 0) -> bool:
        return mark not in read(max(start, size - _TAIL_BYTES), _TAIL_BYTES)

    if content_type == "image/png":
        return b"IDAT" in read(0, _TAIL_BYTES) and lacks(b"IEND")
    if content_type == "application/pdf":
        return b"endobj" in read(0, _TAIL_BYTES) and lacks(b"%%EOF")
    if content_type == "image/webp":
        return read(12, 3) == b"VP8" and int.from_bytes(read(4, 4), "little") + 7 > size
    if content_type == "image/jpeg":
        # Past the segments before the picture: a thumbnail among them has an end mark of its own.
        at = 2
        while len(segment := read(at, 4)) == 4 and segment[0] == 0xFF and segment[1] >= 0xC0:
            if segment[1] == 0xDA:
                return lacks(b"\xff\xd9", at)
            at += 2 + int.from_bytes(segment[2:])
    return False
