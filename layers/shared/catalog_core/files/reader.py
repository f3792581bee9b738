"""The one way in: a path, and the entries that it holds."""

import gzip
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from catalog_core.base.times import Clock
from catalog_core.files.delimited import text_grids
from catalog_core.files.entries import Column, Entry, Warnings
from catalog_core.files.header import open_table
from catalog_core.files.json_items import json_entries, starts_like_json
from catalog_core.files.options import (
    IGNORED,
    JSON_FORMATS,
    METADATA,
    FileError,
    ReadOptions,
    WrongOption,
    checked_options,
)
from catalog_core.files.table_items import table_entries
from catalog_core.files.workbook import SIGNATURES, sheet_grids


class CatalogFile(NamedTuple):
    format: str
    unit: str  # what `Entry.row` counts: "row", "line", "item" or "product"
    entries: Iterator[Entry]
    warnings: Warnings
    columns: Sequence[Column] = ()


def read_file(path: Path, options: ReadOptions, *, name: str | None = None, check: bool = True) -> CatalogFile:
    """Opens a table, a workbook or a JSON file of products, gzipped or not. `name` is the user's name for it.

    `entries` streams an `Entry` for each product, once, and not always in the order of the rows. With `check`,
    `parse_item` has accepted each one that has no `error`. `warnings.messages()` is complete once they have run out.

    Raises FileError where nothing can be read, and its subclass WrongOption where an option is wrong or needed. JSON
    Lines can raise FileError from `entries` too; what came before it is then not the whole file.
    """
    options = checked_options(options)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise WrongOption(error.strerror or "it cannot be opened") from None
    if data.startswith(b"\x1f\x8b"):
        data = gzip.decompress(data)
    if not data or data.isspace():
        raise FileError("it is empty")
    warnings, now = Warnings(), Clock().now() if check else None
    if data.startswith(SIGNATURES):
        if options.format in JSON_FORMATS:
            raise WrongOption(f"it is a workbook, and --format says {options.format}", "format")
        grids = sheet_grids(data, options.sheet)
    elif _is_json(Path((name or path.name).removesuffix(".gz")), data, options.format):
        return CatalogFile(*json_entries(data, options, warnings, now), warnings)
    else:
        grids = text_grids(data, options.encoding, warnings)
    form = open_table(grids, options, warnings)
    roles = {index: role for role, index in form.at.items()} | dict.fromkeys(form.columns.ignored, IGNORED)
    columns = [Column(header, roles.get(index, METADATA)) for index, header in enumerate(form.columns.names)]
    return CatalogFile(form.name, "row", table_entries(form, options, now), warnings, columns)


def _is_json(path: Path, data: bytes, wanted: str | None) -> bool:
    if wanted not in (None, "shopify"):
        return wanted in JSON_FORMATS
    suffix = path.suffix.lower()
    return suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".csv", ".tsv") and starts_like_json(data))
