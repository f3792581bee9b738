"""Media sources: the URLs that items carry, and how far their files have come."""

from __future__ import annotations

from collections.abc import Iterator
from typing import cast

from catalog_sync.client.models import ItemView, Medium
from catalog_sync.client.paging import entries
from catalog_sync.client.transport import Transport, segment


class Media:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def get(self, source_id: str) -> Medium:
        return cast(Medium, self._transport.call("GET", f"/media/{segment(source_id)}"))

    def refresh(self, source_id: str) -> Medium:
        """Asks for a check now. It has happened once `checkedAt` has moved."""
        return cast(Medium, self._transport.call("POST", f"/media/{segment(source_id)}/refresh"))

    def items(self, source_id: str) -> Iterator[ItemView]:
        """The items that use it."""
        return entries(self._transport, f"/media/{segment(source_id)}/items", "items")

    def list(self, *, status: str | None = None) -> Iterator[Medium]:
        return entries(self._transport, "/media", "media", {"status": status})
