"""Any number of items as bulk upserts.

The requests go one after another. Only the server knows which SKUs an item gives up, so no two requests are sure to
be independent, and side by side their outcome would depend on timing.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from msgspec import Raw

from catalog_sync.client.coverage import Fields, covered_by
from catalog_sync.client.errors import ApiError, Unsendable
from catalog_sync.client.exact_json import encode
from catalog_sync.client.models import BulkResult, BulkSummary, UpsertAnswer
from catalog_sync.client.transport import Transport, given

MAX_ITEMS = 500
# Of the items. It leaves room for the options in a body of 4 MB.
MAX_BYTES = 3_900_000
# What a single write answers for each errorType.
_REFUSALS = {"conflict": (409, "conflict"), "not_found": (404, "not_found"), "database": (503, "unavailable")}


@dataclass
class _Request:
    fields: Fields
    # An entry is its JSON or, where it cannot be sent, its result already.
    entries: list[bytes | BulkResult] = field(default_factory=list)
    size: int = 0

    def has_room_for(self, line: bytes) -> bool:
        return len(self.entries) < MAX_ITEMS and self.size + len(line) < MAX_BYTES


def upsert(
    transport: Transport, items: Iterable[object], fields: Fields, owner: str | None, release: bool
) -> Iterator[BulkResult]:
    for request in _requests(items, fields):
        options = given({"fields": request.fields, "owner": owner, "release": release or None})
        yield from _answered(transport, request.entries, options)


def summary(results: Iterable[BulkResult]) -> BulkSummary:
    counts = Counter(result["status"] for result in results)
    return {
        "created": counts["created"],
        "updated": counts["updated"],
        "unchanged": counts["unchanged"],
        "stale": counts["stale"],
        "failed": counts["error"],
    }


def as_single_answer(result: BulkResult) -> UpsertAnswer:
    """What a single upsert would have answered or raised. A bulk result has no `version`."""
    if result["status"] == "error":
        status, code = _REFUSALS.get(result["errorType"], (400, "validation_error"))
        raise ApiError(result["error"], status, code, result.get("details", ()))
    answer: UpsertAnswer = {
        "outcome": result["status"],
        "voopId": result["voopId"],
        "externalSystem": str(result["externalSystem"]),
        "externalId": str(result["externalId"]),
        "contentHash": result["contentHash"],
        "version": None,
    }
    if "kept" in result:
        answer["kept"] = result["kept"]
    return answer


def _requests(items: Iterable[object], asked: Fields) -> Iterator[_Request]:
    """A request has one list of fields, so an item that covers others starts the next."""
    request = _Request(asked)
    for item in items:
        entry: bytes | BulkResult
        try:
            fields = covered_by(item, asked)
            entry = line = _line(item)
        except Unsendable as error:
            entry, line, fields = _refused(item, str(error)), b"", request.fields
        if fields != request.fields or not request.has_room_for(line):
            yield request
            request = _Request(fields)
        request.entries.append(entry)
        request.size += len(line) + 1
    yield request


def _line(item: object) -> bytes:
    line = encode(item)
    if len(line) >= MAX_BYTES:
        raise Unsendable(f"an item must be at most 256 KB of JSON, and this one is {len(line):,} bytes")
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


def _answered(transport: Transport, entries: list[bytes | BulkResult], options: dict[str, object]) -> list[BulkResult]:
    """Entries that the store was too busy for are sent again before the next request, which keeps their order."""
    results = {at: entry for at, entry in enumerate(entries) if not isinstance(entry, bytes)}
    waiting = {at: entry for at, entry in enumerate(entries) if isinstance(entry, bytes)}
    for attempt in range(transport.retries.times + 1):
        if not waiting:
            break
        if attempt:
            transport.retries.pause(attempt - 1)
        body = options | {"items": [Raw(line) for line in waiting.values()]}
        answer = transport.call("POST", "/items/bulk-upsert", body)
        results.update(zip(waiting, answer["results"], strict=True))
        waiting = {at: entry for at, entry in waiting.items() if results[at].get("errorType") == "database"}
    return [results[at] for at in range(len(entries))]
