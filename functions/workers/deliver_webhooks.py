"""Takes a turn at the webhook lane that the message names."""

from catalog_core.runtime import Runtime
from catalog_core.webhooks.deliver import deliver_lane
from catalog_core.workers import Received, queue_worker


@queue_worker
def handler(message: Received, runtime: Runtime) -> None:
    deliver_lane(runtime, message.body)
