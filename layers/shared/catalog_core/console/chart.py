"""The bars of the chart of changes by day, in percent of its height."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from catalog_core.changes.service import DayCount

KINDS = ("created", "updated", "deleted")
# So that a day with one change is not mistaken for a day with none.
_LEAST_HEIGHT = 1.0


class Block(NamedTuple):
    kind: str
    top: float
    height: float


class Bar(NamedTuple):
    counts: DayCount
    blocks: list[Block]


class Chart(NamedTuple):
    bars: list[Bar]
    # The count at the top of the scale. Half of it is a whole number too.
    ceiling: int
    totals: dict[str, int]


def chart_of(days: Sequence[DayCount]) -> Chart:
    highest = max(day.created + day.updated + day.deleted for day in days)
    round_numbers = (step * 10**power for power in count() for step in (10, 20, 30, 40, 60, 80))
    ceiling = next(number for number in round_numbers if number >= highest)
    totals = {kind: sum(getattr(day, kind) for day in days) for kind in KINDS}
    return Chart([Bar(day, _blocks(day, ceiling)) for day in days], ceiling, totals)


def _blocks(day: DayCount, ceiling: int) -> list[Block]:
    blocks = []
    top = 100.0
    for kind in KINDS:
        if changes := getattr(day, kind):
            height = max(_LEAST_HEIGHT, 100 * changes / ceiling)
            top -= height
            blocks.append(Block(kind, round(top, 2), round(height, 2)))
    return blocks
