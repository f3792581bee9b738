"""Times are whole microseconds since the Unix epoch."""

import re
import time
from datetime import UTC, datetime, timedelta
from functools import lru_cache

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_TICK = timedelta(microseconds=1)
_RFC_3339 = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d(:?\d\d)?)", re.ASCII)


class Clock:
    def now(self) -> int:
        return time.time_ns() // 1000

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


def parse_time(text: str) -> int:
    text = text.strip().upper()
    if not _RFC_3339.fullmatch(text):
        raise ValueError("must be a time with a UTC offset, such as 2027-01-31T09:30:00Z (in a URL, write + as %2B)")
    try:
        return (datetime.fromisoformat(text).astimezone(UTC) - _EPOCH) // _TICK
    except (ValueError, OverflowError):
        raise ValueError("is not a date and time that exists") from None


@lru_cache(maxsize=1024)  # The items of one write share their times.
def format_time(at: int) -> str:
    return (_EPOCH + at * _TICK).isoformat(timespec="microseconds" if at % SECOND else "seconds")[:-6] + "Z"


def format_optional(at: int | None) -> str | None:
    return None if at is None else format_time(at)
