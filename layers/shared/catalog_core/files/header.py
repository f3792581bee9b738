"""Finds the header among a file's sheets, separators and title rows, and the format that it belongs to."""

from collections.abc import Sequence
from itertools import islice

from catalog_core.files.cells import MAX_COLUMNS, Grid, Row
from catalog_core.files.columns import Columns
from catalog_core.files.entries import Warnings
from catalog_core.files.formats import foreign
from catalog_core.files.formats.base import Format
from catalog_core.files.formats.bling import Bling
from catalog_core.files.formats.exported import Exported
from catalog_core.files.formats.google import Google
from catalog_core.files.formats.nuvemshop import Nuvemshop
from catalog_core.files.formats.plain import Plain
from catalog_core.files.formats.shopify_csv import ShopifyCsv
from catalog_core.files.formats.shopify_inventory import ShopifyInventory
from catalog_core.files.formats.tiny import Tiny
from catalog_core.files.formats.top import Top
from catalog_core.files.formats.woocommerce import WooCommerce
from catalog_core.files.options import MAP_TARGETS, METADATA, FileError, ReadOptions, WrongOption
from catalog_core.files.table import Table
from catalog_core.files.words import LONGEST_HEADER, fold

# The first that recognises a header has it. The plain table takes any, so it comes last.
_IN_ORDER = (Exported, ShopifyInventory, ShopifyCsv, Nuvemshop, Tiny, Bling, WooCommerce, Google, Plain)
FORMATS: dict[str, type[Format]] = {kind.name: kind for kind in _IN_ORDER}
_SEARCHED_ROWS = 50
_SEARCHED_COLUMNS = 300


def open_table(grids: Sequence[Grid], options: ReadOptions, warnings: Warnings) -> Format:
    grid, header = _find_header(grids, set(map(fold, options.maps)))
    if "\0" in "".join(header.cells):
        raise FileError(
            "it is not a table in text or Excel; for UTF-16 with no byte-order mark, give --encoding utf-16le"
        )
    if len(header.cells) > MAX_COLUMNS:
        raise FileError(f"it has more than {MAX_COLUMNS:,} columns")
    for row in islice(grid.rows(), header.number - 1):
        if row.damage or _has_words(row):
            warnings.about_row(row.number, None, f"skipped, as the header is on row {header.number}")
    if others := [f'"{other.sheet}"' for other in grids if other.sheet != grid.sheet]:
        warnings.about_file(f'only the sheet "{grid.sheet}" is read, not {", ".join(others)}; choose with --sheet')
    sample = islice(grid.rows(), header.number, header.number + _SEARCHED_ROWS)
    kind = _format_of(Top(header.cells, [row.cells for row in sample]), options.format)
    return _open(kind, grid, header, options, warnings)


def open_feed(grid: Grid, header: Row, options: ReadOptions, warnings: Warnings) -> Format:
    warnings.unit = "item"
    return _open(Google, grid, header, options, warnings)


def _open(kind: type[Format], grid: Grid, header: Row, options: ReadOptions, warnings: Warnings) -> Format:
    columns = Columns(header.cells, kind.vocabulary, options.maps)
    try:
        return kind(Table(grid, header, columns, options.decimal, warnings), options)
    except WrongOption as error:
        fields = {index: role for role, index in columns.at.items() if role in MAP_TARGETS}
        fields |= dict.fromkeys(columns.media, "media") | columns.mapped
        error.columns = {name: fields.get(at, METADATA) for at, name in enumerate(columns.names) if header.cells[at]}
        raise


def _format_of(top: Top, wanted: str | None) -> type[Format]:
    if wanted == ShopifyCsv.name and ShopifyInventory.recognises(top):
        return ShopifyInventory
    if wanted:
        return FORMATS[wanted]
    foreign.refuse_other_platforms(top)
    kind = next(kind for kind in FORMATS.values() if kind.recognises(top))
    if kind is Plain:
        foreign.refuse_other_languages(top)
    return kind


def _find_header(grids: Sequence[Grid], mapped: set[str]) -> tuple[Grid, Row]:
    candidates = ((grid, row) for grid in grids for row in islice(grid.rows(), _SEARCHED_ROWS) if _has_words(row))
    best = max(candidates, key=lambda candidate: _likeness(candidate[1], mapped), default=None)
    if best is None:
        raise FileError(f"it is empty, or has no header in its first {_SEARCHED_ROWS} rows")
    return best


def _has_words(row: Row) -> bool:
    return any(any(map(str.isalnum, cell[:LONGEST_HEADER])) for cell in row.cells if cell)


def _likeness(row: Row, mapped: set[str]) -> tuple[int, int]:
    """How much a row looks like a header: by the names that are known, then by its width."""
    names = set(islice((cell for cell in row.cells if 0 < len(cell) <= LONGEST_HEADER), _SEARCHED_COLUMNS))
    known = {fold(name) for name in names if fold(name) in mapped or _is_known(name)}
    return len(known), len(names)


def _is_known(name: str) -> bool:
    return fold(name) in foreign.HEADERS or any(kind.vocabulary.match(name) for kind in FORMATS.values())
