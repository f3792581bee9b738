"""Media sources: the URLs that items carry, and how far their files have come."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

from catalog_sync.client.transport import Transport, segment

if TYPE_CHECKING:
    from catalog_core.media.service import Medium


class Media:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def get(self, source_id: str) -> Medium:
        return cast("Medium", self._transport.call("GET", f"/media/{segment(source_id)}"))

    def refresh(self, source_id: str) -> Medium:
        """Asks for a check now. It has happened once `checkedAt` has moved."""
        return cast("Medium", self._transport.call("POST", f"/media/{segment(source_id)}/refresh"))

    def list(self, *, status: str | None = None) -> Iterator[Medium]:
        return self._transport.pages("/media", "media", {"status": status})
