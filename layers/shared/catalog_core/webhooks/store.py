"""Webhooks and deliveries share a table."""

from collections.abc import Iterable

from catalog_core.aws.runtime import Runtime
from catalog_core.storage.record_store import RecordStore
from catalog_core.webhooks.rules import Delivery, RetryAll, Webhook


def webhooks_of(runtime: Runtime) -> RecordStore[Webhook]:
    return RecordStore(runtime.table("WEBHOOKS"), Webhook)


def deliveries_of(runtime: Runtime) -> RecordStore[Delivery]:
    return RecordStore(runtime.table("WEBHOOKS"), Delivery)


def retries_of(runtime: Runtime) -> RecordStore[RetryAll]:
    return RecordStore(runtime.table("WEBHOOKS"), RetryAll)


def add_deliveries(runtime: Runtime, wanted: Iterable[Delivery]) -> None:
    """Leaves alone those that exist, so that a replayed change is not sent again."""
    deliveries = deliveries_of(runtime)
    new = {delivery.key: delivery for delivery in wanted}
    for existing in deliveries.get_many(list(new)):
        del new[existing.key]
    deliveries.put_many(list(new.values()))
