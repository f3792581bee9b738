"""A worker's turn at a lane: it takes the lease, works on what is due for a while, and says when to come back."""

import os
import time
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Generic, TypeVar

from catalog_core.aws.runtime import Runtime
from catalog_core.base.records import Record
from catalog_core.base.times import SECOND
from catalog_core.lanes import rules
from catalog_core.lanes.rules import Lane
from catalog_core.lanes.service import lanes_of
from catalog_core.storage.record_store import RecordStore

R = TypeVar("R", bound=Record)

_AFTER_A_FAULT = 30 * SECOND
_MEANWHILE_SECONDS = 0.5


class Turn(Generic[R]):
    def __init__(self, name: str, records: RecordStore[R], ends_at: int) -> None:
        self._name = name
        self._records = records
        self._clock = records.table.clock
        self.ends_at = ends_at
        self._backlog: Iterator[R] = iter(())
        # The time for which each record was due when it was started, since the index goes on showing that for a while.
        self._started: dict[tuple[str, str], int] = {}
        self._running: dict[Future[None], tuple[str, str]] = {}
        self._closed = False
        self.paused_until = 0

    @property
    def is_open(self) -> bool:
        return not self._closed and self.paused_until <= self._clock.now() < self.ends_at

    def pause(self, until: int) -> None:
        self.paused_until = max(self.paused_until, until)

    def close(self) -> None:
        """Leaves what is due until the lane is woken again."""
        self._closed = True

    def next_due(self) -> int | None:
        return None if self._closed else self._records.next_due(self._name)

    def run(self, work: Callable[[R], None], threads: int, meanwhile: Callable[[], None] = lambda: None) -> None:
        """Keeps the threads busy until nothing is due or the turn is over.

        `meanwhile` lets the work store its results in batches. It is called a few times a second, before each new
        look at what is due, and at the end.
        """
        called_at = time.monotonic()
        try:
            with ThreadPoolExecutor(threads) as pool:
                while self._running or self.is_open:
                    has_room = self.is_open and len(self._running) < threads
                    if has_room and (record := self._take_next(meanwhile)):
                        self._running[pool.submit(work, record)] = record.key
                    elif self._running:
                        self._wait_for_one()
                    else:
                        break
                    if time.monotonic() - called_at >= _MEANWHILE_SECONDS:
                        meanwhile()
                        called_at = time.monotonic()
        finally:
            meanwhile()

    def _take_next(self, meanwhile: Callable[[], None]) -> R | None:
        record = next(self._backlog, None)
        if record is None:
            meanwhile()
            # More may have fallen due since the index was read.
            self._backlog = self._records.due(self._name, skip=self._is_started)
            record = next(self._backlog, None)
        if record and record.due:
            self._started[record.key] = record.due.at
        return record

    def _wait_for_one(self) -> None:
        """Not for long, so that neither new work nor a result waits behind a slow request."""
        for future in wait(self._running, timeout=_MEANWHILE_SECONDS, return_when=FIRST_COMPLETED).done:
            del self._running[future]
            future.result()

    def _is_started(self, key: tuple[str, str], due_at: int) -> bool:
        return self._started.get(key) == due_at or key in self._running.values()


@contextmanager
def turn_at(runtime: Runtime, name: str, records: RecordStore[R], length: int, lease: int) -> Iterator[Turn[R] | None]:
    """None where the lane is not ready, or another worker has it. `lease` must outlast the function."""
    lane = _lease(runtime, name, lease)
    if lane is None:
        yield None
        return
    turn = Turn(name, records, runtime.clock.now() + length)
    try:
        yield turn
        next_due = turn.next_due()
    except Exception:
        _release(runtime, lane, runtime.clock.now() + _AFTER_A_FAULT, turn.paused_until)
        raise
    _release(runtime, lane, next_due, turn.paused_until)


def _lease(runtime: Runtime, name: str, length: int) -> Lane | None:
    lanes, token = lanes_of(runtime), os.urandom(8).hex()
    lane = lanes.get(rules.lane_key(name))
    if lane is None:
        return None
    lane = lanes.change(lane, lambda current: rules.leased(current, token, runtime.clock.now(), length))
    return lane if lane and lane.lease == token else None


def _release(runtime: Runtime, leased: Lane, next_due: int | None, paused_until: int) -> None:
    lanes, now = lanes_of(runtime), runtime.clock.now()
    if rules.can_be_deleted(leased, next_due, now) and lanes.delete(leased):
        return

    def release(current: Lane) -> Lane:
        is_still_ours = current.lease == leased.lease
        return rules.released(current, next_due, paused_until, now) if is_still_ours else current

    lanes.change(leased, release)
