"""Takes back what a job did to one item, and spares what has happened to it since. It takes no notice of owners."""

from collections.abc import Sequence

from msgspec.structs import replace

from catalog_core.content.canonical import Document, Item, ItemKey, parse_item, same_value
from catalog_core.content.coverage import METADATA
from catalog_core.content.differences import shown_value
from catalog_core.content.stamps import ALL_FIELDS, label_of
from catalog_core.content.stored import Stored
from catalog_core.imports.job_change import JobChange
from catalog_core.items import field_times, rules
from catalog_core.items.field_times import Move
from catalog_core.items.merge import revert_metadata
from catalog_core.items.write import Decision, Outcome, Write


def undone(changes: Sequence[JobChange], write: Write, stored: Stored | None) -> Decision:
    """`changes` are those of one item, oldest first. It has two if it was archived and then gave up its SKU."""
    first = changes[0]
    if first.deleted:
        return _brought_back(first, first.deleted, write, stored)
    if stored is None or stored.voop_id != first.voop_id:
        return Decision("stale", stored)
    if first.type != "item.created":
        return _reverted(changes, write, stored)
    if stored.hash != first.hash:
        return Decision("stale", stored)
    # An item that an undo brought back had its time before. A new one has it from the file that is being undone.
    source_time = stored.latest_source_time if first.version > 1 else None
    return Decision("deleted", rules.tombstone(stored, write, source_time), write=True)


def _brought_back(change: JobChange, deleted: Stored, write: Write, stored: Stored | None) -> Decision:
    now = stored or Stored(key=change.key)
    has_been_back = now.deleted_voop_id == change.voop_id and now.deleted_version != change.version
    if now.hash or has_been_back:
        return Decision("stale", stored)
    item = _item(change.key, {name: values["from"] for name, values in change.fields.items()}, write)
    row = replace(deleted, key=change.key, updated_at=max(now.updated_at, deleted.updated_at))
    # An owned field keeps its times, which are those of its owner's writes.
    row = field_times.moved(row, ALL_FIELDS.difference(row.owners), Move(write.data_time))
    return Decision("created", rules.with_content(row, item, write), write=True)


def _reverted(changes: Sequence[JobChange], write: Write, stored: Stored) -> Decision:
    current = stored.content()
    restored: Document = {}
    # Fields, and parts of metadata.
    gone_back: list[str] = []
    spared: list[str] = []
    row = stored
    for change in changes:
        for name, values in change.fields.items():
            if name == METADATA:
                metadata = revert_metadata(current.get(name), values["from"], values["to"])
                restored[name] = metadata.value
                gone_back += metadata.gone_back
                spared += metadata.spared
            elif same_value(name, shown_value(name, current.get(name)), values["to"]):
                restored[name] = values["from"]
                gone_back.append(name)
            else:
                spared.append(name)
        row = _handed_back(row, change, write)
    kept = tuple(sorted(spared))

    if not gone_back:
        outcome: Outcome = "stale" if spared or row == stored else "unchanged"
        return Decision(outcome, row, write=row != stored, kept=kept)
    if times := changes[0].source_times:
        row = field_times.rewound(row, times.after, times.base_before, times.stamps_before)
    row = field_times.moved(row, frozenset(map(label_of, gone_back)), Move(write.data_time))
    if "status" in gone_back:
        row = replace(row, status_before_archive=changes[0].status_before_archive)
    item = _item(stored.key, current | restored, write)
    return Decision("updated", rules.with_content(row, item, write), write=True, kept=kept)


def _handed_back(stored: Stored, change: JobChange, write: Write) -> Stored:
    for name, handover in change.owners.items():
        if stored.owners.get(name) == handover.after:
            move = Move(write.data_time, claim=handover.before, release=handover.after)
            stored = field_times.moved(stored, frozenset({name}), move)
    return stored


def _item(key: ItemKey, content: Document, write: Write) -> Item:
    return parse_item(content | {"externalSystem": key.system, "externalId": key.id}, write.now)
