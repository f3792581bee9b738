"""A table under its header: its rows, and the numbers in them."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import islice

from catalog_core.files.cells import Grid, NumberCell, Row
from catalog_core.files.columns import Columns
from catalog_core.files.entries import Warnings
from catalog_core.files.numbers import Number, plain_number, readings

_SAMPLED_ROWS = 50


class Table:
    def __init__(self, grid: Grid, header: Row, columns: Columns, decimal: str | None, warnings: Warnings) -> None:
        self.columns = columns
        self.warnings = warnings
        self._grid = grid
        self._header = header
        self._decimal = decimal
        self.number_columns: Sequence[int] = ()
        self.usual_mark: str | None = None  # where the format has one

    def rows(self) -> Iterator[Row]:
        """The rows that have something in them, each as wide as the header. May be called again."""
        width = len(self._header.cells)
        for row in self._body():
            if row.cells == self._header.cells:
                self.warnings.about_row(row.number, None, "skipped, as it repeats the header")
                continue
            if len(row.cells) != width and not row.damage:
                row = self._fitted(row, width)
            for index in () if row.damage else self.columns.ignored:
                row.cells[index] = ""
            yield row

    def number(self, cell: str, index: int) -> tuple[Number, str]:
        """A cell's value, and the currency or unit beside it."""
        if (plain := plain_number(cell)) is not None:
            return plain, ""
        if type(cell) is NumberCell:
            return Decimal(cell), ""
        values, label = readings(cell)
        point, comma = values.get("."), values.get(",")
        if point is None:
            if comma is None:
                raise ValueError(f'"{cell[:60]}" is not a number')
            return comma, label
        if comma is None or comma == point:
            return point, label
        marks = self._marks[index]
        mark = next(iter(marks)) if len(marks) == 1 else self._decimal
        if mark is None and self.usual_mark and self.usual_mark in cell and not marks:
            mark = self.usual_mark
        if mark is None:
            raise ValueError(
                f'"{cell}" could be {point.normalize():f} or {comma.normalize():f}, and its column does not settle '
                "it; give --decimal point or --decimal comma"
            )
        return values[mark], label

    @cached_property
    def _marks(self) -> dict[int, set[str]]:
        """The decimal marks that each column shows. It takes a pass of its own, which most files never need."""
        marks: dict[int, set[str]] = {index: set() for index in self.number_columns}
        for row in self.rows():
            for index, seen in () if row.damage else marks.items():
                cell = row.cells[index]
                if cell and type(cell) is not NumberCell and (mark := readings(cell).evidence):
                    seen.add(mark)
        return marks

    def _body(self) -> Iterator[Row]:
        return (row for row in islice(self._grid.rows(), self._header.number, None) if any(row.cells))

    @cached_property
    def _least_width(self) -> int:
        return min(len(row.cells) for row in islice(self._body(), _SAMPLED_ROWS) if not row.damage)

    def _fitted(self, row: Row, width: int) -> Row:
        counts = f"has {len(row.cells)} cells where the header has {width}"
        if len(row.cells) > width:
            # Even a blank cell too many means that the others have shifted, unless all rows end so.
            if any(row.cells[width:]) or len(row.cells) > self._least_width:
                return row._replace(damage=f"{counts}; a cell that holds the separator needs quotes around it")
            return row._replace(cells=row.cells[:width])
        if any(self._header.cells[len(row.cells) :]):
            if row.unterminated:
                return row._replace(damage=f"{counts}, and no line end; the file may be cut off")
            self.warnings.about_row(row.number, None, "fewer cells than the header; the last columns are read as blank")
        return row._replace(cells=row.cells + [""] * (width - len(row.cells)))
