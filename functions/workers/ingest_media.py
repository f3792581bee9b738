"""Takes a turn at the media lane that the message names."""

from catalog_core.media.ingest import ingest_lane
from catalog_core.runtime import Runtime
from catalog_core.workers import Received, queue_worker


@queue_worker
def handler(message: Received, runtime: Runtime) -> None:
    ingest_lane(runtime, message.body)
