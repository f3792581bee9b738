"""Query and Scan. ministack would sort the whole partition or table for each page."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import itemgetter
from typing import Annotated, Any, Literal

from msgspec import Meta

from catalog_sync.local.dynamo.requests import Outcome, Request
from catalog_sync.local.dynamo.table import (
    BY_KEY,
    Index,
    Position,
    Row,
    Table,
    Tables,
    Unusual,
    comparable,
    key_of,
    size_of,
)

_PAGE_BYTES = 1 << 20
_CONDITION = re.compile(
    r"(?P<hash_key>#?\w+) = (?P<partition>:\w+)(?: AND (?:"
    r"begins_with\((?P<prefixed>#?\w+), ?(?P<prefix>:\w+)\)"
    r"|(?P<compared>#?\w+) (?P<operator>[<>]=?|=|BETWEEN) (?P<value>:\w+)(?: AND (?P<upper>:\w+))?"
    r"))?"
)
_range_value = itemgetter(0)


class _Paged(Request, kw_only=True):
    table_name: str
    expression_attribute_names: dict[str, str] = {}  # noqa: RUF012  msgspec copies it
    exclusive_start_key: Row | None = None
    limit: Annotated[int, Meta(ge=1)] | None = None
    consistent_read: bool = False
    select: Literal["COUNT"] | None = None
    projection_expression: Annotated[str, Meta(pattern=r"^#?\w+(, ?#?\w+)*$")] | None = None

    def _name(self, word: str) -> str:
        return self.expression_attribute_names.get(word, word)

    def _page(self, table: Table, index: Index, positions: Iterable[Position]) -> Outcome:
        rows, size = [], 0
        for _, pk, sk in islice(positions, self.limit):
            row = table.partitions[pk][sk]
            rows.append(_only(row, index.attributes) if index.attributes else row)
            size += size_of(rows[-1])
            if size >= _PAGE_BYTES:
                break
        page: dict[str, Any] = {"Count": len(rows), "ScannedCount": len(rows)}
        # As on AWS, a full page has a last key even if nothing follows it.
        if len(rows) == self.limit or size >= _PAGE_BYTES:
            page["LastEvaluatedKey"] = _only(rows[-1], frozenset({"pk", "sk", index.hash_key, index.range_key}))
        if self.projection_expression:
            names = frozenset(self._name(word.strip()) for word in self.projection_expression.split(","))
            rows = [_only(row, names) for row in rows]
        return Outcome(page if self.select == "COUNT" else page | {"Items": rows})


class Scan(_Paged):
    def run(self, tables: Tables) -> Outcome:
        table = tables(self.table_name)
        return self._page(table, BY_KEY, self._positions(table))

    def _positions(self, table: Table) -> Iterator[Position]:
        last_pk, last_sk = key_of(self.exclusive_start_key) if self.exclusive_start_key else ("", "")
        for pk in sorted(pk for pk in table.partitions if pk >= last_pk):
            positions = table.order(BY_KEY, pk)
            start = bisect_right(positions, last_sk, key=_range_value) if pk == last_pk else 0
            yield from islice(positions, start, None)


class Query(_Paged):
    key_condition_expression: str
    expression_attribute_values: Row
    index_name: str | None = None
    scan_index_forward: bool = True

    def run(self, tables: Tables) -> Outcome:
        table = tables(self.table_name)
        index = table.indexes.get(self.index_name) if self.index_name else BY_KEY
        if index is None or (self.index_name and self.consistent_read):
            raise Unusual
        try:
            positions, wanted = self._find(table, index)
        except (KeyError, TypeError, ArithmeticError):
            # A value is missing, or has the wrong type.
            raise Unusual from None
        return self._page(table, index, (positions[at] for at in wanted))

    def _find(self, table: Table, index: Index) -> tuple[list[Position], range]:
        """The partition in order, and the part of it that is asked for."""
        condition = _CONDITION.fullmatch(self.key_condition_expression)
        if not condition or self._name(condition["hash_key"]) != index.hash_key:
            raise Unusual
        if self._name(condition["prefixed"] or condition["compared"] or index.range_key) != index.range_key:
            raise Unusual
        values = self.expression_attribute_values
        if set(values) != set(re.findall(r":\w+", condition.string)) or {"S": ""} in values.values():
            raise Unusual
        partition = values[condition["partition"]]
        positions = table.order(index, partition["S"])
        start, stop = _bounds(positions, condition, values)
        if self.exclusive_start_key:
            if self.exclusive_start_key[index.hash_key] != partition:
                raise Unusual
            last = index.position(self.exclusive_start_key)
            if self.scan_index_forward:
                start = max(start, bisect_right(positions, last))
            else:
                stop = min(stop, bisect_left(positions, last))
        return positions, range(start, stop) if self.scan_index_forward else range(stop - 1, start - 1, -1)


def _bounds(positions: list[Position], condition: re.Match[str], values: Row) -> tuple[int, int]:
    if condition["prefix"]:
        prefix = values[condition["prefix"]]["S"]
        start = bisect_left(positions, prefix, key=_range_value)
        return start, bisect_right(positions, prefix, key=lambda position: position[0][: len(prefix)])
    if not condition["operator"]:
        return 0, len(positions)
    if (condition["operator"] == "BETWEEN") != bool(condition["upper"]):
        raise Unusual
    lower: Any = comparable(values[condition["value"]])
    upper: Any = comparable(values[condition["upper"] or condition["value"]])
    if lower > upper:
        raise Unusual
    start, stop = bisect_left(positions, lower, key=_range_value), bisect_right(positions, upper, key=_range_value)
    open_ended = {"<": (0, start), "<=": (0, stop), ">": (stop, len(positions)), ">=": (start, len(positions))}
    return open_ended.get(condition["operator"], (start, stop))


def _only(row: Row, names: frozenset[str]) -> Row:
    return {name: value for name, value in row.items() if name in names}
