"""How the boto3 clients are set up, and which of their failures are worth another try."""

import os
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec
from botocore.config import Config
from botocore.exceptions import ClientError, ConnectionError, HTTPClientError

from catalog_core.base.errors import Unavailable
from catalog_core.base.times import Clock

T = TypeVar("T")

_BUSY = {"ProvisionedThroughputExceededException", "RequestLimitExceeded", "ThrottlingException", "RequestThrottled"}
_SETTINGS: dict[str, Any] = {
    "connect_timeout": 3,
    "max_pool_connections": 80,
    "parameter_validation": False,
    "retries": {"mode": "standard", "total_max_attempts": 4},
}
# By default a presigned URL names S3's global host, which fails for a new bucket and in the newer regions.
_S3_ADDRESSING = "path" if "AWS_ENDPOINT_URL" in os.environ else "virtual"
_BY_SERVICE: dict[str, dict[str, Any]] = {
    # All four attempts fit in an endpoint's 28 s.
    "dynamodb": {"read_timeout": 6},
    "s3": {"signature_version": "s3v4", "s3": {"addressing_style": _S3_ADDRESSING}},
}


def make_client(session: Any, service: str) -> Any:
    client = session.client(service, config=Config(**_SETTINGS, **_BY_SERVICE.get(service, {})))
    if service == "dynamodb":
        # Rows go to and from the wire as they are. botocore's walk over every attribute would take most of our CPU.
        client.meta.events.register("provide-client-params.dynamodb", _set_aside)
        client.meta.events.register("before-call.dynamodb", _encode)
        client.meta.events.register("before-parse.dynamodb", _decode)
    return client


def _set_aside(params: dict[str, Any], context: dict[str, Any], **_: object) -> dict[str, Any]:
    context["wire_params"] = params
    # botocore's endpoint rules read the keys of this one.
    return {"RequestItems": {}} if "RequestItems" in params else {}


def _encode(params: dict[str, Any], context: dict[str, Any], **_: object) -> None:
    added_by_botocore = msgspec.json.decode(params["body"])
    params["body"] = msgspec.json.encode(added_by_botocore | context["wire_params"])


def _decode(response_dict: dict[str, Any], customized_response_dict: dict[str, Any], **_: object) -> None:
    if response_dict["status_code"] == 200:
        customized_response_dict.update(msgspec.json.decode(response_dict["body"]))
        response_dict["body"] = b"{}"


def code_of(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code"))


@contextmanager
def busy_as_unavailable() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if code_of(error) in _BUSY or error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0) >= 500:
            raise Unavailable from error
        raise
    except (ConnectionError, HTTPClientError) as error:
        raise Unavailable from error


def back_off(clock: Clock, failures: int) -> None:
    clock.sleep(random.uniform(0, min(0.5, 0.01 * 2**failures)))


def tries(clock: Clock, limit: int = 10) -> Iterator[int]:
    """For a loop that returns once it succeeds. Waits between its turns, and raises Unavailable after the last."""
    for failures in range(limit):
        if failures:
            back_off(clock, failures)
        yield failures
    raise Unavailable


def send_all(clock: Clock, send: Callable[[Sequence[T]], Sequence[T]], entries: Sequence[T]) -> None:
    """`send` returns the entries that were not taken. They are sent again for as long as some get through."""
    while entries:
        for _ in tries(clock):
            left = send(entries)
            if len(left) < len(entries):
                break
        entries = left
