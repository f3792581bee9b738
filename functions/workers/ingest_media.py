"""Takes a turn at the media lane that the message names."""

from catalog_core.aws.runtime import Runtime
from catalog_core.background.worker import Received, queue_worker
from catalog_core.media.ingest import ingest_lane


@queue_worker
def handler(message: Received, runtime: Runtime) -> None:
    ingest_lane(runtime, message.body)
