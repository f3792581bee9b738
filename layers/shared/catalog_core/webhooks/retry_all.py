"""The worker that makes all of a webhook's exhausted deliveries pending again, a page at a time."""

from functools import partial

from catalog_core.aws.runtime import Runtime
from catalog_core.aws.threads import side_by_side
from catalog_core.lanes.turn import turn_at
from catalog_core.webhooks import rules
from catalog_core.webhooks.deliver import LEASE, TURN
from catalog_core.webhooks.rules import Delivery, RetryAll
from catalog_core.webhooks.store import deliveries_of, retries_of

PAGE = 500


def retry_lane(runtime: Runtime, lane: str) -> None:
    with turn_at(runtime, lane, retries_of(runtime), TURN, LEASE) as turn:
        if turn:
            turn.run(partial(_retry_page, runtime), threads=1)


def _retry_page(runtime: Runtime, retry: RetryAll) -> None:
    deliveries, retries, now = deliveries_of(runtime), retries_of(runtime), runtime.clock.now()
    partition = rules.deliveries_partition(retry.catalog, retry.webhook_id)
    rows, next_after = deliveries.table.query(partition, after=retry.after, limit=PAGE)

    def make_pending(delivery: Delivery) -> None:
        deliveries.change(delivery, lambda d: rules.retried(d, now) if d.status == "exhausted" else d)

    side_by_side(make_pending, [d for d in map(deliveries.read, rows) if d and d.status == "exhausted"])
    # Neither write applies if it was asked for again meanwhile, which starts it afresh.
    if next_after is None:
        retries.delete(retry)
    else:
        retries.change(retry, lambda r: rules.moved_on(r, next_after, runtime.clock.now()) if r == retry else r)
