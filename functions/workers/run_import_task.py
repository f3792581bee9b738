"""Runs one task of an import. Splits have a function and a queue of their own, for their longer timeout."""

from catalog_core.aws.runtime import Runtime
from catalog_core.background.worker import Received, queue_worker
from catalog_core.imports.job import task_of
from catalog_core.imports.worker import run_task


@queue_worker
def handler(message: Received, runtime: Runtime) -> None:
    run_task(runtime, task_of(message.body), message.times_received)
