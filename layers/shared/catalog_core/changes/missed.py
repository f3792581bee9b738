"""Finds the items whose last change never reached the log, and adds a change for each."""

from collections.abc import Iterator
from typing import NamedTuple

from catalog_core.aws.runtime import Runtime
from catalog_core.base.times import HOUR
from catalog_core.changes.rules import Change
from catalog_core.changes.store import ChangeLog
from catalog_core.content import rows
from catalog_core.content.canonical import ItemKey
from catalog_core.content.differences import ChangeType
from catalog_core.content.stored import Author, Stored
from catalog_core.keys.service import list_keys

# A change that is only on its way is in the log by then.
_SECONDS_TO_ARRIVE = 5


class _State(NamedTuple):
    """Where a change left an item. Later ones compare greater."""

    at: int
    version: int
    deleted: bool
    voop_id: str

    def matches(self, other: "_State") -> bool:
        """Times aside, since a tombstone can be written again."""
        return self._replace(at=other.at) == other


def log_missed_changes(runtime: Runtime) -> int:
    """For every catalog. Returns how many changes it added."""
    catalogs = {key.catalog for key in list_keys(runtime)}
    return sum(_log_missed(runtime, ChangeLog(runtime, catalog)) for catalog in sorted(catalogs))


def _log_missed(runtime: Runtime, log: ChangeLog) -> int:
    head = log.head()
    logged: dict[ItemKey, _State] = {}
    for key, state in _states(log, log.last_expired(head), head.last):
        logged[key] = max(state, logged.get(key, state))
    missed = {change.key: change for change in _unlogged(runtime, log, logged)}
    if not missed:
        return 0

    runtime.clock.sleep(_SECONDS_TO_ARRIVE)
    for key, state in _states(log, head.last, log.head().last):
        if key in missed and state.matches(_state_after(missed[key])):
            del missed[key]
    log.append(missed.values())
    return len(missed)


def _states(log: ChangeLog, after: int, through: int) -> Iterator[tuple[ItemKey, _State]]:
    for segment in log.segments(after, through):
        yield from ((change.key, _state_after(change)) for change in log.changes_in(segment))


def _state_after(change: Change) -> _State:
    return _State(change.at, change.version, change.type == "item.deleted", change.voop_id)


def _unlogged(runtime: Runtime, log: ChangeLog, logged: dict[ItemKey, _State]) -> Iterator[Change]:
    """Takes the items that have a row out of `logged`."""
    now = runtime.clock.now()
    # The hour allows for clocks that differ.
    expired_before = now - log.life + HOUR
    for item in _items(runtime, log.catalog):
        state = _state_of(item)
        if state is None:
            continue
        last = logged.pop(item.key, None)
        # A change without an author was made by a release that had no log.
        is_expected = item.author is not None and state.at > expired_before
        is_missed = not last.matches(state) if last else is_expected
        if is_missed:
            yield _repaired(item.key, state, last, item.author)

    # Their tombstones have expired, so the time of the delete is not known.
    for key, last in logged.items():
        if not last.deleted:
            yield _repaired(key, last._replace(at=now, deleted=True), last, None)


def _items(runtime: Runtime, catalog: str) -> Iterator[Stored]:
    table = runtime.table("ITEMS")
    for shard in range(rows.SHARDS):
        yield from map(rows.from_row, table.partition(rows.partition(catalog, shard)))


def _state_of(item: Stored) -> _State | None:
    """None for a tombstone that names no item."""
    voop_id = item.voop_id or item.deleted_voop_id
    version = item.version or item.deleted_version
    return _State(item.updated_at, version, item.hash is None, voop_id) if voop_id and version else None


def _repaired(key: ItemKey, state: _State, last: _State | None, author: Author | None) -> Change:
    kind: ChangeType = "item.updated"
    if state.deleted:
        kind = "item.deleted"
    elif state.version == 1 or (last and (last.deleted or last.voop_id != state.voop_id)):
        kind = "item.created"
    return Change(
        type=kind,
        system=key.system,
        external_id=key.id,
        voop_id=state.voop_id,
        version=state.version,
        at=state.at,
        author=author,
        repaired=True,
    )
