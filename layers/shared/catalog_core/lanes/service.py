"""Wakes lanes, and rings for a worker. A message only names a lane, so a lost or repeated one does no harm."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import islice

from msgspec.structs import replace

from catalog_core.aws.queue import Message
from catalog_core.aws.runtime import Runtime
from catalog_core.aws.threads import side_by_side
from catalog_core.base.times import SECOND
from catalog_core.lanes import rules
from catalog_core.lanes.rules import Lane
from catalog_core.storage.record_store import RecordStore

MAX_RINGS_A_TICK = 1000


def lanes_of(runtime: Runtime) -> RecordStore[Lane]:
    return RecordStore(runtime.table("LANES"), Lane)


def wake(runtime: Runtime, due: Mapping[str, int]) -> None:
    """`due` has, for each lane's name, the time from which it has work."""
    lanes, now = lanes_of(runtime), runtime.clock.now()
    known = {lane.name: lane for lane in lanes.get_many([rules.lane_key(name) for name in due])}

    def wake_one(name: str) -> None:
        lanes.settle(rules.lane_key(name), known.get(name), partial(rules.woken, name=name, at=due[name], now=now))

    side_by_side(wake_one, list(due))


def ring(runtime: Runtime, lanes: Iterable[Lane]) -> None:
    now = runtime.clock.now()
    messages: dict[str, list[Message]] = {}
    for lane in lanes:
        catalog, work, _ = rules.lane_parts(lane.name)
        delay = max(0, -((now - lane.ready_at) // SECOND))
        messages.setdefault(work, []).append(Message(catalog, lane.name, delay))
    for work, batch in messages.items():
        runtime.queue(work.upper()).send(batch)


def ring_overdue(runtime: Runtime) -> int:
    """Its cost follows the number of lanes that are due, however much work waits in them."""
    lanes, now = lanes_of(runtime), runtime.clock.now()
    overdue = list(islice(lanes.due(rules.SCHEDULE), MAX_RINGS_A_TICK))
    ring(runtime, overdue)
    # Not if a worker has taken it meanwhile.
    side_by_side(
        lambda was: lanes.change(was, lambda lane: replace(lane, rung_at=now) if lane == was else lane), overdue
    )
    return len(overdue)


def end_leases(runtime: Runtime) -> None:
    """Only for when no worker can be alive, as when the local stack starts."""
    lanes, now = lanes_of(runtime), runtime.clock.now()
    for lane in lanes.scan():
        if lane.lease:
            lanes.change(lane, lambda current: rules.released(current, now, current.paused_until, now))
