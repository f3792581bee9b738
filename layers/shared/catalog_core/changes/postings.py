"""Finds an item's changes without a row for each change. The constants here are stored data.

Each segment lists the marks of its changes. Once a block of segments is full, its marks are dealt into buckets of keys,
a row each. An item's marks are then in one bucket, or in the few segments since.
"""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from catalog_core.aws.dynamo import Table
from catalog_core.changes.records import Postings, Segment, postings_partition
from catalog_core.changes.rules import MARK, fingerprint
from catalog_core.content.canonical import ItemKey
from catalog_core.storage.record_store import RecordStore

BLOCK = 64
BUCKETS = 512
# A mark, and the place of its segment in the block.
ENTRY = struct.Struct("<IqB")
# One item may have every change of a block, and a row holds 400 KB.
_ENTRIES_IN_ROW = 20_000


class Sighting(NamedTuple):
    at: int
    segment: int


def block_end(number: int) -> int:
    """The last segment of the last full block."""
    return number - number % BLOCK


def write_block(table: Table, after: int, segments: Sequence[Segment]) -> None:
    """It gives the same rows each time, so racing projectors may both do it."""
    buckets: dict[int, list[bytes]] = {}
    for segment in segments:
        place = segment.number - after
        for key_print, at in MARK.iter_unpack(segment.marks):
            buckets.setdefault(key_print % BUCKETS, []).append(ENTRY.pack(key_print, at, place))
    kept_until = max((segment.kept_until for segment in segments), default=0)
    rows = [
        Postings(
            catalog=segments[0].catalog,
            bucket=bucket,
            after=after,
            start=start,
            kept_until=kept_until,
            entries=b"".join(entries[start : start + _ENTRIES_IN_ROW]),
        )
        for bucket, entries in buckets.items()
        for start in range(0, len(entries), _ENTRIES_IN_ROW)
    ]
    RecordStore(table, Postings).put_many(rows)


def sightings(table: Table, catalog: str, key: ItemKey, unindexed: Iterable[Segment]) -> set[Sighting]:
    """Where the item may have changes. Some may be another item's, and some segments may have expired."""
    wanted = fingerprint(*key)
    found = {
        Sighting(at, segment.number)
        for segment in unindexed
        for key_print, at in MARK.iter_unpack(segment.marks)
        if key_print == wanted
    }
    for row in RecordStore(table, Postings).partition(postings_partition(catalog, wanted % BUCKETS)):
        entries = ENTRY.iter_unpack(row.entries)
        found.update(Sighting(at, row.after + place) for key_print, at, place in entries if key_print == wanted)
    return found
