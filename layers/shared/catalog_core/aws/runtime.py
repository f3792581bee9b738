"""The one place that ties the code to a deployment: resource names, settings, AWS clients and the clock."""

import gc
import os
from collections.abc import Mapping
from functools import cache
from threading import Lock
from typing import Any

import boto3

from catalog_core.aws.bucket import Bucket
from catalog_core.aws.clients import make_client
from catalog_core.aws.dynamo import Table
from catalog_core.aws.queue import Queue
from catalog_core.base.times import Clock


class Runtime:
    def __init__(self, settings: Mapping[str, str], session: Any, clock: Clock) -> None:
        """`settings` are the environment variables that template.yaml gives every function."""
        self.settings = settings
        self.clock = clock
        self._session = session
        self._clients: dict[str, Any] = {}
        self._making = Lock()

    def client(self, service: str) -> Any:
        with self._making:
            if service not in self._clients:
                self._clients[service] = make_client(self._session, service)
            return self._clients[service]

    def table(self, name: str) -> Table:
        return Table(self.client("dynamodb"), self.settings[f"{name}_TABLE"], self.clock)

    def bucket(self, name: str) -> Bucket:
        return Bucket(self.client("s3"), self.settings[f"{name}_BUCKET"])

    def queue(self, name: str) -> Queue:
        return Queue(self.client("sqs"), self.settings[f"{name}_QUEUE"], self.clock)


@cache
def lambda_runtime() -> Runtime:
    """The runtime of a Lambda's process."""
    # By default the collector walks all that is being parsed again and again, for a fifth of the CPU.
    gc.set_threshold(100_000)
    return Runtime(os.environ, boto3.Session(), Clock())
