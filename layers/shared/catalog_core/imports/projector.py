"""What follows from a change of a job: its next tasks are queued, and its end is an event."""

import msgspec

from catalog_core.aws.queue import Message
from catalog_core.aws.runtime import Runtime
from catalog_core.imports.job import Job
from catalog_core.imports.rules import tasks_to_queue
from catalog_core.imports.views import counts_view
from catalog_core.stream.batch import Batch
from catalog_core.webhooks.publish import publish
from catalog_core.webhooks.rules import Event


def project(runtime: Runtime, batch: Batch) -> None:
    messages: dict[str, list[Message]] = {}
    for old, new in batch.records(Job):
        for task in tasks_to_queue(old, new):
            queue = "SPLIT" if task.phase == "split" else "IMPORT"
            messages.setdefault(queue, []).append(Message(task.catalog, msgspec.json.encode(task).decode()))
        if new.finished_at and not (old and old.finished_at) and not new.dry_run:
            kind = "import.completed" if new.status.startswith("completed") else "import.failed"
            data: dict[str, object] = {"jobId": new.id, "status": new.status, "counts": counts_view(new.counts)}
            publish(runtime, new.catalog, [Event(new.catalog, kind, new.id, new.finished_at, data, new.id)])
    for queue, of_queue in messages.items():
        runtime.queue(queue).send(of_queue)
