"""Turns a function into the Lambda handler of a worker."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from catalog_core.aws.runtime import LambdaContext, Runtime, lambda_runtime
from catalog_core.aws.telemetry import logger


class Received(NamedTuple):
    body: str
    times_received: int


@dataclass(frozen=True)
class Worker:
    handle: Callable[[dict[str, Any], Runtime], None]

    def __call__(self, event: dict[str, Any], context: LambdaContext) -> None:
        self.handle(event, lambda_runtime(context))


def queue_worker(function: Callable[[Received, Runtime], None]) -> Worker:
    """Its queue gives it one message at a time, so a failure repeats only that message."""

    def handle(event: dict[str, Any], runtime: Runtime) -> None:
        for message in event["Records"]:
            logger.info("message", body=message["body"], message_id=message["messageId"])
            function(Received(message["body"], int(message["attributes"]["ApproximateReceiveCount"])), runtime)

    return Worker(handle)
