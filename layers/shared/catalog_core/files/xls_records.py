"""Where the cells of an old Excel workbook (xls) are. The library tells that only after it has laid them all out.

An xls is a compound file (MS-CFB): a small file system, whose stream "Workbook" is a run of records (MS-XLS).
olefile is not used for that, since it lets sectors that form a loop pass.
"""

from collections.abc import Iterator, Sequence
from struct import Struct, iter_unpack, unpack_from

_TWO_NUMBERS = Struct("<HH")
_LAST_SECTOR = 0xFFFFFFFA  # higher numbers are marks, such as the end of a chain
_SMALL_STREAM = 4096
_SMALL_SECTOR = 64
_ENTRY_BYTES = 128

_PASSWORD, _SHEET, _RUN_OF_NUMBERS = 0x2F, 0x85, 0xBD
_ONE_CELL = frozenset({0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E})  # formulas, texts, numbers, truths and errors


def filled_cells(data: bytes) -> Iterator[tuple[str, int, int, int]]:
    """For each run of filled cells: its sheet, its row and last column (both from 1), and its length.

    Raises ValueError, LookupError or struct.error for a damaged file.
    """
    stream = _workbook_stream(data)
    sheets: dict[int, str] = {}  # by where their records start
    sheet, place = "", 0
    while place + 4 <= len(stream):
        sheet = sheets.get(place, sheet)
        kind, size = _TWO_NUMBERS.unpack_from(stream, place)
        body, place = place + 4, place + 4 + size
        if kind in _ONE_CELL or kind == _RUN_OF_NUMBERS:
            row, column = _TWO_NUMBERS.unpack_from(stream, body)
            length = 1 if kind in _ONE_CELL else size // 6 - 1
            yield sheet, row + 1, column + length, length
        elif kind == _SHEET:
            sheets[unpack_from("<I", stream, body)[0]] = _sheet_name(stream[body + 6 : place])
        elif kind == _PASSWORD:
            raise ValueError("it has a password")


def _sheet_name(field: bytes) -> str:
    length, is_wide = field[0], field[1] == 1
    if is_wide:
        return field[2:].decode("utf-16-le", "replace")
    return field[-length:].decode("latin-1")


def _workbook_stream(data: bytes) -> bytes:
    sector_bytes = 4096 if unpack_from("<H", data, 30)[0] == 12 else 512
    directory_start, _, _, small_table_start, _, more_places = unpack_from("<6I", data, 48)
    sectors = _split(data, sector_bytes)[1:]
    places = _table_places(data, sectors, more_places)[: len(sectors) * 4 // sector_bytes + 1]
    table = _numbers(b"".join(sectors[place] for place in places))
    entries = _split(_chain(sectors, table, directory_start), _ENTRY_BYTES)
    by_name = {str(entry[:64], "utf-16-le", "replace").partition("\0")[0].lower(): entry for entry in entries[::-1]}
    entry = by_name.get("workbook") or by_name.get("book")
    if entry is None:
        raise ValueError("it holds no sheets")
    start, length = unpack_from("<II", entry, 116)
    if length < _SMALL_STREAM:
        # Small streams share one, which has sectors and a table of its own.
        shared = _chain(sectors, table, unpack_from("<I", entries[0], 116)[0])
        sectors, table = _split(shared, _SMALL_SECTOR), _numbers(_chain(sectors, table, small_table_start))
    return _chain(sectors, table, start)[:length]


def _table_places(data: bytes, sectors: Sequence[memoryview], more: int) -> list[int]:
    """The sectors of the table that links all sectors. The header lists the first, and names a sector with more."""
    places = _numbers(data[76:512])
    while more <= _LAST_SECTOR and len(places) < len(sectors):
        *listed, more = _numbers(sectors[more])
        places += listed
    return [place for place in places if place < len(sectors)]


def _chain(sectors: Sequence[memoryview], table: Sequence[int], place: int) -> bytes:
    parts = []
    while place < len(sectors):
        parts.append(sectors[place])
        if len(parts) > len(sectors):
            raise ValueError("its sectors form a loop")
        place = table[place]
    return b"".join(parts)


def _split(data: bytes, size: int) -> list[memoryview]:
    view = memoryview(data)
    return [view[start : start + size] for start in range(0, len(data), size)]


def _numbers(data: bytes | memoryview) -> list[int]:
    return [number for (number,) in iter_unpack("<I", data[: len(data) // 4 * 4])]
