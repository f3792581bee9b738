"""The change feed: all that happens to the catalog's items, in order."""

from collections.abc import Iterator
from typing import cast

from catalog_sync.client.models import FeedPage
from catalog_sync.client.paging import at
from catalog_sync.client.transport import Transport

_SECONDS_BETWEEN_LOOKS = 2


class Changes:
    """A cursor of None is the oldest change kept. One whose changes have expired raises an ApiError, `gone`."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def latest(self) -> str:
        """A cursor for now."""
        return self.page("latest")["nextCursor"]

    def page(self, cursor: str | None = None) -> FeedPage:
        return cast(FeedPage, self._transport.call("GET", "/changes", query=at(cursor)))

    def pages(self, cursor: str | None = None, *, follow: bool = False) -> Iterator[FeedPage]:
        """Up to now, or with `follow` for ever. To resume, keep the `nextCursor` of each page that is dealt with."""
        while True:
            page = self.page(cursor)
            yield page
            cursor = page["nextCursor"]
            if not page["hasMore"]:
                if not follow:
                    return
                self._transport.retries.sleep(_SECONDS_BETWEEN_LOOKS)
