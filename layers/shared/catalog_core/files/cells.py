"""A table's rows. A cell is trimmed text, whatever kind of file it came from."""

from collections.abc import Callable, Iterator
from typing import NamedTuple


class NumberCell(str):
    """A workbook's number, spelled with a decimal point. Unlike typed text, it is never ambiguous."""


class DateCell(str):
    """A workbook's date or time, in ISO 8601."""


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[str]
    damage: str | None = None  # why its cells cannot be trusted
    unterminated: bool = False  # the file ends in this row, with no line end


class Grid(NamedTuple):
    """One way to see a file as a table: a sheet of a workbook, or text split on one separator."""

    rows: Callable[[], Iterator[Row]]
    sheet: str | None = None
