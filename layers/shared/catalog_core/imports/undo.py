"""Takes back what a job did to one item, and spares what has happened to it since. It takes no notice of owners."""

from collections.abc import Sequence

from msgspec.structs import replace

from catalog_core.content.canonical import Document, Item, ItemKey, parse_item, same_value
from catalog_core.content.differences import shown_value
from catalog_core.content.stamps import ALL_FIELDS
from catalog_core.content.stored import Stored
from catalog_core.imports.job_change import JobChange
from catalog_core.items import field_times, rules
from catalog_core.items.field_times import Move
from catalog_core.items.write import Decision, Outcome, Write


def undone(changes: Sequence[JobChange], write: Write, stored: Stored | None) -> Decision:
    """`changes` are those of one item, oldest first. It has two if it was archived and then gave up its SKU."""
    first = changes[0]
    live = stored if stored and stored.hash else None
    if first.deleted:
        return Decision("stale", stored) if live else _brought_back(first, first.deleted, write, stored)
    if live is None or live.voop_id != first.voop_id:
        return Decision("stale", stored)
    if first.type != "item.created":
        return _reverted(changes, write, live)
    if live.hash != first.hash:
        return Decision("stale", live)
    return Decision("deleted", rules.tombstone(live, write, None), write=True)


def _brought_back(change: JobChange, deleted: Stored, write: Write, tombstone: Stored | None) -> Decision:
    item = _item(change.key, {name: values["from"] for name, values in change.fields.items()}, write)
    row = field_times.moved(replace(deleted, key=change.key), ALL_FIELDS, Move(write.data_time))
    if tombstone:
        is_same_item = tombstone.deleted_voop_id == row.voop_id
        version = tombstone.deleted_version if is_same_item else row.version
        row = replace(row, updated_at=tombstone.updated_at, version=version)
    return Decision("created", rules.with_content(row, item, write), write=True)


def _reverted(changes: Sequence[JobChange], write: Write, stored: Stored) -> Decision:
    current = stored.content()
    restored: Document = {}
    spared: list[str] = []
    row = stored
    for change in changes:
        for name, values in change.fields.items():
            if same_value(name, shown_value(name, current.get(name)), values["to"]):
                restored[name] = values["from"]
            else:
                spared.append(name)
        row = _handed_back(row, change, write)
    kept = tuple(sorted(spared))

    if not restored:
        outcome: Outcome = "stale" if spared or row == stored else "unchanged"
        return Decision(outcome, row, write=row != stored, kept=kept)
    row = _dated(row, frozenset(restored), write)
    if "status" in restored:
        row = replace(row, status_before_archive=changes[0].status_before_archive)
    item = _item(stored.key, current | restored, write)
    return Decision("updated", rules.with_content(row, item, write), write=True, kept=kept)


def _handed_back(stored: Stored, change: JobChange, write: Write) -> Stored:
    for name, handover in change.owners.items():
        if stored.owners.get(name) == handover.after:
            move = Move(write.data_time, claim=handover.before, release=handover.after)
            stored = field_times.moved(stored, frozenset({name}), move)
    return stored


def _dated(stored: Stored, names: frozenset[str], write: Write) -> Stored:
    return field_times.moved(stored, names, Move(write.data_time))


def _item(key: ItemKey, content: Document, write: Write) -> Item:
    return parse_item(content | {"externalSystem": key.system, "externalId": key.id}, write.now)
