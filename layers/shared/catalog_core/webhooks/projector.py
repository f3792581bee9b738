"""What follows for webhooks: a delivery or retry that falls due, or a webhook that is resumed, wakes its lane."""

from catalog_core.aws.runtime import Runtime
from catalog_core.lanes.projector import wake_for
from catalog_core.lanes.service import wake
from catalog_core.stream.batch import Batch
from catalog_core.webhooks.rules import Delivery, RetryAll, Webhook


def project(runtime: Runtime, batch: Batch) -> None:
    wake_for(runtime, batch.records(Delivery))
    wake_for(runtime, batch.records(RetryAll))
    resumed = [new for old, new in batch.records(Webhook) if old and old.status != "active" and new.status == "active"]
    wake(runtime, {webhook.lane: runtime.clock.now() for webhook in resumed})
