"""The local stack's emulator, journal included, with a meter on its AWS calls, which /_meter reads and sets."""

import asyncio
import json
from collections import Counter
from typing import Any

from benchmarks.billing import units
from catalog_sync.local import emulator
from catalog_sync.local.services import Services


class Meter:
    def __init__(self, app: Any, services: Services) -> None:
        self._journal = services.journal
        self._app = app
        self._settings = {"latency": 0.0, "billing": False}
        self._counts: Counter[str] = Counter()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope.get("path") == "/_meter":
            self._settings |= json.loads(dict(scope["headers"])[b"settings"])
            await send({"type": "http.response.start", "status": 200, "headers": []})
            reading = {"drained": not self._journal.has_batches(), "counts": self._counts}
            return await send({"type": "http.response.body", "body": json.dumps(reading).encode()})
        headers = dict(scope.get("headers", ()))
        if not headers.get(b"authorization", b"").startswith(b"AWS4"):
            return await self._app(scope, receive, send)
        self._counts["AWS calls"] += 1
        if self._settings["latency"]:
            await asyncio.sleep(self._settings["latency"])
        service, _, operation = headers.get(b"x-amz-target", b"").decode().partition(".")
        if not (self._settings["billing"] and service.startswith("DynamoDB")):
            return await self._app(scope, receive, send)
        request, answer = bytearray(), bytearray()

        async def read() -> Any:
            message = await receive()
            request.extend(message.get("body", b""))
            return message

        async def write(message: Any) -> None:
            answer.extend(message.get("body", b""))
            await send(message)

        await self._app(scope, read, write)
        self._counts.update(units(operation, json.loads(request), json.loads(answer)))
        return None


if __name__ == "__main__":
    emulator.main(Meter)
