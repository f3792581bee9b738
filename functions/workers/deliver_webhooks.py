"""Takes a turn at the webhook lane that the message names."""

from catalog_core.aws.runtime import Runtime
from catalog_core.background.worker import Received, queue_worker
from catalog_core.webhooks.deliver import deliver_lane


@queue_worker
def handler(message: Received, runtime: Runtime) -> None:
    deliver_lane(runtime, message.body)
