"""Runs one task of an import. Splits have a function and a queue of their own, for their longer timeout."""

import msgspec

from catalog_core.aws.runtime import Runtime
from catalog_core.background.worker import Received, queue_worker
from catalog_core.imports.job import Task
from catalog_core.imports.worker import run_task


@queue_worker
def handler(message: Received, runtime: Runtime) -> None:
    run_task(runtime, msgspec.json.decode(message.body, type=Task), message.times_received)
