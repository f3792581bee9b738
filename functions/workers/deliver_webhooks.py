"""Takes a turn at the webhook lane that the message names."""

from catalog_core.aws.runtime import Runtime
from catalog_core.background.worker import Received, queue_worker
from catalog_core.lanes.rules import lane_parts
from catalog_core.webhooks.deliver import deliver_lane
from catalog_core.webhooks.retry_all import retry_lane


@queue_worker
def handler(message: Received, runtime: Runtime) -> None:
    if lane_parts(message.body).work == "retry":
        retry_lane(runtime, message.body)
    else:
        deliver_lane(runtime, message.body)
