"""What a snapshot does to an item that its file lacks. It takes no notice of owners."""

from msgspec.structs import replace

from catalog_core.content.canonical import item_of
from catalog_core.content.payload import STATUSES
from catalog_core.content.stored import Stored
from catalog_core.imports.options import Snapshot
from catalog_core.items import field_times, rules
from catalog_core.items.field_times import Move
from catalog_core.items.write import Decision, Write


def is_removed(stored: Stored, snapshot: Snapshot) -> bool:
    return stored.hash is None or (snapshot.missing == "archive" and stored.status == "archived")


def may_remove(stored: Stored, write: Write) -> bool:
    """Not what was written since the file was made, and nothing in a system that a later snapshot has spoken for."""
    return not write.is_before(stored.latest_as_of) and not write.later_snapshots(stored.key.system)


def removal(snapshot: Snapshot, write: Write, stored: Stored | None) -> Decision:
    if stored and is_removed(stored, snapshot) and stored.author == write.author:
        return Decision("deleted", stored)  # By an earlier run of this very task.
    if stored is None or is_removed(stored, snapshot) or not may_remove(stored, write):
        return Decision("stale", stored)
    if snapshot.missing == "delete":
        return Decision("deleted", rules.tombstone(stored, write, stored.latest_source_time), write=True)
    item = item_of(stored.key, rules.with_status(stored.content(), "archived"))
    row = replace(_dated(stored, "status", write), status_before_archive=stored.status or STATUSES[0])
    return Decision("deleted", rules.with_content(row, item, write), write=True)


def without_sku(write: Write, stored: Stored | None) -> Decision:
    """For an archived item, while a line asks for its SKU."""
    if stored is None or stored.sku is None or stored.status != "archived" or not may_remove(stored, write):
        return Decision("stale", stored)
    content = {name: value for name, value in stored.content().items() if name != "sku"}
    row = rules.with_content(_dated(stored, "sku", write), item_of(stored.key, content), write)
    return Decision("updated", row, write=True)


def _dated(stored: Stored, name: str, write: Write) -> Stored:
    """An owned field keeps its times, which are those of its owner's writes."""
    return stored if name in stored.owners else field_times.moved(stored, frozenset({name}), Move(write.data_time))
