"""Reads the lines of an uploaded file."""

import codecs
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import msgspec

from catalog_core.base.errors import InvalidInput
from catalog_core.base.jsonio import loads
from catalog_core.content.canonical import Item, ItemKey, parse_item, readable_key

MAX_LINE_BYTES = 1024 * 1024
RAW_LINE_BYTES = 4096
_FORMAT = "Send JSON Lines in UTF-8: one item, as a JSON object, on each line."


class Line(NamedTuple):
    number: int
    # Of a line that is too long, only the start.
    text: bytes
    too_long: bool = False


class _KeyOnly(msgspec.Struct):
    externalSystem: Any = None
    externalId: Any = None


_skim = msgspec.json.Decoder(_KeyOnly).decode


def wrong_format(head: bytes) -> str | None:
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in head[:2]:
        return f"The file is UTF-16. {_FORMAT}"
    if head.startswith((b"\x1f\x8b", b"PK\x03\x04")):
        return f"The file is compressed, or a spreadsheet. {_FORMAT}"
    first, _, rest = head.removeprefix(codecs.BOM_UTF8).strip().partition(b"\n")
    # A whole array with objects on the lines after it is only a bad first line.
    if first.startswith(b"[") and not (first.rstrip().endswith(b"]") and rest.lstrip().startswith(b"{")):
        return f"The file is a JSON array. {_FORMAT}"
    return None


def lines_of(blocks: Iterable[bytes]) -> Iterator[Line]:
    """Leaves out blank lines, but counts them. Memory is bounded however long a line is."""
    number, rest = 0, b""
    for block in blocks:
        *whole, rest = (rest + block).split(b"\n")
        rest = rest[: MAX_LINE_BYTES + 2]
        for text in whole:
            number += 1
            if line := _line(number, text):
                yield line
    if line := _line(number + 1, rest):
        yield line


def _line(number: int, text: bytes) -> Line | None:
    text = text.removesuffix(b"\r").removeprefix(codecs.BOM_UTF8)
    if len(text) > MAX_LINE_BYTES:
        return Line(number, text[:RAW_LINE_BYTES], too_long=True)
    return Line(number, text) if text and not text.isspace() else None


def key_of(line: Line) -> ItemKey | None:
    if line.too_long:
        return None
    try:
        return readable_key(msgspec.structs.asdict(_skim(line.text)))
    except (ValueError, RecursionError, msgspec.DecodeError):
        pass
    # The full parser reads more, such as a NaN in another field.
    try:
        return readable_key(loads(line.text))
    except InvalidInput:
        return None


def entry_of(line: Line, now: int) -> Item | InvalidInput:
    if line.too_long:
        return InvalidInput.at("", "a line must be at most 1 MB, and an item at most 256 KB of JSON")
    try:
        return parse_item(loads(line.text), now)
    except InvalidInput as error:
        return error.with_traceback(None)


def pack(line: Line) -> bytes:
    """As it is kept in a chunk file."""
    return b"%d %b\n" % (-line.number if line.too_long else line.number, line.text)


def unpack(chunk: bytes) -> list[Line]:
    packed = (entry.partition(b" ") for entry in chunk.split(b"\n")[:-1])
    return [Line(abs(int(number)), text, number.startswith(b"-")) for number, _, text in packed]
