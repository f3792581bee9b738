"""The one place that ties the code to a deployment: resource names, settings, AWS clients and the clock."""

import gc
import os
from collections.abc import Mapping
from functools import cache
from threading import Lock
from typing import Any, Protocol

import botocore.session
from botocore.config import Config

from catalog_core.aws.bucket import Bucket
from catalog_core.aws.clients import Session, make_client
from catalog_core.aws.dynamo import Table
from catalog_core.aws.patience import Patience
from catalog_core.aws.queue import Queue
from catalog_core.base.times import Clock

BUCKETS_WITH_VERSIONS = {"IMPORTS"}


class Runtime:
    def __init__(self, settings: Mapping[str, str], session: Session, clock: Clock) -> None:
        """`settings` are the environment variables that template.yaml gives every function."""
        self.settings = settings
        self.clock = clock
        self.patience = Patience(clock)
        self._session = session
        self._clients: dict[str, Any] = {}
        self._making = Lock()

    def client(self, service: str) -> Any:
        with self._making:
            if service not in self._clients:
                self._clients[service] = make_client(self._session, service, self.patience)
            return self._clients[service]

    def table(self, name: str) -> Table:
        return Table(self.client("dynamodb"), self.settings[f"{name}_TABLE"], self.clock, self.patience)

    def bucket(self, name: str) -> Bucket:
        return Bucket(self.client("s3"), self.settings[f"{name}_BUCKET"], self.patience, name in BUCKETS_WITH_VERSIONS)

    def queue(self, name: str) -> Queue:
        return Queue(self.client("sqs"), self.settings[f"{name}_QUEUE"], self.clock, self.patience)


class LambdaContext(Protocol):
    def get_remaining_time_in_millis(self) -> int: ...


def lambda_runtime(context: LambdaContext | None = None) -> Runtime:
    """The runtime of a Lambda's process. With the invocation's context, its calls end before the function must."""
    runtime = _process_runtime()
    if context:
        runtime.patience.limit_to(context.get_remaining_time_in_millis() / 1000)
    return runtime


class _LambdaSession:
    """boto3's own would also load its transfer manager, which nothing here uses, at every cold start."""

    def __init__(self) -> None:
        self._session = botocore.session.get_session()

    def client(self, service: Any, /, *, config: Config) -> Any:
        return self._session.create_client(service, config=config)


@cache
def _process_runtime() -> Runtime:
    gc.freeze()  # The collector need not walk the modules, which are loaded by now.
    return Runtime(os.environ, _LambdaSession(), Clock())
