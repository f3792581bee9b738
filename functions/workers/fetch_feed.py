"""Takes a turn at the feed lane that the message names."""

from catalog_core.aws.runtime import Runtime
from catalog_core.background.worker import Received, queue_worker
from catalog_core.feeds.worker import fetch_lane


@queue_worker
def handler(message: Received, runtime: Runtime) -> None:
    fetch_lane(runtime, message.body)
