"""Builds or updates the search index of the catalog that the message names."""

from catalog_core.aws.runtime import Runtime
from catalog_core.background.worker import Received, queue_worker
from catalog_core.search.worker import save_index


@queue_worker
def handler(message: Received, runtime: Runtime) -> None:
    save_index(runtime, message.body)
