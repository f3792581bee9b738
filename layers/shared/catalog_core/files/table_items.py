"""A table's entries, in two passes: the first sees how rows relate, and the second makes the items."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import compress

from catalog_core.base.errors import Problem
from catalog_core.content.payload import CONTENT_FIELDS
from catalog_core.files.cells import Row
from catalog_core.files.draft import Draft
from catalog_core.files.entries import Entry, EntryMaker, RowError, listed
from catalog_core.files.formats.base import Format
from catalog_core.files.numbers import tidy
from catalog_core.files.options import OPTION, FileError, ReadOptions, WrongOption
from catalog_core.files.repeats import Repeats, Sighting, find_repeats
from catalog_core.files.table import Table

# A spreadsheet rewrites these on saving, which must not change an item.
_TRUTH = {
    **dict.fromkeys(("TRUE", "True", "VERDADEIRO"), "true"),
    **dict.fromkeys(("FALSE", "False", "FALSO"), "false"),
}


def table_entries(form: Format, options: ReadOptions, now: int | None) -> Iterator[Entry]:
    system = options.system
    if system is None and not options.by_sku and "externalSystem" not in form.at:
        raise WrongOption("give --system NAME: the shop or ERP that these products come from", "system")
    damaged: list[Row] = []
    sightings = []
    row = None
    for row in form.table.rows():
        if row.damage:
            damaged.append(row._replace(cells=[]))
            continue
        form.survey(row)
        if key := form.key(row):
            if "externalSystem" in form.at:
                key = f"{form.cell(row, 'externalSystem').lower() or system}/{key}"
            sightings.append(Sighting(row.number, key, form.sku(row), hash(tuple(row.cells))))
    if row is None:
        raise FileError("it has a header and no products")
    parents = form.parent_rows()
    return _entries(form, damaged, find_repeats(s for s in sightings if s.row not in parents), options, now)


def _entries(
    form: Format, damaged: list[Row], repeats: Repeats, options: ReadOptions, now: int | None
) -> Iterator[Entry]:
    table, system = form.table, options.system
    columns = {field: form.columns.names[index] for role, index in form.at.items() for field in _fields_of(role)}
    maker = EntryMaker(columns, options.by_sku, now)
    covered = None if options.replace else _covered(form, columns, options.by_sku)
    nameless = [index for index, name in enumerate(table.columns.header) if not name]
    for row in damaged:
        # Its cells may have shifted, so not even its key is trusted.
        yield maker.failed(row.number, {}, [RowError(None, row.damage or "")], covered)
    for draft in form.drafts(row for row in table.rows() if not row.damage):
        if draft.row in repeats.copies:
            table.warnings.about_row(draft.row, None, "skipped, as it is a copy of an earlier row")
            continue
        payload = draft.payload
        payload["externalSystem"] = payload["externalSystem"] or system
        if draft.row in repeats.clashes:
            _refuse_clash(draft, repeats.clashes[draft.row])
        elif payload.get("sku") in repeats.skus:
            _demote_sku(draft, table)
        for index in nameless:
            if draft.left[index]:
                table.warnings.about_row(draft.row, draft.names[index], "has no header; it is kept in metadata")
        if source := _other_cells(draft, table):
            payload["metadata"] = {"source": source}
        if options.by_sku:
            del payload["externalSystem"], payload["externalId"]
        if payload["name"] is None:
            del payload["name"]
        if draft.problems:
            errors = [RowError(draft.origins.get(path, (0, None))[1], message) for path, message in draft.problems]
            yield maker.failed(draft.row, payload, errors, covered)
        else:
            yield maker.entry(draft.row, payload, covered)


def _fields_of(role: str) -> tuple[str, ...]:
    if role.startswith(OPTION) or role.endswith("Value"):
        return ("options",)
    others = {"sku": ("sku", "itemCode"), "barcode": ("gtin8", "gtin12", "gtin13", "gtin14"), "published": ("status",)}
    return others.get(role, (role,))


def _covered(form: Format, columns: dict[str, str], by_sku: bool) -> frozenset[str]:
    covered = set(columns) & CONTENT_FIELDS
    if form.currency:
        covered.add("currency")
    if form.name_is_borrowed:
        covered.remove("name")
    if by_sku:
        covered -= {"sku", "itemCode"}
    names = [name for index, name in enumerate(form.columns.names) if index not in form.columns.ignored]
    return frozenset(covered | {"/metadata/source/" + name.replace("~", "~0").replace("/", "~1") for name in names})


def _refuse_clash(draft: Draft, rows: list[int]) -> None:
    if key := draft.payload["externalId"]:
        message = f'the key "{key}" is on {listed(rows)}, which differ; each item needs a key of its own'
        draft.problems.append(Problem("externalId", message))


def _demote_sku(draft: Draft, table: Table) -> None:
    sku = draft.payload.pop("sku")
    if draft.payload.get("itemCode", sku) != sku:
        draft.keep("itemCode")
    draft.payload["itemCode"] = sku
    draft.trace("itemCode", "sku")
    table.warnings.about_row(draft.row, table.columns.name("sku"), f'the SKU "{sku}" repeats, so it goes to itemCode')


def _other_cells(draft: Draft, table: Table) -> dict[str, str]:
    left = draft.left
    for index in table.number_columns:
        if left[index]:
            with suppress(ValueError):
                number, label = table.number(left[index], index)
                if not label:
                    left[index] = str(tidy(number))
    return {
        name: _TRUTH.get(cell) or str(cell)
        for name, cell in sorted(compress(zip(draft.names, left, strict=True), left))
    }
