"""Which of an item's fields a write must leave alone, and how it moves the times and owners of the rest."""

from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from catalog_core.content.coverage import METADATA, is_metadata
from catalog_core.content.stamps import ALL_FIELDS, Stamp, is_part
from catalog_core.content.stored import Stored
from catalog_core.items.write import Write

# Past either, the parts of metadata share the latest of their times, so that a row cannot grow for ever.
_MAX_PARTS = 1000
_MAX_STAMPS = 64

Labels = frozenset[str]


class Barriers(NamedTuple):
    # Another's.
    owned: Labels = frozenset()
    # They have later data than the write.
    later: Labels = frozenset()


class Move(NamedTuple):
    """What happens to the stamps of some fields. Times only ever move on, except under a new owner or an undo."""

    as_of: int = 0
    source_time: int | None = None
    claim: str | None = None
    release: str | None = None
    # Where the source time is this one, it goes back to `source_time`.
    rewind_from: int | None = None


def barriers(stored: Stored, write: Write, source_time: int | None) -> Barriers:
    owned: set[str] = set()
    later: set[str] = set()
    for stamp, labels in _groups(stored.base_stamp, stored.stamps):
        if stamp.owner and stamp.owner != write.owner:
            owned |= labels
        elif is_older(write, source_time, stamp):
            is_own = write.owner in (stamp.owner, stamp.former_owner)
            later |= labels if is_own else _yielded_by(write, labels)
    if not write.overwrite_newer:
        for snapshot in write.later_snapshots(stored.key.system):
            later |= _yielded_by(write, snapshot.labels.difference(stored.owners))
    return Barriers(frozenset(owned), frozenset(later))


def is_older(write: Write, source_time: int | None, stamp: Stamp) -> bool:
    if write.overwrite_newer:
        return False
    if source_time is not None and stamp.source_time is not None and source_time < stamp.source_time:
        return True
    return write.is_before(stamp.as_of)


def _yielded_by(write: Write, labels: Labels) -> Labels:
    """Of fields that others wrote later. An owner yields only to itself, but nobody owns metadata."""
    return frozenset(filter(is_metadata, labels)) if write.intent == "claim" else labels


def moved(stored: Stored, labels: Labels, move: Move) -> Stored:
    base, stamps = _moved(stored.base_stamp, stored.stamps, labels, move)
    return replace(stored, as_of=base.as_of, source_time=base.source_time, stamps=stamps)


def rewound(stored: Stored, source_time: int, base_before: Stamp, stamps_before: tuple[Stamp, ...]) -> Stored:
    """Gives the fields that still have this source time the one that they had before."""
    new_parts = frozenset(label for stamp in stored.stamps for label in stamp.labels if is_part(label))
    new_parts = new_parts.difference(*(stamp.labels for stamp in stamps_before))
    for before, labels in (*_groups(base_before, stamps_before), (base_before, new_parts)):
        stored = moved(stored, labels, Move(source_time=before.source_time, rewind_from=source_time))
    return stored


def is_worth_a_write(stored: Stored, labels: Labels, move: Move) -> bool:
    """Whether a move tells of a new owner or a later sourceUpdatedAt. A later asOf alone leaves no trace."""
    return moved(stored, labels, move._replace(as_of=0, claim=None)) != stored or bool(
        move.claim and any(stored.owners.get(label) != move.claim for label in labels if not is_metadata(label))
    )


def later_time(one: int | None, other: int | None) -> int | None:
    if one is None or other is None:
        return other if one is None else one
    return max(one, other)


# The items of one file mostly have the same stamps, so these two are worked out once for many.


@lru_cache(maxsize=1024)
def _groups(base: Stamp, stamps: tuple[Stamp, ...]) -> tuple[tuple[Stamp, Labels], ...]:
    """Every field, with its times and owner. The first group has metadata."""
    groups = [(stamp.over(()), stamp.labels) for stamp in stamps]
    return (base, ALL_FIELDS.difference(*(labels for _, labels in groups))), *groups


@lru_cache(maxsize=1024)
def _moved(base: Stamp, stamps: tuple[Stamp, ...], labels: Labels, move: Move) -> tuple[Stamp, tuple[Stamp, ...]]:
    # A part without a stamp of its own has the times of metadata.
    new_parts = frozenset(filter(is_part, labels)).difference(*(stamp.labels for stamp in stamps))
    of_metadata = frozenset(filter(is_metadata, labels))
    groups: dict[Stamp, Labels] = {}

    def put(stamp: Stamp, members: Labels) -> None:
        if members:
            groups[stamp] = groups.get(stamp, frozenset()) | members

    for stamp, members in (*_groups(base, stamps), (base, new_parts)):
        put(stamp, members - labels)
        put(_after(stamp, move), members & (labels - of_metadata))
        put(_after(stamp, move._replace(claim=None, release=None)), members & of_metadata)
    return _as_stored(groups)


def _after(stamp: Stamp, move: Move) -> Stamp:
    if move.rewind_from is not None:
        return replace(stamp, source_time=move.source_time) if stamp.source_time == move.rewind_from else stamp
    if move.claim and move.claim not in (stamp.owner, stamp.former_owner):
        return Stamp(as_of=move.as_of, source_time=move.source_time, owner=move.claim)
    as_of = max(stamp.as_of, move.as_of)
    source_time = later_time(stamp.source_time, move.source_time)
    if move.release and move.release == stamp.owner:
        return Stamp(as_of=as_of, source_time=source_time, former_owner=move.release)
    if move.claim:
        return Stamp(as_of=as_of, source_time=source_time, owner=move.claim)
    if (as_of, source_time) == (stamp.as_of, stamp.source_time):
        return stamp
    return Stamp(as_of=as_of, source_time=source_time, owner=stamp.owner)


def _as_stored(groups: dict[Stamp, Labels]) -> tuple[Stamp, tuple[Stamp, ...]]:
    """The group of metadata needs no stamp: it is never owned, so its times are the item's own."""
    base = next(stamp for stamp, labels in groups.items() if METADATA in labels)
    parts = {stamp: frozenset(filter(is_part, labels)) for stamp, labels in groups.items()}
    if len(groups) > _MAX_STAMPS or sum(map(len, parts.values())) > _MAX_PARTS:
        groups[base] -= {METADATA}
        for stamp in groups:
            if parts[stamp]:
                base = _after(base, Move(stamp.as_of, stamp.source_time))

    stamps = []
    for stamp, labels in groups.items():
        # A part whose times are not later than those of all metadata needs none of its own.
        is_covered = _after(base, Move(stamp.as_of, stamp.source_time)) == base
        own = labels - parts[stamp] if is_covered else labels
        if own and stamp != base:
            stamps.append(stamp.over(own))
    return base, tuple(sorted(stamps, key=lambda stamp: (stamp.letters, stamp.parts)))
