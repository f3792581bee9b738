"""The way into the console."""

from typing import cast

from catalog_sync.client.models import ConsoleLink
from catalog_sync.client.transport import Transport


class Console:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def link(self) -> ConsoleLink:
        """Its `url` signs a browser in with this client's key. It works once."""
        return cast(ConsoleLink, self._transport.call("POST", "/console-links"))
