"""What a write does to the stored item. Each rule takes the row as it was read, and has no I/O."""

from msgspec.structs import replace

from catalog_core.base.errors import FieldConflict, InvalidInput, NotFound, PreconditionFailed
from catalog_core.content.canonical import Document, Item, ItemKey, item_of
from catalog_core.content.coverage import Coverage, coverage_of
from catalog_core.content.payload import STATUSES
from catalog_core.content.stamps import label_of
from catalog_core.content.stored import Stored
from catalog_core.items import field_times
from catalog_core.items.field_times import Barriers, Labels, Move
from catalog_core.items.merge import merge
from catalog_core.items.write import Decision, Entry, Outcome, Write

STATUS = frozenset({"status"})
_NO_BARRIERS = Barriers()


def upsert(entry: Entry, write: Write, stored: Stored | None) -> Decision:
    item = entry.item
    if item.by_sku and not (stored and stored.sku == item.sku):
        raise no_sku(item.sku)  # It has moved since it was looked up.
    if not (stored and stored.hash):
        return _create(entry, write, stored)

    unarchives = stored.status_before_archive is not None and write.unarchives and not item.by_sku
    # The usual line of a nightly file.
    if stored.hash == item.hash and item.source_time is None and write.intent == "upsert" and not unarchives:
        return Decision("unchanged", stored)

    coverage = coverage_of(entry.fields)
    barriers = field_times.barriers(stored, write, item.source_time)
    if write.intent != "upsert" and (taken := barriers.owned & coverage.names):
        raise _owned(min(taken), stored)
    if write.intent == "release":
        released = field_times.moved(stored, coverage.names, Move(release=write.owner))
        return Decision("unchanged", released, write=released != stored)
    return _update(entry, write, stored, coverage, barriers, unarchives)


def _create(entry: Entry, write: Write, tombstone: Stored | None) -> Decision:
    item = entry.item
    if item.problems:
        raise InvalidInput(*item.problems)
    if not item.has_name or write.intent == "release":
        raise NotFound(f"{missing(item.key)}{'' if item.has_name else ' An entry needs a name to create one.'}")
    before = tombstone or Stored(key=item.key)
    is_spoken_for = not write.overwrite_newer and write.later_snapshots(item.key.system)
    if is_spoken_for or field_times.is_older(write, item.source_time, before.base_stamp):
        return Decision("stale", before)
    row = field_times.moved(before, coverage_of(entry.fields).labels, _move_of(write, item))
    return Decision("created", with_content(row, item, write), write=True)


def _update(
    entry: Entry, write: Write, stored: Stored, coverage: Coverage, barriers: Barriers, unarchives: bool
) -> Decision:
    item = entry.item
    unarchives = unarchives and _may_unarchive(item, write, stored, coverage, barriers)
    result: Item | None = None if stored.hash == item.hash else item
    kept: tuple[str, ...] = ()
    if unarchives or (result and (entry.fields is not None or barriers != _NO_BARRIERS)):
        merged = merge(stored.content(), item.content(), coverage, barriers)
        content, kept = merged.content, merged.kept
        if unarchives:
            content = with_status(content, stored.status_before_archive)
            kept = tuple(name for name in kept if name != "status" or content.get(name) != item.status)
        result = item_of(stored.key, content) if merged.differs or unarchives else None

    kept_labels = frozenset(map(label_of, kept))
    labels = coverage.labels - barriers.owned - kept_labels
    if write.intent == "claim":
        labels -= barriers.later
    move = _move_of(write, item)

    if result:
        row = field_times.moved(stored, labels | (STATUS - barriers.owned) if unarchives else labels, move)
        row = _without_way_back(row, labels, write)
        return Decision("updated", with_content(row, result, write), write=True, kept=kept)

    outcome: Outcome = "stale" if kept_labels - barriers.owned else "unchanged"
    # As a GET gave it: the time is that of its latest field, and says nothing new of the others.
    is_echo = entry.fields is None and stored.hash == item.hash and item.source_time == stored.latest_source_time
    # Without a later sourceUpdatedAt on record, A@1, A@3, B@2 would end at B.
    row = stored
    if not is_echo and field_times.is_worth_a_write(stored, labels, move):
        row = field_times.moved(stored, labels, move)
    row = _without_way_back(row, labels, write)
    return Decision(outcome, row, write=row is not stored, kept=kept)


def _without_way_back(row: Stored, labels: Labels, write: Write) -> Stored:
    """An item that its status's owner says is archived stays so. Anyone else may only be echoing a GET."""
    if row.status_before_archive and "status" in labels and write.intent == "claim":
        return replace(row, status_before_archive=None)
    return row


def _may_unarchive(item: Item, write: Write, stored: Stored, coverage: Coverage, barriers: Barriers) -> bool:
    """Unless the entry sets the status itself, or is older than the archiving."""
    sets_status = "status" in coverage.names and ("status" not in barriers.owned or item.status == "archived")
    is_older = "status" in barriers.later or (not write.overwrite_newer and write.later_snapshots(stored.key.system))
    return not sets_status and not is_older


def _move_of(write: Write, item: Item) -> Move:
    return Move(write.data_time, item.source_time, claim=write.owner if write.intent == "claim" else None)


def with_content(row: Stored, item: Item, write: Write) -> Stored:
    """The next version of an item, or the first. The writer gives a new item its voopId."""
    return Stored(
        key=row.key,
        document=item.document,
        hash=item.hash,
        voop_id=row.voop_id,
        version=(row.version or 0) + 1,
        created_at=row.created_at if row.voop_id else write.now,
        updated_at=_time_of_change(row, write),
        author=write.author,
        as_of=row.as_of,
        source_time=row.source_time,
        stamps=row.stamps,
        sku=item.sku,
        status=item.status,
        has_media=item.has_media,
        signatures=item.signatures,
        status_before_archive=row.status_before_archive if item.status == "archived" else None,
    )


def with_status(content: Document, status: str | None) -> Document:
    changed = content | {"status": status}
    if status in (None, STATUSES[0]):
        del changed["status"]
    return changed


def delete(
    key: ItemKey, write: Write, stored: Stored | None, source_time: int | None = None, voop_id: str | None = None
) -> Decision:
    before = stored or Stored(key=key)
    exists = before.hash is not None
    if (voop_id and before.voop_id != voop_id) or (source_time is None and not exists):
        return Decision("absent", stored)
    known = before.latest_source_time
    if source_time is not None and known is not None and known > source_time:
        return Decision("stale" if exists else "absent", stored)
    # An upsert with the very time of the delete is stale too.
    row = tombstone(before, write, None if source_time is None else source_time + 1)
    return Decision("deleted" if exists else "absent", row, write=True)


def tombstone(stored: Stored, write: Write, source_time: int | None) -> Stored:
    return Stored(
        key=stored.key,
        updated_at=_time_of_change(stored, write),
        author=write.author,
        as_of=max(write.data_time, stored.latest_as_of),
        source_time=source_time,
        deleted_voop_id=stored.voop_id or stored.deleted_voop_id,
        deleted_version=stored.version or stored.deleted_version,
    )


def _time_of_change(before: Stored, write: Write) -> int:
    """History goes by `updated_at`, so it must rise with each change, even after a lost race or on a slow clock."""
    return max(write.now, before.updated_at + 1)


def check_if_match(if_match: str | None, stored: Stored | None) -> None:
    """`if_match` is the header: `*`, or ETags with commas between them."""
    if if_match is None:
        return
    tags = {tag.strip().strip('"') for tag in if_match.split(",")}
    if not (stored and stored.hash):
        raise PreconditionFailed("If-Match names an item that does not exist.")
    if tags.isdisjoint(("*", stored.hash)):
        raise PreconditionFailed("The item has changed since it had that ETag. Read it again.")


def missing(key: ItemKey) -> NotFound:
    return NotFound(f"There is no item {key} in this catalog.")


def no_sku(sku: str | None) -> NotFound:
    return NotFound(f"No item has the SKU '{sku}' in this catalog.")


def _owned(name: str, stored: Stored) -> FieldConflict:
    owner = stored.owners[name]
    return FieldConflict(
        name,
        f"is owned by '{owner}'. Write it as that owner, or release it first: "
        f'a bulk upsert or import with "fields": ["{name}"], "owner": "{owner}" and "release": true '
        f"(push --only {name} --owner {owner} --release).",
    )
