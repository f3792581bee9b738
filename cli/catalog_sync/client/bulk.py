"""Any number of items as bulk upserts.

The requests go one after another. Only the server knows which SKUs an item gives up, so no two requests are sure to
be independent, and side by side their outcome would depend on timing.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from catalog_sync.client.errors import Unsendable
from catalog_sync.client.transport import Transport, encode

if TYPE_CHECKING:
    from catalog_core.items.views import BulkResult, BulkSummary

MAX_ITEMS = 500
MAX_BYTES = 4_000_000
_BODY = b'{"items":[%b]}'
_ROOM = MAX_BYTES - len(_BODY)


def upsert(transport: Transport, items: Iterable[object]) -> Iterator[BulkResult]:
    # An item is its JSON or, where it cannot be sent, its result already.
    chunk: list[bytes | BulkResult] = []
    size = 0
    for item in items:
        entry = _entry(item)
        length = len(entry) + 1 if isinstance(entry, bytes) else 0
        if len(chunk) == MAX_ITEMS or size + length > _ROOM:
            yield from _answered(transport, chunk)
            chunk, size = [], 0
        chunk.append(entry)
        size += length
    yield from _answered(transport, chunk)


def summary(results: Iterable[BulkResult]) -> BulkSummary:
    counts = Counter(result["status"] for result in results)
    return {
        "created": counts["created"],
        "updated": counts["updated"],
        "unchanged": counts["unchanged"],
        "stale": counts["stale"],
        "failed": counts["error"],
    }


def _entry(item: object) -> bytes | BulkResult:
    try:
        line = encode(item)
    except Unsendable as error:
        return _refused(item, str(error))
    if len(line) >= _ROOM:
        return _refused(item, f"an item must be at most 256 KB of JSON, and this one is {len(line):,} bytes")
    return line


def _refused(item: object, message: str) -> BulkResult:
    fields = item if isinstance(item, Mapping) else {}
    system, external_id = (str(fields[name]) if name in fields else None for name in ("externalSystem", "externalId"))
    return {
        "externalSystem": system,
        "externalId": external_id,
        "status": "error",
        "error": message,
        "errorType": "validation",
    }


def _answered(transport: Transport, chunk: list[bytes | BulkResult]) -> list[BulkResult]:
    """Entries that the store was too busy for are sent again before the next chunk, which keeps their order."""
    results = {at: entry for at, entry in enumerate(chunk) if not isinstance(entry, bytes)}
    waiting = {at: entry for at, entry in enumerate(chunk) if isinstance(entry, bytes)}
    for attempt in range(transport.retries.times + 1):
        if not waiting:
            break
        if attempt:
            transport.retries.pause(attempt - 1)
        answer = transport.call("POST", "/items/bulk-upsert", _BODY % b",".join(waiting.values()))
        results.update(zip(waiting, answer["results"], strict=True))
        waiting = {at: entry for at, entry in waiting.items() if results[at].get("errorType") == "database"}
    return [results[at] for at in range(len(chunk))]
