"""What reading a file gives: an entry for each product, and warnings, both in the file's own rows and columns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from catalog_core.base.errors import InvalidInput, Problem
from catalog_core.base.jsonio import dumps
from catalog_core.base.validation import text
from catalog_core.content.canonical import ItemKey, parse_item, readable_key

_ROWS_LISTED = 20
_sku = text(100, integers=True)


class RowError(NamedTuple):
    column: str | None
    message: str


class Entry(NamedTuple):
    """One product of a file."""

    row: int  # as a spreadsheet shows it
    line: bytes  # the JSON payload; of a failed row only what names its item, or `{}`
    key: ItemKey | None
    sku: str | None  # only where the entry matches by SKU
    fields: frozenset[str] | None  # the fields and metadata pointers that it covers; None is the whole item
    columns: Mapping[str, str]  # an item's field, and the header of its column
    error: RowError | None = None


class Column(NamedTuple):
    name: str
    field: str  # one of the targets of a map: a field, METADATA or IGNORED


class EntryMaker(NamedTuple):
    """What all entries of a file have in common."""

    columns: Mapping[str, str]
    by_sku: bool
    check_at: int | None  # the time, if entries are to be checked

    def entry(self, row: int, payload: Any, covered: frozenset[str] | None) -> Entry:
        try:
            if self.check_at is not None:
                parse_item(payload, self.check_at, partial=covered is not None or self.by_sku)
            key, sku = self._identity(payload)
            return Entry(row, dumps(payload), key, sku, covered, self.columns)
        except InvalidInput as error:
            errors = [self._in_columns(problem) for problem in error.problems]
        except UnicodeEncodeError:
            errors = [RowError(None, "has text that is not valid Unicode")]
        return self.failed(row, payload, errors, covered)

    def failed(
        self, row: int, payload: Any, errors: Iterable[RowError], covered: frozenset[str] | None = None
    ) -> Entry:
        key, sku = self._identity(payload)
        named = {"externalSystem": key.system, "externalId": key.id} if key else {"sku": sku} if sku else {}
        return Entry(row, dumps(named), key, sku, covered, self.columns, _as_one(errors))

    def _identity(self, payload: Any) -> tuple[ItemKey | None, str | None]:
        if not self.by_sku:
            return readable_key(payload), None
        try:
            return None, _sku(payload["sku"])
        except (ValueError, KeyError, TypeError):
            return None, None

    def _in_columns(self, problem: Problem) -> RowError:
        column = self.columns.get(problem.path.partition(".")[0])
        return RowError(column, problem.message if column else str(problem))


def _as_one(errors: Iterable[RowError]) -> RowError:
    first, *others = dict.fromkeys(errors)
    more = [f'column "{column}": {message}' if column else message for column, message in others]
    return RowError(first.column, "; ".join([first.message, *more]))


def listed(rows: Sequence[int], unit: str = "row") -> str:
    shown = ", ".join(map(str, rows[:_ROWS_LISTED]))
    rest = f" and {len(rows) - _ROWS_LISTED:,} more" if len(rows) > _ROWS_LISTED else ""
    return f"{unit}{'s' if len(rows) > 1 else ''} {shown}{rest}"


class Warnings:
    """Says each thing once, with the rows that it is about."""

    def __init__(self) -> None:
        self._general: list[str] = []
        self._rows: defaultdict[tuple[str, str | None, str], set[int]] = defaultdict(set)

    def about_file(self, message: str) -> None:
        self._general.append(message)

    def about_row(self, row: int, column: str | None, message: str, unit: str = "row") -> None:
        self._rows[unit, column, message].add(row)

    def messages(self) -> list[str]:
        return self._general + [
            listed(sorted(rows), unit) + (f', column "{column}"' if column else "") + f": {message}"
            for (unit, column, message), rows in self._rows.items()
        ]
