"""The streams are the outbox: all background work and every event starts from a committed row, here."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from catalog_core.aws.queue import Message
from catalog_core.aws.runtime import Runtime
from catalog_core.background.effects import CatalogEffects, Effects
from catalog_core.base.records import Record
from catalog_core.content import rows
from catalog_core.imports.job import Job, Task
from catalog_core.lanes.rules import Lane
from catalog_core.lanes.service import ring, wake
from catalog_core.media.offers import offer_links
from catalog_core.media.rules import Source
from catalog_core.media.store import set_references
from catalog_core.storage.record_store import from_row
from catalog_core.webhooks.rules import Delivery, Webhook, delivery_of, webhooks_partition
from catalog_core.webhooks.store import add_deliveries, webhooks_of

_MODELS: dict[str, type[Record]] = {model.kind: model for model in (Source, Lane, Job, Webhook, Delivery)}


def dispatch(runtime: Runtime, stream_records: Iterable[dict[str, Any]]) -> None:
    effects = Effects(runtime.clock.now())
    for stream_record in stream_records:
        old, new = stream_record["dynamodb"].get("OldImage"), stream_record["dynamodb"].get("NewImage")
        if not new:
            continue
        if "kind" not in new:
            effects.item_changed(rows.catalog_of(new), rows.from_row(old) if old else None, rows.from_row(new))
        elif model := _MODELS.get(new["kind"]["S"]):
            effects.record_changed(from_row(old, model) if old else None, from_row(new, model))
    carry_out(runtime, effects)


def carry_out(runtime: Runtime, effects: Effects) -> None:
    # References first: a source that has none is taken off the schedule.
    set_references(runtime, effects.references)
    for catalog, wanted in effects.catalogs.items():
        offer_links(runtime, catalog, wanted.new_links, wanted.resigned_links)
        _publish(runtime, catalog, wanted)
    wake(runtime, effects.wakes)
    ring(runtime, effects.rings.values())
    _queue_tasks(runtime, "SPLIT", [task for task in effects.tasks if task.phase == "split"])
    _queue_tasks(runtime, "IMPORT", [task for task in effects.tasks if task.phase != "split"])


def _publish(runtime: Runtime, catalog: str, wanted: CatalogEffects) -> None:
    if wanted.events and (webhooks := webhooks_of(runtime).partition(webhooks_partition(catalog))):
        events = [build() for build in wanted.events]
        add_deliveries(
            runtime, (delivery_of(event, hook) for event in events for hook in webhooks if hook.wants(event))
        )


def _queue_tasks(runtime: Runtime, queue: str, tasks: Sequence[Task]) -> None:
    if tasks:
        runtime.queue(queue).send([Message(task.catalog, msgspec.json.encode(task).decode()) for task in tasks])
