"""The console's Lambda handler: finds the page, checks who is asking, and turns an error into a page."""

import time
from dataclasses import replace
from typing import Any

from catalog_core.api.endpoint import apply_tier, request_id_of
from catalog_core.aws.runtime import LambdaContext, Runtime, lambda_runtime
from catalog_core.aws.telemetry import log_request, logger
from catalog_core.base.errors import CatalogError, NotFound, Unauthorized
from catalog_core.console import guards, sessions
from catalog_core.console.answers import Answer, Page, Redirect
from catalog_core.console.pages import editing, feeds, images, imports, items, overview, signing_in, uploads, webhooks
from catalog_core.console.responses import response_to
from catalog_core.console.routing import Route
from catalog_core.console.views import CONSOLE_PATH
from catalog_core.console.visit import Call, Visit, form_of, with_query

_PARTS = (signing_in, overview, items, editing, uploads, imports, feeds, images, webhooks)
ROUTES = [route for part in _PARTS for route in part.router.routes]


class ConsoleEndpoint:
    def __call__(self, event: dict[str, Any], context: LambdaContext) -> dict[str, Any]:
        return self.handle(event, lambda_runtime(context))

    def handle(self, event: dict[str, Any], runtime: Runtime) -> dict[str, Any]:
        started = time.perf_counter()
        # Never the query, which may have a link's token.
        log = {"request_id": request_id_of(event), "route": f"{event['httpMethod']} {CONSOLE_PATH}"}
        call = Call.of(event, runtime)
        try:
            route, arguments = _route_of(call)
            log["route"] += route.path
            if call.method == "POST":
                guards.check_origin(call)
                call = replace(call, form=form_of(event))
            if not route.is_public:
                call = _signed_in(call)
                log["catalog"] = call.catalog
                _check_allowed(call, route)
            response = response_to(call, route.function(call, **arguments))
        except Exception as error:
            if not isinstance(error, CatalogError):
                logger.exception("request failed", extra=log)
            response = response_to(call, _refusal(call, error, log["request_id"]))
        log_request(log, response["statusCode"], started)
        response["headers"]["X-Request-Id"] = log["request_id"]
        return response


def _route_of(call: Call) -> tuple[Route, dict[str, str]]:
    for route in ROUTES:
        if route.method == call.method and (arguments := route.arguments(call.path)) is not None:
            return route, arguments
    raise NotFound("The console has no page at this address.")


def _signed_in(call: Call) -> Visit:
    return Visit(**vars(call), session=sessions.session_of(call.runtime, guards.session_token(call)))


def _check_allowed(visit: Visit, route: Route) -> None:
    if visit.method == "POST":
        guards.check_form_token(visit)
    apply_tier(visit.runtime, visit.key, {})
    visit.key.require(*route.scopes, any_of=route.any_scope)


def _refusal(call: Call, error: Exception, request_id: str) -> Answer:
    if isinstance(error, Unauthorized):
        wanted = with_query(call.path, call.query) if call.method == "GET" else None
        return Redirect(with_query("/sign-in", {"next": wanted}))
    return Page("error.html", {"request_id": request_id}, error=error)
