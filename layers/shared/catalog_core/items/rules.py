"""What a write does to the stored item. Each rule takes the row as it was read, and has no I/O."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from msgspec.structs import replace

from catalog_core.base.errors import InvalidInput, NotFound
from catalog_core.base.validation import printable
from catalog_core.content.canonical import Item, ItemKey, parse_item
from catalog_core.content.fields import MAX_METADATA_DEPTH
from catalog_core.content.payload import ItemPayload
from catalog_core.content.stored import Stored

Outcome = Literal["created", "updated", "unchanged", "stale", "deleted", "absent"]


class Decision(NamedTuple):
    outcome: Outcome
    row: Stored | None
    write: bool = False


class Moment(NamedTuple):
    now: int
    # Set for an import, whose data is older than the write.
    as_of: int | None = None

    def is_before(self, stored: Stored) -> bool:
        return self.as_of is not None and self.as_of < stored.as_of

    def after(self, stored: Stored | None) -> int:
        """History goes by `updated_at`, so it must rise with each change, even after a lost race or on a slow clock."""
        return max(self.now, stored.updated_at + 1) if stored else self.now

    def stamp(self, stored: Stored | None) -> int:
        return max(self.now if self.as_of is None else self.as_of, stored.as_of if stored else 0)


def upsert(item: Item, moment: Moment, stored: Stored | None) -> Decision:
    sent, known = item.source_time, stored.source_time if stored else None
    if stored and stored.hash == item.hash:
        if sent is None or (known is not None and sent <= known):
            return Decision("unchanged", stored)
        # Without the later time, A@1, A@3, B@2 would end at B.
        return Decision("unchanged", replace(stored, source_time=sent, as_of=moment.stamp(stored)), write=True)
    if stored and (moment.is_before(stored) or (sent is not None and known is not None and sent < known)):
        return Decision("stale", stored)
    live = stored if stored and stored.hash else None
    row = Stored(
        key=item.key,
        as_of=moment.stamp(stored),
        updated_at=moment.after(stored),
        source_time=known if sent is None else sent,
        hash=item.hash,
        voop_id=live.voop_id if live else str(uuid4()),
        version=(live.version or 0) + 1 if live else 1,
        created_at=live.created_at if live else moment.now,
        sku=item.sku,
        status=item.status,
        has_media=item.has_media,
        signatures=item.signatures,
        document=item.document,
    )
    return Decision("updated" if live else "created", row, write=True)


def delete(
    key: ItemKey, moment: Moment, stored: Stored | None, source_time: int | None = None, voop_id: str | None = None
) -> Decision:
    if voop_id and not (stored and stored.voop_id == voop_id):
        return Decision("absent", stored)
    exists = stored is not None and stored.hash is not None
    if source_time is None:
        if not exists:
            return Decision("absent", stored)
    elif stored and stored.source_time is not None and stored.source_time > source_time:
        return Decision("stale" if exists else "absent", stored)
    # An upsert with the very time of the delete is stale too.
    tombstone = Stored(
        key=key,
        as_of=moment.stamp(stored),
        updated_at=moment.after(stored),
        source_time=None if source_time is None else source_time + 1,
        deleted_voop_id=(stored.voop_id or stored.deleted_voop_id) if stored else None,
        deleted_version=(stored.version or stored.deleted_version) if stored else None,
    )
    return Decision("deleted" if exists else "absent", tombstone, write=True)


def patched(key: ItemKey, patch: object, now: int, stored: Stored | None) -> Item:
    if not isinstance(patch, dict):
        raise InvalidInput.at("", "the body must be a JSON object with the fields to change")
    for name in patch:
        # Checked here, since the merge would drop an unknown field that is null.
        if name not in ItemPayload.__annotations__:
            raise InvalidInput.at(printable(name, 100), "is not a known field")
    if not (stored and stored.hash):
        raise missing(key)
    item = parse_item(_merge({"externalSystem": key.system, "externalId": key.id} | stored.content(), patch), now)
    if item.key != key:
        name = "externalId" if item.key.system == key.system else "externalSystem"
        raise InvalidInput.at(name, "cannot be changed; delete the item and create another")
    return item


def _merge(target: Any, patch: Any, depth: int = 0) -> Any:
    # Whatever lies deeper is refused by the item's own check.
    if not isinstance(patch, dict) or depth > MAX_METADATA_DEPTH:
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for name, value in patch.items():
        if value is None:
            merged.pop(name, None)
        else:
            merged[name] = _merge(merged.get(name), value, depth + 1)
    return merged


def missing(key: ItemKey) -> NotFound:
    return NotFound(f"There is no item {key} in this catalog.")


def winners(entries: Sequence[Item | InvalidInput]) -> dict[ItemKey, int]:
    """For each key, the position of the entry that counts: the last, or the latest where all have a time."""
    rivals: dict[ItemKey, list[tuple[int | None, int]]] = {}
    for position, entry in enumerate(entries):
        if isinstance(entry, Item):
            rivals.setdefault(entry.key, []).append((entry.source_time, position))
    return {
        key: (max(found) if len(found) > 1 and all(time is not None for time, _ in found) else found[-1])[1]
        for key, found in rivals.items()
    }
