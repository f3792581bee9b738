"""Old Excel workbooks, built here record by record."""

import random
from contextlib import suppress
from struct import pack

import pytest

from catalog_core.files import workbook, workbook_size
from catalog_core.files.options import FileError

END, FREE = 0xFFFFFFFE, 0xFFFFFFFF
PRODUCTS = {(0, 0): "id", (0, 1): "name", (0, 2): "price", (1, 0): "A", (1, 1): "Pen", (1, 2): 2.5}


def record(kind, body=b""):
    return pack("<HH", kind, len(body)) + body


def cell(row, column, value):
    place = pack("<3H", row, column, 0)
    if value is None:
        return record(0x201, place)  # formatted, and blank
    if isinstance(value, str):
        return record(0x204, place + pack("<HB", len(value), 0) + value.encode())
    if isinstance(value, list):
        numbers = b"".join(pack("<HI", 0, number << 2 | 2) for number in value)
        return record(0xBD, place[:4] + numbers + pack("<H", column + len(value) - 1))
    return record(0x203, place + pack("<d", value))


def section(kind, records):
    return record(0x809, pack("<HH12x", 0x600, kind)) + b"".join(records) + record(0x0A)


def workbook_stream(sheets):
    def listing(name, start):
        return record(0x85, pack("<I2xBB", start, len(name), 1) + name.encode("utf-16-le"))

    start = len(section(5, [listing(name, 0) for name in sheets]))
    listings, bodies = [], b""
    for name, cells in sheets.items():
        listings.append(listing(name, start + len(bodies)))
        bodies += section(0x10, [cell(*place, value) for place, value in sorted(cells.items())])
    return section(5, listings) + bodies


def entry(name, kind, child, start, length):
    return pack(
        "<64sHBB3I36xIQ", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, FREE, FREE, child, start, length
    )


def as_xls(least_bytes=4096, **sheets):
    """Its sectors are the table of sectors, the directory, the table of small sectors, and then the stream."""
    stream = workbook_stream(sheets).ljust(least_bytes, b"\0")
    count = -(-len(stream) // 512)
    table = [0xFFFFFFFD, END, END, *range(4, 3 + count), END]
    is_small = len(stream) < 4096
    small_table = [*range(1, count * 8), END] if is_small else []
    root = entry("Root Entry", 5, 1, 3, count * 512) if is_small else entry("Root Entry", 5, 1, END, 0)
    directory = root + entry("Workbook", 2, FREE, 0 if is_small else 3, len(stream))
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, 1, 1, 0, 4096, 2, 1, END, 0, 0
    )
    header, table, small_table = (
        part.ljust(512, b"\xff")
        for part in (header, pack(f"<{len(table)}I", *table), pack(f"<{len(small_table)}I", *small_table))
    )
    return header + table + directory.ljust(512, b"\0") + small_table + stream.ljust(count * 512, b"\0")


@pytest.mark.parametrize("least_bytes", [0, 4096])
@pytest.mark.parametrize("more", [{}, {(1, 200): "x"}, {(65_535, 255): None}])
def test_a_stray_cell_near_by_or_a_blank_one_far_off_does_no_harm(read, least_bytes, more):
    assert read(as_xls(least_bytes, Products=PRODUCTS | more)).field("price") == [2.5]


@pytest.mark.parametrize("least_bytes", [0, 4096])
@pytest.mark.parametrize(("column", "value"), [(255, "x"), (255, 1.5), (253, [1, 2, 3])])
def test_a_far_cell_on_any_sheet_is_named_before_the_workbook_is_opened(read, monkeypatch, least_bytes, column, value):
    monkeypatch.setattr(workbook, "CalamineWorkbook", None)
    content = as_xls(least_bytes, Products=PRODUCTS, Preços={(0, 0): "a", (65_535, column): value})
    with pytest.raises(FileError, match='"Preços" reaches to column IV and row 65536'):
        read(content, sheet="Products")


def test_the_size_check_refuses_damage_and_never_crashes_on_it():
    whole, chance = as_xls(0, Products=PRODUCTS), random.Random(1)
    with pytest.raises(FileError, match="cut off, damaged or locked"):
        workbook_size.check_xls(whole[:1000])
    with pytest.raises(FileError, match="loop"):
        workbook_size.check_xls(whole[:516] + pack("<I", 1) + whole[520:])
    for _ in range(1000):
        damaged = bytearray(whole)
        for place in chance.sample(range(len(whole)), 20):
            damaged[place] = chance.randrange(256)
        with suppress(FileError):
            workbook_size.check_xls(bytes(damaged))
