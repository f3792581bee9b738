"""Finds the header among a file's sheets, separators and title rows, and the format that it belongs to."""

from collections.abc import Sequence
from itertools import islice

from catalog_core.files.cells import Grid, Row
from catalog_core.files.columns import Columns
from catalog_core.files.entries import Warnings
from catalog_core.files.formats.base import Format
from catalog_core.files.formats.bling import Bling
from catalog_core.files.formats.plain import Plain
from catalog_core.files.formats.shopify_csv import ShopifyCsv
from catalog_core.files.formats.woocommerce import WooCommerce
from catalog_core.files.options import FileError, ReadOptions
from catalog_core.files.table import Table
from catalog_core.files.values import fold

# The plain table takes any header, so it comes last.
FORMATS: dict[str, type[Format]] = {kind.name: kind for kind in (ShopifyCsv, WooCommerce, Bling, Plain)}
_SEARCHED_ROWS = 50
_LONGEST_HEADER = 200


def open_table(grids: Sequence[Grid], options: ReadOptions, warnings: Warnings) -> Format:
    maps = list(options.maps.items())
    mapped = {fold(column) for column, _ in maps}
    tops = [
        (grid, [row for row in islice(grid.rows(), _SEARCHED_ROWS) if any(map(_has_words, row.cells))])
        for grid in grids
    ]
    candidates = [(grid, top, row) for grid, top in tops for row in top if not row.damage]
    if not candidates:
        raise FileError("it is empty")
    grid, top, header = max(candidates, key=lambda candidate: _likeness(candidate[2], mapped))
    if "\0" in "".join(header.cells):
        raise FileError(
            "it is not a table in text or Excel; for UTF-16 with no byte-order mark, give --encoding utf-16le"
        )
    for row in top[: top.index(header)]:
        warnings.about_row(row.number, None, f"skipped, as the header is on row {header.number}")
    if others := [f'"{other.sheet}"' for other in grids if other.sheet != grid.sheet]:
        warnings.about_file(f'only the sheet "{grid.sheet}" is read, not {", ".join(others)}; choose with --sheet')
    names = set(map(fold, header.cells))
    kind = FORMATS[options.format] if options.format else next(f for f in FORMATS.values() if f.recognises(names))
    columns = Columns(header.cells, kind.vocabulary, maps)
    if options.by_sku:
        columns.at.pop("externalId", None)
    return kind(
        Table(grid, header, columns, {"point": ".", "comma": ","}.get(options.decimal or ""), warnings),
        options.currency,
    )


def _has_words(cell: str) -> bool:
    return any(map(str.isalnum, cell))


def _likeness(row: Row, mapped: set[str]) -> tuple[int, int]:
    """How much a row looks like a header: by the names that are known, then by its width."""
    names = {cell for cell in row.cells if 0 < len(cell) <= _LONGEST_HEADER}
    known = {
        fold(name)
        for name in names
        if fold(name) in mapped or any(kind.vocabulary.match(name) for kind in FORMATS.values())
    }
    return len(known), len(names)
