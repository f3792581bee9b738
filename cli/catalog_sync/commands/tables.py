"""CSV on standard output, for a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from decimal import Decimal

from catalog_sync import terminal

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def print_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with terminal.document() as output:
        # Without this mark, Excel does not read the file as UTF-8.
        output.write("\ufeff")
        writer = csv.writer(output)
        writer.writerow(header)
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: object) -> object:
    from catalog_sync.client.exact_json import encode

    if value is None or isinstance(value, int | Decimal):
        return value
    text = value if isinstance(value, str) else encode(value).decode()
    return f"'{text}" if text.lstrip(" ").startswith(_FORMULA_STARTS) else text
