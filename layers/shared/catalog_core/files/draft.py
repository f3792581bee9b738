"""An item in the making. A cell is either taken into a field or left for `metadata.source`, so none is lost."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from catalog_core.base.errors import Problem
from catalog_core.files.cells import Row
from catalog_core.files.columns import Columns
from catalog_core.files.values import code, refuse_sheet_error


class Picture(NamedTuple):
    url: str
    alt: str
    cell: tuple[int, str]  # row and header


class Draft:
    __slots__ = ("at", "borrowed", "cells", "left", "names", "origins", "payload", "problems", "row")

    def __init__(self, row: Row, columns: Columns) -> None:
        self.row = row.number
        self.cells = row.cells
        self.left = row.cells.copy()
        self.at = columns.at
        self.names = columns.names
        self.borrowed: dict[int, int] = {}  # column, and the row that the cell came from
        self.payload: dict[str, Any] = {"externalSystem": None, "externalId": None, "name": None}
        self.origins: dict[str, tuple[int, str]] = {}
        self.problems: list[Problem] = []

    def peek(self, role: str) -> str:
        index = self.at.get(role)
        return "" if index is None else self.cells[index]

    def take(self, role: str) -> str:
        index = self.at.get(role)
        if index is None:
            return ""
        self.left[index] = ""
        return self.cells[index]

    def keep(self, role: str) -> None:
        """Leaves a cell that was taken for the metadata too, since its field holds only a part of it."""
        self.left[self.at[role]] = self.cells[self.at[role]]

    def borrow(self, other: Row, indexes: Iterable[int]) -> None:
        """Fills blank cells from a parent's row."""
        own, theirs = self.cells, other.cells
        if blank := [index for index in indexes if theirs[index] and not own[index]]:
            self.cells = own = own.copy()
            for index in blank:
                own[index] = self.left[index] = theirs[index]
                self.borrowed[index] = other.number

    def put(self, field: str, index: int, read: "Read | None" = None) -> None:
        """Takes a cell into a field. `read` raises ValueError for a bad cell, and gives None to leave the field out."""
        cell = self.cells[index]
        self.origins[field] = (self.borrowed.get(index, self.row), self.names[index])
        if not cell:
            return
        self.left[index] = ""
        try:
            if cell[0] == "#":
                refuse_sheet_error(cell)
            value = read(self, cell, index) if read else str(cell)
        except ValueError as error:
            self.problems.append(Problem(field, str(error)))
            return
        if value is not None:
            self.payload[field] = value

    def refuse(self, role: str, message: str) -> None:
        self.trace(role, role)
        self.problems.append(Problem(role, message))

    def trace(self, path: str, role: str) -> None:
        """Notes that an API path is filled from this role's column."""
        if (index := self.at.get(role)) is not None:
            self.origins[path] = (self.borrowed.get(index, self.row), self.names[index])

    def put_option(self, name: str, value: str, role: str) -> None:
        try:
            name, value = str(name), code(value)
        except ValueError as error:
            self.refuse(role, str(error))
            return
        if not name:
            self.refuse(role, f'the option "{value}" has no name')
        elif self.payload.setdefault("options", {}).setdefault(name, value) != value:
            self.refuse(role, f'the option "{name}" is given twice, with different values')

    def put_pictures(self, pictures: Iterable[Picture]) -> None:
        media: dict[str, dict[str, str]] = {}
        for url, alt, cell in pictures:
            if url not in media:
                self.origins[f"media.{len(media)}"] = cell
                media[url] = {"url": str(url)} if media else {"url": str(url), "role": "primary"}
            if alt:
                media[url].setdefault("alt", str(alt))
        if media:
            self.payload["media"] = list(media.values())


Read = Callable[[Draft, str, int], Any]
