"""A worker's turn at a lane: it takes the lease, works on what is due for a while, and says when to come back."""

import os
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


class Turn(Generic[R]):
    def __init__(self, name: str, records: RecordStore[R], ends_at: int) -> None:
        self._name = name
        self._records = records
        self._clock = records.table.clock
        self._ends_at = ends_at
        self._taken: dict[tuple[str, str], int] = {}
        self._running: dict[Future[None], tuple[str, str]] = {}
        self._closed = False
        self.paused_until = 0

    @property
    def is_open(self) -> bool:
        return not self._closed and self.paused_until <= self._clock.now() < self._ends_at

    def pause(self, until: int) -> None:
        self.paused_until = max(self.paused_until, until)

    def close(self) -> None:
        """Leaves what is due until the lane is woken again."""
        self._closed = True

    def next_due(self) -> int | None:
        return None if self._closed else self._records.next_due(self._name)

    def run(self, work: Callable[[R], None], threads: int) -> None:
        """Keeps the threads busy until nothing is due or the turn is over."""
        backlog: Iterator[R] = iter(())
        with ThreadPoolExecutor(threads) as pool:
            while self.is_open:
                if len(self._running) < threads:
                    record = next(backlog, None) or next(backlog := self._records.due(self._name, self._is_taken), None)
                    if record and record.due:
                        self._taken[record.key] = record.due[1]
                        self._running[pool.submit(work, record)] = record.key
                        continue
                    if not self._running:
                        break
                for done in wait(self._running, timeout=1, return_when=FIRST_COMPLETED).done:
                    del self._running[done]
                    done.result()
        for last in self._running:
            last.result()

    def _is_taken(self, key: tuple[str, str], due_at: int) -> bool:
        return self._taken.get(key) == due_at or key in self._running.values()


@contextmanager
def turn_at(runtime: Runtime, name: str, records: RecordStore[R], length: int, lease: int) -> Iterator[Turn[R] | None]:
    """None where the lane is not ready, or another worker has it. `lease` must outlast the function."""
    lanes, clock, token = lanes_of(runtime), runtime.clock, os.urandom(8).hex()
    lane = lanes.get(rules.lane_key(name))
    lane = lane and lanes.change(lane, lambda current: rules.leased(current, token, clock.now(), lease))
    if not lane or lane.lease != token:
        yield None
        return

    def release(mine: Lane, next_due: int | None) -> None:
        now = clock.now()
        if not (rules.is_spent(mine, next_due, now) and lanes.delete(mine)):
            lanes.change(mine, lambda x: rules.released(x, next_due, turn.paused_until, now) if x.lease == token else x)

    turn = Turn(name, records, clock.now() + length)
    try:
        yield turn
        next_due = turn.next_due()
    except Exception:
        release(lane, clock.now() + _AFTER_A_FAULT)
        raise
    release(lane, next_due)
