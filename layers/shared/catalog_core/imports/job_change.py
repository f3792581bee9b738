"""What a job did to one item: enough to show it, and to take it back. This is stored data."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from catalog_core.content.canonical import NO_KEY, Document, ItemKey
from catalog_core.content.differences import ChangeType, FieldChange, change_type, field_changes, shown
from catalog_core.content.last_writes import LastWrites, last_write_of
from catalog_core.content.paths import lineage_of
from catalog_core.content.stamps import Stamp
from catalog_core.content.stored import Stored
from catalog_core.imports.guards.suspicion import Suspicion, suspicion


class Handover(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A field's owner before and after. None is nobody."""

    before: str | None = None
    after: str | None = None


class SourceTimes(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The sourceUpdatedAt that a change brought, and the times that the item had before."""

    after: int
    base_before: Stamp
    stamps_before: tuple[Stamp, ...] = ()


class JobChange(Struct, frozen=True, kw_only=True, omit_defaults=True):
    # None where only owners changed.
    type: ChangeType | None = None
    system: str
    id: str
    sku: str | None = None
    name: str
    # After the change or, for a delete, before it.
    voop_id: str | None
    version: int
    hash: str | None = None

    fields: dict[str, FieldChange] = {}
    # Of an item that a dry run or a held job would create.
    values: dict[str, Any] = {}
    # Why the change looks like a mistake.
    suspect: str | None = None
    # That of the item after the change.
    currency: str | None = None
    last_writes_before: LastWrites = ()
    last_writes_after: LastWrites = ()
    owners: dict[str, Handover] = {}
    source_times: SourceTimes | None = None
    status_before_archive: str | None = None
    # Of a deleted item, its row without the document.
    deleted: Stored | None = None
    # Of the write. It is not listed if that was refused.
    rev: str | None = None

    @property
    def key(self) -> ItemKey:
        return ItemKey(self.system, self.id)

    def touches(self, path: str) -> bool:
        """Whether it changes that field or part, or something inside it."""
        return any(path in lineage_of(changed) for changed in self.fields)

    def is_last_write_of(self, path: str, last_writes: LastWrites) -> bool:
        """Whether nothing has changed or claimed that path since, by what an item's row now says."""
        return last_write_of(last_writes, path) == last_write_of(self.last_writes_after, path)


class Contents(NamedTuple):
    """An item's content before and after a change, and what makes that change look like a mistake."""

    old: Document
    new: Document
    suspicion: Suspicion | None

    @classmethod
    def of(cls, before: Stored | None, after: Stored, may_be_suspect: bool) -> "Contents":
        old, new = before.content() if before else {}, after.content()
        return cls(old, new, suspicion(old, new) if may_be_suspect and old and new else None)


def is_recorded(before: Stored | None, after: Stored) -> bool:
    """False for a write that moved only times."""
    return change_type(before, after) is not None or bool(_handovers(before, after))


def job_change(before: Stored | None, after: Stored, contents: Contents, with_values: bool = False) -> JobChange:
    kind = change_type(before, after)
    old = before if before and before.hash else None
    item = after if after.hash or old is None else old
    return JobChange(
        type=kind,
        system=item.key.system,
        id=item.key.id,
        sku=item.sku,
        name=(contents.new or contents.old)["name"],
        voop_id=item.voop_id,
        version=item.version or 0,
        hash=after.hash,
        fields=field_changes(contents.old, contents.new),
        values=shown(contents.new) if with_values and kind == "item.created" else {},
        suspect=contents.suspicion.reason if contents.suspicion else None,
        currency=contents.new.get("currency") if old else None,
        last_writes_before=before.last_writes if before else (),
        last_writes_after=after.last_writes,
        owners=_handovers(before, after),
        source_times=_source_times(old, after) if old and after.hash else None,
        status_before_archive=old.status_before_archive if old else None,
        deleted=None if after.hash else replace(item, key=NO_KEY, document=b"", compressed=False, rev=None),
        rev=after.rev,
    )


def were_made(doubtful: Sequence[JobChange], made: JobChange | None, row: Stored | None) -> Iterator[JobChange]:
    """Of the changes of one item that were recorded, those that have left their trace. `made` is known to be made.

    A change that someone else has overwritten in every field has left none, and there is nothing of it to undo.
    """
    now = row or Stored()
    newest_first = sorted([*doubtful, *filter(None, [made])], key=lambda change: -change.version)
    for change in doubtful:
        later = [other for other in newest_first if other.version > change.version]
        if made and made.version == change.version:
            is_made = False
        elif change.type == "item.created":
            is_made = change.voop_id in (now.voop_id, now.deleted_voop_id)
        elif change.deleted:
            is_made = now.hash is None and now.last_writes == change.last_writes_after
        else:
            is_made = _has_left_a_trace(change, later[-1].last_writes_before if later else now.last_writes, now)
        if is_made:
            yield change


def _has_left_a_trace(change: JobChange, last_writes: LastWrites, row: Stored) -> bool:
    named = {path for write in (*change.last_writes_before, *change.last_writes_after) for path in write.paths}
    if touched := [path for path in named if not change.is_last_write_of(path, change.last_writes_before)]:
        return row.voop_id == change.voop_id and any(change.is_last_write_of(path, last_writes) for path in touched)
    # It only released fields.
    return all(row.field_stamps.at(path).owner == handover.after for path, handover in change.owners.items())


def _source_times(old: Stored, new: Stored) -> SourceTimes | None:
    if new.latest_source_time is None:
        return None
    before, after = ({stamp.source_time for stamp in row.field_stamps.distinct} for row in (old, new))
    brought = [time for time in after - before if time is not None]
    base, stamps = old.field_stamps.as_stored
    return SourceTimes(after=brought[0], base_before=base, stamps_before=stamps) if brought else None


def _handovers(old: Stored | None, new: Stored) -> dict[str, Handover]:
    """Where a field with parts changes hands as a whole, they are all listed, so that each can go back to its own."""
    if not (old and old.hash and new.hash) or old.stamps == new.stamps:
        return {}
    before, after = old.field_stamps, new.field_stamps
    if before.owners == after.owners:
        return {}
    every = {
        path: Handover(before=before.at(path).owner, after=after.at(path).owner)
        for path in {**before.by_path, **after.by_path}
    }
    moved = {path for path, handover in every.items() if handover.before != handover.after}
    return {path: every[path] for path in sorted(every) if not moved.isdisjoint(lineage_of(path))}
