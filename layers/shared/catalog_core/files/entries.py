"""What reading a file gives: an entry for each product, and warnings, both in the file's own rows and columns."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from catalog_core.base.errors import InvalidInput, Problem
from catalog_core.base.jsonio import dumps
from catalog_core.content.canonical import ItemKey, parse_item, readable_key

_ROWS_LISTED = 20


class Origin(NamedTuple):
    """Where a product is in the file."""

    row: int
    columns: Mapping[str, tuple[int, str]]  # an API path, and the row and header of the cell that filled it
    unit: str = "row"  # "line" in JSON Lines; "item" or "product" in a JSON document

    def column(self, path: str) -> str | None:
        """The user's header for an API path such as `media.0.url`."""
        return self._cell(path)[1]

    def explain(self, problems: Iterable[Problem]) -> str:
        """Problems with API paths, as one message in the user's rows and columns."""
        return "; ".join(dict.fromkeys(f"{self._place(path)}: {message}" for path, message in problems))

    def _place(self, path: str) -> str:
        row, column = self._cell(path)
        place = f"{self.unit} {self.row}"
        if column is None:
            return f"{place}, {path}" if path else place
        return f'{place}, column "{column}"' + ("" if row == self.row else f" (from row {row})")

    def _cell(self, path: str) -> tuple[int, str | None]:
        while path and path not in self.columns:
            path = path.rpartition(".")[0]
        return self.columns.get(path, (self.row, None))


class Entry(NamedTuple):
    """One product. `line` is what to send, even when it failed: then it is only the key, or `{}` without one."""

    line: bytes
    key: ItemKey | None
    origin: Origin
    error: str | None = None


def checked(payload: Any, origin: Origin, now: int, problems: Sequence[Problem] = ()) -> Entry:
    if not problems:
        try:
            key = parse_item(payload, now).key
            return Entry(dumps(payload), key, origin)
        except InvalidInput as error:
            problems = error.problems
        except UnicodeEncodeError:  # in a read-only field, which has no checks
            problems = [Problem("", "has text that is not valid Unicode")]
    return failed(readable_key(payload), origin, problems)


def failed(key: ItemKey | None, origin: Origin, problems: Iterable[Problem]) -> Entry:
    line = dumps({"externalSystem": key.system, "externalId": key.id} if key else {})
    return Entry(line, key, origin, origin.explain(problems))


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
