"""Which of an item's fields a write must leave alone: those of another owner, and those with newer data."""

from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from catalog_core.content.field_table import FIELDS
from catalog_core.content.path_lists import digest_path
from catalog_core.content.paths import field_of, lineage_of
from catalog_core.content.stamps import FieldStamps, Stamp
from catalog_core.content.stored import Stored
from catalog_core.items.write import Entry, Intent, KeptReason, Write


class Barrier(NamedTuple):
    reason: KeptReason
    owner: str | None = None


NEWER = Barrier("newer")


class Barriers(Struct, frozen=True, kw_only=True, cache_hash=True):
    """What stands between one write and one item."""

    stamps: FieldStamps
    # Of the write.
    owner: str | None
    intent: Intent
    as_of: int | None
    source_time: int | None
    # The paths that later jobs have confirmed on this item, and those that later snapshots covered in its system.
    confirmed: frozenset[str]
    in_snapshots: frozenset[str]
    # Whether the item has one. The owner of its price then holds that too.
    has_currency: bool = False

    @property
    def are_none(self) -> bool:
        return _are_none(self)

    def at(self, path: str) -> Barrier | None:
        stamp = self.stamps.at(path)
        owner = self._other_owner(stamp)
        if owner is None and path == "currency" and self.has_currency:
            owner = self._other_owner(self.stamps.at("price"))
        if owner:
            return Barrier("owner", owner)

        # Someone who claims a field yields only to their own later writes of it.
        yields_to_anyone = self.intent not in ("claim", "lock") or not FIELDS[field_of(path)].can_be_owned
        if self._is_older_than(stamp) and (yields_to_anyone or self.owner in (stamp.owner, stamp.former_owner)):
            return NEWER
        if _is_among(path, self.confirmed):
            return NEWER
        if yields_to_anyone and _is_among(path, self.in_snapshots):
            return NEWER
        return None

    def within(self, paths: frozenset[str]) -> dict[str, Barrier]:
        """Those at these paths, and at the parts inside them that have a stamp of their own."""
        return {} if self.are_none else _within(self, paths)

    def is_in_the_way(self, stamp: Stamp) -> bool:
        return bool(self._other_owner(stamp)) or self._is_older_than(stamp)

    def _is_older_than(self, stamp: Stamp) -> bool:
        return is_older(self.as_of, self.source_time, stamp)

    def _other_owner(self, stamp: Stamp) -> str | None:
        return None if self.intent == "lock" or stamp.owner == self.owner else stamp.owner


def is_older(as_of: int | None, source_time: int | None, stamp: Stamp) -> bool:
    """Whether data of these times is older than the stamp by either. None is older than nothing."""
    if source_time is not None and stamp.source_time is not None and source_time < stamp.source_time:
        return True
    return as_of is not None and as_of < stamp.as_of


def barriers_of(entry: Entry, write: Write, stored: Stored, has_currency: bool = False) -> Barriers:
    heeds_times = not write.overwrite_newer
    snapshots = write.later_snapshots(stored.key.system) if heeds_times else []
    return Barriers(
        stamps=stored.field_stamps,
        owner=write.owner,
        intent=write.intent,
        as_of=write.as_of if heeds_times else None,
        source_time=entry.item.source_time if heeds_times else None,
        confirmed=entry.confirmed_later if heeds_times else frozenset(),
        in_snapshots=frozenset().union(*(snapshot.paths for snapshot in snapshots)),
        has_currency=has_currency,
    )


@lru_cache(maxsize=256)  # The items of one file mostly have the same stamps.
def _are_none(barriers: Barriers) -> bool:
    is_any_in_the_way = any(map(barriers.is_in_the_way, barriers.stamps.distinct))
    return not (barriers.confirmed or barriers.in_snapshots or is_any_in_the_way)


@lru_cache(maxsize=256)
def _within(barriers: Barriers, paths: frozenset[str]) -> dict[str, Barrier]:
    return {path: found for path in barriers.stamps.with_parts_below(paths) if (found := barriers.at(path))}


def _is_among(path: str, paths: frozenset[str]) -> bool:
    return bool(paths) and any(above in paths or digest_path(above) in paths for above in lineage_of(path))
