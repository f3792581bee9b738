"""What follows for lanes: a record that falls due wakes its lane, and a lane that is ready gets a worker."""

from collections.abc import Iterable
from typing import TypeVar

from catalog_core.aws.runtime import Runtime
from catalog_core.base.records import Record
from catalog_core.lanes.rules import Lane, needs_worker
from catalog_core.lanes.service import queue_turns, wake
from catalog_core.stream.batch import Batch, RecordChange

R = TypeVar("R", bound=Record)


def project(runtime: Runtime, batch: Batch) -> None:
    now = runtime.clock.now()
    ready = {new.name: new for old, new in batch.records(Lane) if needs_worker(old, new, now)}
    queue_turns(runtime, ready.values())


def wake_for(runtime: Runtime, changes: Iterable[RecordChange[R]]) -> None:
    """Wakes the lanes of the records that are due sooner than they were."""
    earliest: dict[str, int] = {}
    for old, new in changes:
        if new.due is None:
            continue
        if old is None or old.due is None or new.due.at < old.due.at:
            lane, at = new.due
            earliest[lane] = min(at, earliest.get(lane, at))
    wake(runtime, earliest)
