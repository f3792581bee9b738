"""Gets a request an index that has all of the change log, or asks the worker for one and answers 503."""

from collections.abc import Callable, Iterable, Iterator
from threading import Lock
from typing import TypeVar

from msgspec.structs import replace

from catalog_core.aws.dynamo import Key, new_revision
from catalog_core.aws.queue import Message
from catalog_core.aws.runtime import Runtime
from catalog_core.aws.telemetry import logger
from catalog_core.base.errors import Unavailable
from catalog_core.base.times import HOUR, MINUTE, SECOND
from catalog_core.changes.records import Head
from catalog_core.content.stored import Stored
from catalog_core.search import folder
from catalog_core.search.download import partial_file
from catalog_core.search.index import Index
from catalog_core.search.records import IndexState, state_key
from catalog_core.search.rules import LAYOUT
from catalog_core.search.store import LOST, IndexStore, Unusable
from catalog_core.storage.record_store import RecordStore

T = TypeVar("T")

# What a request does by itself, in a few seconds.
MOST_ITEMS = 20_000
MOST_CHANGES = 20_000
# Of up to 1 MB each.
_MOST_PAGES = 64
# A large checkpoint can take longer than this, and so can fewer changes if their items are very large.
_MOST_TIME = 15 * SECOND
# The worker saves a checkpoint once that would spare a cold function this much.
ITEMS_WORTH_SAVING = 1_000
CHANGES_WORTH_SAVING = 5_000
# Half of the shortest HistoryDays, so that the log since a checkpoint is still there.
_CHECKPOINT_AGE = 12 * HOUR
# If the worker has not begun by then, its message may have been lost.
_ASK_AGAIN_AFTER = MINUTE
_one_at_a_time = Lock()


class Building(Unavailable):
    retry_after = 2

    def __init__(self) -> None:
        super().__init__("The search index of this catalog is being built. Try again shortly.")


def ask_index(runtime: Runtime, catalog: str, question: Callable[[Index], T]) -> T:
    with _one_at_a_time:
        return _Reader(runtime, catalog).ask(question)


class _Reader:
    def __init__(self, runtime: Runtime, catalog: str) -> None:
        self._runtime = runtime
        self._deadline = runtime.clock.now() + _MOST_TIME
        self._states = RecordStore(runtime.table("CHANGES"), IndexState)
        self._head, self._state = self._read_head_and_state(catalog)
        self._store = IndexStore(runtime, catalog, self._state.id)
        self._path = folder.own_folder() / self._state.id
        self._was_built = False

    def _read_head_and_state(self, catalog: str) -> tuple[Head, IndexState]:
        table, empty, key = self._states.table, Head(catalog=catalog), state_key(catalog)
        rows = {row["kind"]["S"]: row for row in table.get_many([Key(*empty.key), Key(*key)])}
        head = RecordStore(table, Head).read(rows.get(Head.kind)) or empty
        state = self._states.read(rows.get(IndexState.kind))
        if state is None:
            new = IndexState(catalog=catalog, id=new_revision())
            state = self._states.settle(key, None, lambda stored: stored or new) or new
        return head, state

    def ask(self, question: Callable[[Index], T]) -> T:
        for get_file in (self._keep, self._load, self._build):
            try:
                get_file()
                return self._answer(question)
            except LOST as error:
                self._path.unlink(missing_ok=True)
                if not isinstance(error, Unusable):
                    logger.warning("search index dropped", catalog=self._state.catalog, cause=type(error).__name__)
            if self._is_late():
                break
        self._ask_worker(is_large=True)
        raise Building

    def _is_late(self) -> bool:
        return self._runtime.clock.now() > self._deadline

    def _keep(self) -> None:
        if not self._path.exists():
            raise Unusable

    def _load(self) -> None:
        saved = self._state.checkpoint
        if not saved or saved.layout != LAYOUT or self._head.changes - saved.position.changes > MOST_CHANGES:
            raise Unusable
        folder.make_room(partial_file(self._path), saved.size)
        self._store.load_checkpoint(self._path, between_blocks=self._stop_if_late)

    def _stop_if_late(self) -> None:
        if self._is_late():
            raise Building

    def _build(self) -> None:
        if self._state.is_large:
            raise Unusable
        self._store.build(self._path, self._head, _while_small(self._store.items.scan()))
        self._was_built = True
        folder.make_room(self._path, self._path.stat().st_size)

    def _answer(self, question: Callable[[Index], T]) -> T:
        with Index.opened(self._path) as index:
            self._catch_up(index)
            answer = question(index)
            items = index.about().items
        folder.mark_used(self._path)
        if self._is_worth_saving(items):
            self._ask_worker(self._state.is_large)
        return answer

    def _catch_up(self, index: Index) -> None:
        """When time runs out the file stays, and the next request goes on with it."""
        start, saved = index.about().position, self._state.checkpoint
        for _ in self._store.catch_up(index, self._head, MOST_CHANGES):
            folder.make_room(self._path, self._path.stat().st_size)
            if self._is_late():
                is_stuck = index.about().position == start
                if is_stuck and saved and saved.position.changes > start.changes:
                    # The worker has got past these changes, so its checkpoint is the quicker way.
                    raise Unusable
                self._ask_worker(is_large=True)
                raise Building

    def _is_worth_saving(self, items: int) -> bool:
        saved = self._state.checkpoint
        if not saved or self._was_built:
            return items >= ITEMS_WORTH_SAVING
        behind = self._head.changes - saved.position.changes
        is_old = self._runtime.clock.now() - saved.saved_at > _CHECKPOINT_AGE
        return behind >= CHANGES_WORTH_SAVING or (behind > 0 and is_old)

    def _ask_worker(self, is_large: bool) -> None:
        known, now = self._state, self._runtime.clock.now()
        asked = replace(known, is_large=is_large)
        if known.busy_until <= now:
            self._runtime.queue("SEARCH").send([Message(known.catalog, known.catalog)])
            asked = replace(asked, busy_until=now + _ASK_AGAIN_AFTER)
        # If the worker has been quicker than this, what it wrote stands.
        self._states.change(known, lambda state: asked if state == known else state)


def _while_small(pages: Iterable[list[Stored]]) -> Iterator[list[Stored]]:
    """All are read before any is indexed, so a catalog that is too large costs no indexing."""
    read: list[list[Stored]] = []
    for page in pages:
        read.append(page)
        if sum(map(len, read)) > MOST_ITEMS or len(read) > _MOST_PAGES:
            raise Unusable
    yield from read
