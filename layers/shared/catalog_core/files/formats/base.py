"""What every table format does. A format overrides the steps in which it differs."""

import re
from collections.abc import Iterable, Iterator
from collections.abc import Set as AbstractSet
from typing import ClassVar

from catalog_core.files import units, values
from catalog_core.files.cells import Row
from catalog_core.files.columns import Vocabulary
from catalog_core.files.draft import Draft, Picture, Read
from catalog_core.files.fields import NUMBER_FIELDS, by_rule, field_readers
from catalog_core.files.options import OPTION, WrongOption
from catalog_core.files.table import Table

_FORMATTED_NUMBER = re.compile(r"\d+[.,]00?|[1-9]\d{0,2}(?:[., ]\d{3})+")
_code = by_rule(values.code)


def folded(headers: str) -> frozenset[str]:
    return frozenset(map(values.fold, headers.split("|")))


class Format:
    name: ClassVar[str]
    vocabulary: ClassVar[Vocabulary]
    key_roles: ClassVar[tuple[str, ...]] = ("externalId",)  # the table needs one of these
    own_fields: ClassVar[tuple[str, ...]] = ()  # those that `fill` leaves to the format
    number_roles: ClassVar[tuple[str, ...]] = ()  # besides the item's own numbers
    # Folded headers of numbers that have no field. They get one spelling, as a spreadsheet rewrites them.
    other_numbers: ClassVar[re.Pattern[str] | None] = None
    tag_separator: ClassVar[re.Pattern[str]] = re.compile(",")
    usual_currency: ClassVar[str | None] = None
    name_is_borrowed = False

    @staticmethod
    def recognises(headers: AbstractSet[str]) -> bool:
        """Whether these folded headers are this format's."""
        return True

    def __init__(self, table: Table, currency: str | None) -> None:
        self.table = table
        self.columns = table.columns
        self.at = table.columns.at
        self._require("the key", "externalId", self.key_roles)
        self.currency = self._currency(currency)
        self.readers = field_readers(table) | {"tags": by_rule(self.tags)} | self.own_readers()
        self._plan = [
            (field, self.at[field], read)
            for field, read in self.readers.items()
            if field in self.at and field not in self.own_fields
        ]
        self._options = [role for role in self.at if role.startswith(OPTION)]
        table.number_columns = [self.at[role] for role in (*NUMBER_FIELDS, *self.number_roles) if role in self.at] + [
            index
            for index, name in enumerate(self.columns.header)
            if self.other_numbers and self.other_numbers.fullmatch(values.fold(name))
        ]

    def own_readers(self) -> dict[str, Read | None]:
        return {}

    def survey(self, row: Row) -> None:
        """Sees every row before any item is made, since rows may name each other in any order."""

    def key(self, row: Row) -> str:
        """The row's externalId, or "" if it has none."""
        return values.unwrapped(self.cell(row, "externalId"))

    def sku(self, row: Row) -> str:
        return values.unwrapped(self.cell(row, "sku"))

    def parent_rows(self) -> AbstractSet[int]:
        """The rows that have a key and yet are no item. Known after the survey."""
        return frozenset()

    def drafts(self, rows: Iterable[Row]) -> Iterator[Draft]:
        return map(self.draft, rows)

    def draft(self, row: Row) -> Draft:
        draft = Draft(row, self.columns)
        self.put_key(draft, "externalId")
        self.fill(draft)
        draft.put_pictures(self.pictures(draft))
        return draft

    def cell(self, row: Row, role: str) -> str:
        index = self.at.get(role)
        return "" if index is None else row.cells[index]

    def put_key(self, draft: Draft, role: str) -> None:
        draft.put("externalId", self.at[role], _code)
        key = draft.peek(role)
        if not key:
            draft.refuse(role, "is blank, and it is the item's key")
        elif _FORMATTED_NUMBER.fullmatch(key):
            message = "looks like a formatted number; a key is text, so 1,200 and 1200.0 are not the item 1200"
            self.table.warnings.about_row(draft.row, self.columns.name(role), message)

    def put(self, draft: Draft, field: str, role: str) -> None:
        if role in self.at:
            draft.put(field, self.at[role], self.readers[field])

    def fill(self, draft: Draft) -> None:
        if self.currency:
            draft.payload["currency"] = self.currency
        cells = draft.cells
        for field, index, read in self._plan:
            if cells[index] or field == "name":
                draft.put(field, index, read)
        for role in self._options:
            if value := draft.take(role):
                draft.put_option(role.removeprefix(OPTION), value, role)

    def tags(self, cell: str) -> list[str]:
        return values.parts(cell, self.tag_separator)

    def pictures(self, draft: Draft) -> Iterator[Picture]:
        for index in self.columns.media:
            if cell := draft.cells[index]:
                draft.left[index] = ""
                place = (draft.borrowed.get(index, draft.row), draft.names[index])
                for url in values.urls(cell):
                    yield Picture(url, "", place)

    def _require(self, what: str, field: str, roles: tuple[str, ...]) -> None:
        if not any(role in self.at for role in roles):
            usual = " or ".join(f'"{self.vocabulary.headers[role][0]}"' for role in roles)
            raise WrongOption(
                f"no column holds {what} (such as {usual}). The columns are {self.columns.listing()}. "
                f'Name one with --map "Column={field}"'
            )

    def _currency(self, given: str | None) -> str | None:
        for role in units.MONEY:
            written = units.currency_of(self.columns.label(role))
            if written and given and written != given:
                raise WrongOption(f'the column "{self.columns.name(role)}" is in {written}, not in {given}')
            given = given or written
        return given or self.usual_currency
