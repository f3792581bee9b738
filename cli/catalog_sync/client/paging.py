"""Lists, as iterators that fetch their pages."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from functools import partial
from threading import Thread
from typing import Any, TypedDict

import msgspec

from catalog_sync.client.transport import Transport

PAGE_SIZE = 500

Page = Mapping[str, Any]
# Gives the page at a cursor.
Fetch = Callable[[str | None], Page]


class _JsonItems(TypedDict):
    items: list[msgspec.Raw]
    nextCursor: str | None


class _JsonEnvelope(TypedDict):
    data: _JsonItems


_skim = msgspec.json.Decoder(_JsonEnvelope).decode


def entries(
    transport: Transport, path: str, name: str, query: Mapping[str, object] = {}, *, read_ahead: bool = False
) -> Iterator[Any]:
    """The entries under `name` of each page."""
    for page in pages(lambda cursor: transport.call("GET", path, query=at(cursor, query)), read_ahead):
        yield from page[name]


def json_entries(transport: Transport, path: str, query: Mapping[str, object]) -> Iterator[bytes]:
    """The items of each page, cut out of the answer and not decoded."""
    for page in pages(lambda cursor: transport.call("GET", path, query=at(cursor, query), decode=_skim), True):
        yield from map(bytes, page["items"])


def at(cursor: str | None, query: Mapping[str, object] = {}) -> dict[str, object]:
    """The query for the page at a cursor."""
    return {"limit": PAGE_SIZE, **query, "cursor": cursor}


def pages(fetch: Fetch, read_ahead: bool = False) -> Iterator[Page]:
    """With `read_ahead`, the next page is fetched while the caller handles this one."""
    page = fetch(None)
    while (cursor := page["nextCursor"]) is not None:
        next_page = _in_background(fetch, cursor).result if read_ahead else partial(fetch, cursor)
        yield page
        page = next_page()
    yield page


def _in_background(fetch: Fetch, cursor: str) -> Future[Page]:
    """Not in a pool, whose threads would keep a program from ending after Ctrl-C."""
    future: Future[Page] = Future()

    def run() -> None:
        try:
            future.set_result(fetch(cursor))
        except Exception as error:
            future.set_exception(error)

    Thread(target=run, daemon=True).start()
    return future
