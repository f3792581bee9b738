"""How the boto3 clients are set up, and which of their failures are worth another try."""

import random
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

import msgspec
from botocore.awsrequest import AWSRequest, AWSResponse
from botocore.config import Config
from botocore.exceptions import ClientError, ConnectionError, HTTPClientError, IncompleteReadError

from catalog_core.aws.patience import CONNECT_SECONDS, Patience
from catalog_core.base.errors import Unavailable
from catalog_core.base.times import Clock

if TYPE_CHECKING:
    from botocore.client import BaseClient

# AWS did nothing, and asks for the same call later.
_NOT_NOW = {
    "ConditionalRequestConflict",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "RequestThrottled",
    "RequestTimeout",
    "SlowDown",
    "ThrottlingException",
    "TransactionInProgressException",
}
_NO_ANSWER = (ConnectionError, HTTPClientError, IncompleteReadError)
# For a call that fails with a server's error or gets no answer.
MAX_ATTEMPTS = 6


class Session(Protocol):
    """What is needed of a boto3 session."""

    def client(self, service: Any, /, *, config: Config) -> Any: ...


def make_client(session: Session, service: str, patience: Patience | None = None) -> Any:
    config = Config(
        connect_timeout=CONNECT_SECONDS,
        max_pool_connections=80,
        parameter_validation=False,
        # botocore's own retries know nothing of the function's time, so `_retry` decides.
        retries={"mode": "standard", "total_max_attempts": 1},
        # botocore would build its own twice for each call, for a fifth of the call's CPU.
        user_agent="catalog-sync",
    )
    if service == "s3":
        # By default a presigned URL names S3's global host, which fails for a new bucket and in the newer regions.
        config = config.merge(Config(signature_version="s3v4", s3={"addressing_style": "virtual"}))
    client: BaseClient = session.client(service, config=config)
    patience = patience or Patience(Clock())
    client.meta.events.register(f"request-created.{service}", partial(_set_timeout, patience))
    client.meta.events.register(f"needs-retry.{service}", partial(_retry, patience))
    if service == "dynamodb":
        # Rows go to and from the wire as they are. botocore's walk over every attribute would take most of our CPU.
        client.meta.events.register("provide-client-params.dynamodb", _set_aside)
        client.meta.events.register("before-call.dynamodb", _encode)
        client.meta.events.register("before-parse.dynamodb", _decode)
    return client


def _set_timeout(patience: Patience, request: AWSRequest, **_: object) -> None:
    request.context["read_timeout"] = patience.timeout()


def _retry(
    patience: Patience,
    attempts: int,
    response: tuple[AWSResponse, dict[str, Any]] | None,
    caught_exception: Exception | None,
    **_: Any,
) -> Any:
    """To botocore, 0 means that the call is sent again at once, and None that it is not."""
    answer = response[1] if response else {}
    broke = isinstance(caught_exception, _NO_ANSWER) or _is_server_error(answer)
    worth_it = _code_in(answer) in _NOT_NOW or (broke and attempts < MAX_ATTEMPTS)
    return 0 if worth_it and patience.pause(attempts) else None


def _set_aside(params: dict[str, Any], context: dict[str, Any], **_: object) -> Any:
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


def _code_in(answer: Mapping[str, Any]) -> str:
    return str(answer.get("Error", {}).get("Code"))


def _is_server_error(answer: Mapping[str, Any]) -> bool:
    return int(answer.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)) >= 500


def code_of(error: ClientError) -> str:
    return _code_in(error.response)


def entry_error(operation: str, entry: Mapping[str, Any]) -> ClientError:
    """For one entry of a batch, which AWS refuses inside an answer of 200."""
    return ClientError({"Error": {"Code": entry["Code"], "Message": entry.get("Message", "")}}, operation)


@contextmanager
def busy_as_unavailable() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        if code_of(error) in _NOT_NOW or _is_server_error(error.response):
            raise Unavailable from error
        raise
    except _NO_ANSWER as error:
        raise Unavailable from error


def back_off(clock: Clock, failures: int) -> None:
    """After a race that was lost to another writer."""
    clock.sleep(random.uniform(0, min(0.5, 0.01 * 2**failures)))


def tries(clock: Clock, limit: int = 10) -> Iterator[int]:
    """For a loop that returns once it succeeds. Waits between its turns, and raises Unavailable after the last."""
    for failures in range(limit):
        if failures:
            back_off(clock, failures)
        yield failures
    raise Unavailable
