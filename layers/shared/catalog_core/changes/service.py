"""What can be asked of the change log."""

from datetime import date, timedelta
from typing import NamedTuple

from catalog_core.aws.runtime import Runtime
from catalog_core.base.times import DAY
from catalog_core.changes.feed import change_feed
from catalog_core.changes.history import item_history
from catalog_core.changes.records import COUNTED_DAYS
from catalog_core.changes.store import ChangeLog

__all__ = ["DayCount", "change_feed", "daily_counts", "item_history"]


class DayCount(NamedTuple):
    day: date
    created: int
    updated: int
    deleted: int


def daily_counts(runtime: Runtime, catalog: str) -> list[DayCount]:
    """For each of the last 30 days in UTC, today last, from one small row. A change that came twice may count twice."""
    counts = ChangeLog(runtime, catalog).head().counts
    today = runtime.clock.now() // DAY
    return [
        DayCount(
            day=date(1970, 1, 1) + timedelta(days=day),
            created=counts.get("item.created", {}).get(day, 0),
            updated=counts.get("item.updated", {}).get(day, 0),
            deleted=counts.get("item.deleted", {}).get(day, 0),
        )
        for day in range(today - COUNTED_DAYS + 1, today + 1)
    ]
