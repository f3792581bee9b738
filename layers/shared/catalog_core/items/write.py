"""The terms of a write, and what a rule decides."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import msgspec

from catalog_core.content.canonical import Item
from catalog_core.content.coverage import Fields
from catalog_core.content.stamps import Stamp
from catalog_core.content.stored import Author, Stored

Outcome = Literal["created", "updated", "unchanged", "stale", "deleted", "absent"]


class Write(msgspec.Struct, frozen=True, kw_only=True):
    """Who writes, when, and by which options. It is the same for every item of a request or a job."""

    now: int
    author: Author | None = None
    # Set for an import, whose data is older than the write.
    as_of: int | None = None
    # May write this owner's fields.
    owner: str | None = None
    # What it asks for besides values. A PATCH is refused an owned field, where an upsert leaves the field alone.
    intent: Literal["upsert", "patch", "claim", "release"] = "upsert"
    overwrite_newer: bool = False
    # Its entries bring back the items that a snapshot archived.
    unarchives: bool = False
    # For each system, what its snapshots have spoken for.
    snapshots: Mapping[str, tuple[Stamp, ...]] = {}

    @property
    def data_time(self) -> int:
        return self.now if self.as_of is None else self.as_of

    def is_before(self, time: int) -> bool:
        return self.as_of is not None and self.as_of < time

    def later_snapshots(self, system: str) -> list[Stamp]:
        return [stamp for stamp in self.snapshots.get(system, ()) if self.is_before(stamp.as_of)]


class Entry(NamedTuple):
    item: Item
    fields: Fields = None


class Decision(NamedTuple):
    outcome: Outcome
    row: Stored | None
    write: bool = False
    # The fields in which the entry differed, but gave way to an owner or to a later time.
    kept: tuple[str, ...] = ()


def intent_of(owner: str | None, release: bool) -> Literal["upsert", "claim", "release"]:
    if owner is None:
        return "upsert"
    return "release" if release else "claim"
