"""Stands in front of ministack, so that the API has a short, lasting URL and behaves as it does on AWS."""

import json
import re
import time
from collections.abc import Awaitable, Callable
from typing import Any
from uuid import uuid4

from ministack.services import apigateway_v1

from catalog_core.api.envelope import failure
from catalog_core.base import errors

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Message, Receive, Send], Awaitable[None]]

_READS = re.compile(rb"\.(Get|BatchGet|Query|Scan|Describe|List|Filter)")
_LOOPBACK = re.compile(rb"(127\.0\.0\.1|(.+\.)?localhost)(:\d+)?")
# Lambda takes 6 MB, and a body reaches it in base64.
_MAX_GATEWAY_BODY = 4_500_000


class Front:
    def __init__(self, ministack: App) -> None:
        self._ministack = ministack
        self.last_write: float | None = None
        self.stopping = False

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._ministack(scope, receive, send)
        headers = dict(scope["headers"])
        if scope["path"].startswith("/api/"):
            return await self._api(scope, int(headers.get(b"content-length", 0)), receive, send)
        # The emulator runs any code that it is given, and a web page can send requests to this port.
        if b"origin" in headers or not _LOOPBACK.fullmatch(headers.get(b"host", b"")):
            return await _refuse(send, errors.Forbidden("The local AWS endpoint does not serve web pages."))
        await self._ministack(scope, receive, send)
        if scope["method"] not in ("GET", "HEAD") and not _READS.search(headers.get(b"x-amz-target", b"")):
            self.last_write = time.monotonic()
        return None

    async def _api(self, scope: Message, length: int, receive: Receive, send: Send) -> None:
        api = next(iter(apigateway_v1._rest_apis.keys()), None)
        if api is None or self.stopping:
            return await _refuse(send, errors.Unavailable())
        if length > _MAX_GATEWAY_BODY:
            while (await receive()).get("more_body"):
                pass
            return await _refuse(send, errors.PayloadTooLarge("The body must be at most 4 MB."))
        from_gateway = False

        async def reword(message: Message) -> None:
            """ministack ignores the template's gateway responses."""
            nonlocal from_gateway
            if message["type"] == "http.response.start":
                from_gateway = not any(name.lower() == b"x-request-id" for name, _ in message["headers"])
                if from_gateway:
                    no_route = errors.NotFound("There is no such method and path.")
                    await _refuse(send, Exception() if message["status"] >= 500 else no_route)
            if not from_gateway:
                await send(message)

        # With its escapes, as API Gateway passes it on.
        path = f"/_aws/execute-api/{api}/live{scope['raw_path'].decode(errors='replace')}"
        # ministack picks a service by these before it looks at the path.
        headers = [(name, value) for name, value in scope["headers"] if not name.startswith((b"x-amz-", b"host"))]
        scope = scope | {"path": path, "raw_path": path.encode(), "headers": [*headers, (b"host", b"localhost")]}
        return await self._ministack(scope, receive, reword)


async def _refuse(send: Send, error: Exception) -> None:
    status, body, headers = failure(error)
    headers |= {"Content-Type": "application/json", "X-Request-Id": str(uuid4())}
    encoded = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": status, "headers": encoded})
    await send({"type": "http.response.body", "body": json.dumps(body).encode()})
