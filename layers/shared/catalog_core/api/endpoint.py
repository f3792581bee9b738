"""Turns a function of a request into a Lambda handler: key, tier, scopes, query, envelope and log line."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pydantic import with_config
from typing_extensions import TypedDict

from catalog_core.api.envelope import Reply, failure, success
from catalog_core.api.request import Request, api_key_of, path_parameters_of, query_of
from catalog_core.aws.runtime import Runtime, lambda_runtime
from catalog_core.aws.telemetry import logger
from catalog_core.base.errors import CatalogError, Forbidden, TooManyRequests
from catalog_core.base.jsonio import dumps
from catalog_core.base.times import SECOND
from catalog_core.base.validation import CLOSED, validate
from catalog_core.keys.rules import ApiKey, Scope
from catalog_core.keys.service import authenticate, count_request


@with_config(CLOSED)
class NoQuery(TypedDict):
    pass


@dataclass(frozen=True)
class Route:
    """Also the source of the OpenAPI file, with the function's docstring and return type."""

    method: str
    path: str
    scopes: tuple[Scope, ...]
    status: int = 200
    query: type = NoQuery
    body: type | None = None
    # For where the function's return type is only a dict.
    answer: type | None = None
    # Any one of `scopes` is enough.
    any_scope: bool = False
    takes_idempotency_key: bool = False

    def __call__(self, function: Callable[[Request], object]) -> "Endpoint":
        return Endpoint(self, function)


@dataclass(frozen=True)
class Endpoint:
    route: Route
    function: Callable[[Request], object]

    def __call__(self, event: dict[str, Any], context: object) -> dict[str, Any]:
        return self.handle(event, lambda_runtime())

    def handle(self, event: dict[str, Any], runtime: Runtime) -> dict[str, Any]:
        started = time.perf_counter()
        log = {"request_id": request_id_of(event), "route": f"{self.route.method} {self.route.path}"}
        headers: dict[str, str] = {}
        try:
            key = authenticate(runtime, api_key_of(event))
            log["catalog"] = key.catalog
            _apply_tier(runtime, key, headers)
            self._check_scopes(key)
            query: object = validate(self.route.query, query_of(event))
            request = Request(runtime, key.catalog, path_parameters_of(event, self.route.path), query, event)
            reply = success(self.route.status, self.function(request))
        except CatalogError as error:
            reply = failure(error)
        except Exception as error:
            logger.exception("request failed", extra=log)
            reply = failure(error)
        logger.info("request", extra=log, status=reply.status, ms=round(1000 * (time.perf_counter() - started), 1))
        return gateway_response(event, reply._replace(headers=reply.headers | headers))

    def _check_scopes(self, key: ApiKey) -> None:
        lacking = [scope for scope in self.route.scopes if scope not in key.scopes]
        if lacking and not (self.route.any_scope and len(lacking) < len(self.route.scopes)):
            raise Forbidden(
                f"This needs a key with the scope {(' or ' if self.route.any_scope else ' and ').join(lacking)}."
            )


def _apply_tier(runtime: Runtime, key: ApiKey, headers: dict[str, str]) -> None:
    if usage := count_request(runtime, key):
        headers["X-RateLimit-Limit"] = str(usage.limit)
        headers["X-RateLimit-Remaining"] = str(max(0, usage.limit - usage.used))
        headers["X-RateLimit-Reset"] = str(usage.resets_at // SECOND)
        if usage.used > usage.limit:
            wait = max(1, -((runtime.clock.now() - usage.resets_at) // SECOND))
            raise TooManyRequests(f"The {key.tier} tier allows {usage.limit:,} requests a minute.", wait)


def request_id_of(event: dict[str, Any]) -> str:
    return str(event["requestContext"]["requestId"])


def gateway_response(event: dict[str, Any], reply: Reply) -> dict[str, Any]:
    headers = {
        "Content-Type": "application/json",
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
        "X-Request-Id": request_id_of(event),
    }
    return {"statusCode": reply.status, "headers": headers | reply.headers, "body": dumps(reply.body).decode()}
