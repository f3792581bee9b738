"""The rows of a catalog's log.

Segments are numbered from 1, with no gaps, and never change. The head sums them up. A segment's changes are in its
own row if they are few, and otherwise in parts. Postings lead from an item's key to its segments.
"""

from msgspec.structs import replace

from catalog_core.base.records import Record
from catalog_core.base.times import DAY
from catalog_core.content.differences import ChangeType

COUNTED_DAYS = 30
_REMEMBERED_DIGESTS = 8


def segments_partition(catalog: str) -> str:
    return f"{catalog}#segments"


def postings_partition(catalog: str, bucket: int) -> str:
    return f"{catalog}#postings#{bucket}"


def in_order(number: int) -> str:
    """A number as a sort key."""
    return f"{number:012}"


def part_key(catalog: str, digest: str, position: int) -> tuple[str, str]:
    return f"{catalog}#part#{digest}", in_order(position)


class Segment(Record, frozen=True, kw_only=True):
    kind = "segment"
    catalog: str
    number: int
    # Never earlier than that of the segment before, so segments expire in order.
    logged_at: int
    kept_until: int
    digest: str
    counts: dict[ChangeType, int]
    marks: bytes
    body: bytes = b""
    parts: int = 0

    @property
    def key(self) -> tuple[str, str]:
        return segments_partition(self.catalog), in_order(self.number)

    @property
    def expires_at(self) -> int:
        return self.kept_until

    @property
    def part_keys(self) -> list[tuple[str, str]]:
        return [part_key(self.catalog, self.digest, position) for position in range(self.parts)]


class Part(Record, frozen=True, kw_only=True):
    """Named by its segment's digest, so it is written once, however many races the segment loses."""

    kind = "segment-part"
    catalog: str
    digest: str
    position: int
    kept_until: int
    body: bytes

    @property
    def key(self) -> tuple[str, str]:
        return part_key(self.catalog, self.digest, self.position)

    @property
    def expires_at(self) -> int:
        return self.kept_until


class Postings(Record, frozen=True, kw_only=True):
    """The marks of one bucket of keys, in the block of segments that follows segment `after`."""

    kind = "postings"
    catalog: str
    bucket: int
    after: int
    # How many of the bucket's entries are in rows before this one.
    start: int = 0
    kept_until: int
    entries: bytes

    @property
    def key(self) -> tuple[str, str]:
        return postings_partition(self.catalog, self.bucket), f"{in_order(self.after)}#{self.start}"

    @property
    def expires_at(self) -> int:
        return self.kept_until


class Head(Record, frozen=True, kw_only=True):
    """Readers see the segments up to `last`. It never expires, so the numbers go on after an idle season."""

    kind = "log-head"
    catalog: str
    last: int = 0
    # In all of them, kept or not.
    changes: int = 0
    # When the first segment was logged. It tells this log from that of a deleted catalog of the same name.
    began_at: int = 0
    logged_at: int = 0
    # The segments up to this one are in the postings.
    indexed: int = 0
    # Those of the last segments, so that a batch that is tried again at once is not logged twice.
    digests: tuple[str, ...] = ()
    # For each type, the changes that were logged on each day since the epoch.
    counts: dict[ChangeType, dict[int, int]] = {}  # noqa: RUF012  msgspec copies it.

    @property
    def key(self) -> tuple[str, str]:
        return f"{self.catalog}#head", "head"

    def plus(self, segment: Segment) -> "Head":
        today = segment.logged_at // DAY
        counts = {
            kind: {day: count for day, count in days.items() if day > today - COUNTED_DAYS}
            for kind, days in self.counts.items()
        }
        for kind, count in segment.counts.items():
            days = counts.setdefault(kind, {})
            days[today] = days.get(today, 0) + count
        return replace(
            self,
            last=segment.number,
            changes=self.changes + sum(segment.counts.values()),
            began_at=self.began_at or segment.logged_at,
            logged_at=segment.logged_at,
            digests=(*self.digests, segment.digest)[-_REMEMBERED_DIGESTS:],
            counts=counts,
        )

    def merged_into(self, stored: "Head | None") -> "Head":
        """Racing projectors store their heads in any order, and the log must never go back."""
        if stored is None:
            return self
        further = self if self.last > stored.last else stored
        return replace(further, rev=stored.rev, indexed=max(self.indexed, stored.indexed))
