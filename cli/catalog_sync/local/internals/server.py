"""Hypercorn, the server that comes with ministack."""

import socket
from collections.abc import Awaitable, Callable
from typing import Any

from hypercorn.asyncio import run, serve, tcp_server
from hypercorn.config import Config

_KEEP_ALIVE_SECONDS = 75


class _Connection(tcp_server.TCPServer):
    async def _read_data(self) -> None:
        await super()._read_data()
        # Or a connection that its client has closed would hold a file descriptor for the keep-alive time.
        await self.idle_task.stop()


async def serve_until(end: Callable[[], Awaitable[None]], app: Any, listener: socket.socket) -> None:
    """`end` is called once the server is listening."""
    run.TCPServer = _Connection  # type: ignore[attr-defined]
    config = Config()
    config.bind = [f"fd://{listener.detach()}"]
    config.keep_alive_timeout = _KEEP_ALIVE_SECONDS
    config.keep_alive_max_requests = 10**9
    await serve(app, config, shutdown_trigger=end)
