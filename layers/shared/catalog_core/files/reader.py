"""The one way in: a path, and the entries that it holds."""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from catalog_core.base.times import Clock
from catalog_core.content import fields
from catalog_core.files.delimited import text_grids
from catalog_core.files.entries import Entry, Warnings
from catalog_core.files.header import FORMATS, open_table
from catalog_core.files.json_items import json_entries, starts_like_json
from catalog_core.files.options import FileError, ReadOptions, WrongOption
from catalog_core.files.table_items import table_entries
from catalog_core.files.workbook import SIGNATURES, sheet_grids

_JSON_FORMATS = ("json", "jsonl")
_DECIMAL_MARKS = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}


class CatalogFile(NamedTuple):
    format: str
    entries: Iterator[Entry]
    warnings: Warnings


def read_file(path: Path, options: ReadOptions) -> CatalogFile:
    """Opens a table, a workbook or a JSON file of products.

    `entries` streams an `Entry` for each product, once, and not always in the order of the rows:

    - `line` is the JSON to send, with no line end. `parse_item` has accepted it, unless there is an `error`.
    - `error` is None, or the message for the user, with their row and column. Then `line` holds only the key, which
      protects that item in a snapshot, or is `{}` where `key` is None because it could not be read.
    - `origin` is small enough to keep for every line sent. `origin.row` is the user's row number,
      `origin.column("media.0.url")` their header, and `origin.explain(problems)` rewords the server's problems.

    `warnings.messages()` is complete once `entries` has run out.

    Raises FileError where nothing can be read, and its subclass WrongOption where an option is wrong or needed. JSON
    Lines can raise FileError from `entries` too; what came before it is then not the whole file.
    """
    options = _normalised(options)
    try:
        data = path.read_bytes()
    except OSError as error:
        raise WrongOption(error.strerror or "it cannot be opened") from None
    if not data or data.isspace():
        raise FileError("it is empty")
    warnings, now = Warnings(), Clock().now()
    if data.startswith(SIGNATURES):
        if options.format in _JSON_FORMATS:
            raise WrongOption(f"it is a workbook, and --format says {options.format}")
        grids = sheet_grids(data, options.sheet)
    elif _is_json(path, data, options.format):
        return CatalogFile(*json_entries(data, options, warnings, now), warnings)
    else:
        grids = text_grids(data, options.encoding, warnings)
    form = open_table(grids, options, warnings)
    return CatalogFile(form.name, table_entries(form, options.system, now), warnings)


def _is_json(path: Path, data: bytes, wanted: str | None) -> bool:
    if wanted not in (None, "shopify"):
        return wanted in _JSON_FORMATS
    suffix = path.suffix.lower()
    return suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".csv", ".tsv") and starts_like_json(data))


def _normalised(options: ReadOptions) -> ReadOptions:
    checks: dict[str, Callable[[str], Any]] = {
        "system": fields.external_system,
        "currency": fields.currency,
        "format": _format,
        "decimal": _decimal_mark,
        "encoding": _encoding,
    }
    for name, check in checks.items():
        if (given := getattr(options, name)) is not None:
            try:
                options = replace(options, **{name: check(given)})
            except ValueError as error:
                raise WrongOption(f"--{name} {error}") from None
    return options


def _format(given: str) -> str:
    if given.lower() not in (*FORMATS, *_JSON_FORMATS):
        raise ValueError(f"must be one of {', '.join((*FORMATS, *_JSON_FORMATS))}")
    return given.lower()


def _decimal_mark(given: str) -> str:
    if given.lower() not in _DECIMAL_MARKS:
        raise ValueError("must be point or comma")
    return _DECIMAL_MARKS[given.lower()]


def _encoding(given: str) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(), given).encoding
    except LookupError:
        raise ValueError("must be a text encoding, such as utf-8, cp1251 or shift_jis") from None
