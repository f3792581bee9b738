"""How a cell becomes each field of an item, in every format."""

from collections.abc import Callable
from decimal import Decimal
from functools import partial

from catalog_core.files import units, values
from catalog_core.files.barcodes import gtin_field
from catalog_core.files.draft import Draft, Read
from catalog_core.files.numbers import Number, tidy
from catalog_core.files.table import Table

NUMBER_FIELDS = (*units.MONEY, "stock", *units.MEASURES)


def by_rule(rule: Callable[[str], object]) -> Read:
    return lambda _draft, cell, _index: rule(cell)


def field_readers(table: Table) -> dict[str, Read | None]:
    """In the order in which fields are filled. None takes the text as it is."""
    code = by_rule(values.code)
    return {
        "externalSystem": None,
        "name": None,
        "sku": code,
        "description": None,
        "itemType": by_rule(values.item_type),
        "status": by_rule(values.status),
        "currency": by_rule(lambda cell: units.currency_of(cell.upper()) or str(cell)),
        **dict.fromkeys(units.MONEY, partial(money, table)),
        "stock": partial(_stock, table),
        **{field: partial(measure, table, field, _header_unit(table, field)) for field in units.MEASURES},
        **dict.fromkeys(("barcode", "gtin8", "gtin12", "gtin13", "gtin14"), partial(_barcode, table)),
        "ncm": partial(_tax_code, table, 8),
        "cest": partial(_tax_code, table, 7),
        **dict.fromkeys(("itemCode", "mpn", "serviceCode", "groupId"), code),
        **dict.fromkeys(("pricingModel", "category", "brand", "sourceUpdatedAt")),
        "options": by_rule(_options),
    }


def money(table: Table, draft: Draft, cell: str, index: int) -> Number:
    number, label = table.number(cell, index)
    if label:
        if not units.is_currency(label):
            raise ValueError(f'"{cell}" is not an amount of money')
        written, expected = units.currency_of(label), draft.payload.get("currency")
        if written and expected and written != expected:
            raise ValueError(f'"{cell}" is in {written}, and the currency is {expected}')
    return tidy(number)


def measure(table: Table, field: str, factor: Decimal, _draft: Draft, cell: str, index: int) -> Number | None:
    number, label = table.number(cell, index)
    if label:
        if values.fold(label) not in units.MEASURES[field]:
            raise ValueError(f'"{cell}" is not a number, or "{label}" is not a known unit of {field}')
        factor = units.MEASURES[field][values.fold(label)]
    return tidy(number * factor) if number else None


def _header_unit(table: Table, field: str) -> Decimal:
    return units.MEASURES[field].get(values.fold(table.columns.label(field)), Decimal(1))


def _stock(table: Table, _draft: Draft, cell: str, index: int) -> Number:
    number, label = table.number(cell, index)
    if label and values.fold(label) not in units.PIECES:
        raise ValueError(f'"{cell}" is not a number')
    return tidy(number)


def _barcode(table: Table, draft: Draft, cell: str, index: int) -> None:
    barcode = values.barcode(cell)
    found = gtin_field(barcode)
    if found and draft.payload.setdefault(*found) == found[1]:
        draft.origins[found[0]] = (draft.row, draft.names[index])
    else:
        draft.left[index] = barcode
        reason = "a second GTIN of that length" if found else "not a GTIN of 8, 12, 13 or 14 digits"
        table.warnings.about_row(draft.row, draft.names[index], f"{reason}, so it is kept in metadata")


def _tax_code(table: Table, length: int, draft: Draft, cell: str, index: int) -> str | None:
    digits = values.tax_code(cell, length)
    if digits is None:
        draft.left[index] = cell
        table.warnings.about_row(draft.row, draft.names[index], f"not {length} digits, so it is kept in metadata")
    return digits


def _options(cell: str) -> dict[str, str]:
    if options := values.named_values(cell):
        return options
    raise ValueError('must be names and values, such as "Colour:Blue;Size:M"')
