"""Lists: pages of rows from a run of partitions, and the cursors that join the pages."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Callable, Sequence
from typing import Annotated, Generic, NamedTuple, TypeVar
from zlib import crc32

import msgspec
from pydantic import Field, with_config
from typing_extensions import TypedDict

from catalog_core.aws.dynamo import Row, Table
from catalog_core.base.errors import InvalidInput
from catalog_core.base.validation import CLOSED

T = TypeVar("T")

DEFAULT_LIMIT = 100
# Lambda answers with at most 6 MB, after escaping the JSON once more.
MAX_PAGE_BYTES = 1_500_000
MAX_QUERIES = 40


@with_config(CLOSED)
class PageQuery(TypedDict, total=False):
    limit: Annotated[int, Field(ge=1, le=500, description=f"{DEFAULT_LIMIT} by default. A page may be shorter.")]
    cursor: Annotated[str, Field(description="The nextCursor of the page before.")]


class Page(NamedTuple, Generic[T]):
    entries: list[T]
    cursor: str | None


class _Position(NamedTuple):
    partition: Annotated[int, msgspec.Meta(ge=0)] = 0
    after: str | None = None
    rows_read: Annotated[int, msgspec.Meta(ge=0)] = 0


def read_page(
    table: Table,
    partitions: Sequence[str],
    query: PageQuery,
    keep: Callable[[Row], T | None],
    *,
    size: Callable[[T], int] = lambda entry: 0,
    prefix: str = "",
    descending: bool = False,
    max_rows: int | None = None,
) -> Page[T]:
    """`keep` gives a row's entry, or None to pass over it. The list ends after `max_rows` rows, kept or not."""
    scope = f"{partitions[0]} {prefix}"
    limit = query.get("limit", DEFAULT_LIMIT)
    at = _decode(query["cursor"], scope, prefix) if query.get("cursor") else _Position()
    entries: list[T] = []
    weight = passed_over = 0
    for _ in range(MAX_QUERIES):
        if at.partition >= len(partitions):
            return Page(entries, None)
        # One more than fits, to learn whether the list goes on; and more still where few rows are kept.
        wanted = limit - len(entries) + 1 + 4 * passed_over
        rows, more = table.query(
            partitions[at.partition], prefix=prefix, after=at.after, limit=wanted, descending=descending
        )
        for row in rows:
            if at.rows_read == max_rows:
                return Page(entries, None)
            if (entry := keep(row)) is None:
                passed_over += 1
            elif len(entries) == limit or weight > MAX_PAGE_BYTES:
                return Page(entries, _encode(at, scope))
            else:
                entries.append(entry)
                weight += size(entry)
            at = _Position(at.partition, row["sk"]["S"], at.rows_read + 1)
        if not more:
            at = _Position(at.partition + 1, None, at.rows_read)
    return Page(entries, _encode(at, scope) if at.partition < len(partitions) else None)


def _check(position: bytes, scope: str) -> bytes:
    # No secret is needed: a cursor names a place in the caller's own partitions, never a partition.
    return crc32(scope.encode() + position).to_bytes(4)


def _encode(at: _Position, scope: str) -> str:
    position = msgspec.json.encode(at)
    return urlsafe_b64encode(_check(position, scope) + position).decode().rstrip("=")


def _decode(cursor: str, scope: str, prefix: str) -> _Position:
    try:
        raw = urlsafe_b64decode(cursor + "==")
        at = msgspec.json.decode(raw[4:], type=_Position)
        possible = at.after is None or (at.after.startswith(prefix) and len(at.after.encode()) <= 1024)
        if possible and raw[:4] == _check(raw[4:], scope):
            return at
    except (ValueError, msgspec.DecodeError):
        pass
    raise InvalidInput.at("cursor", "must be the nextCursor of this same list, in this catalog")
