"""The links under a list. A cursor leads only forwards, so a page's address also has those of the pages before."""

from typing import NamedTuple

from catalog_core.console.visit import Call
from catalog_core.storage.paging import PageQuery

PAGE_SIZE = 25
PAGING = ("cursor", "before")
_PAGES_REMEMBERED = 5
_FIRST = "first"


class Pager(NamedTuple):
    first: str | None
    previous: str | None
    next: str | None


def page_query(call: Call, size: int = PAGE_SIZE) -> PageQuery:
    return {"limit": size, "cursor": call.query.get("cursor", "")}


def pager(call: Call, next_cursor: str | None) -> Pager:
    filters = {name: value for name, value in call.query.items() if name not in PAGING}
    current = call.query.get("cursor", _FIRST)
    before = call.query.get("before", "").split()

    def link(cursor: str, earlier: list[str]) -> str:
        place = {} if cursor == _FIRST else {"cursor": cursor, "before": " ".join(earlier[-_PAGES_REMEMBERED:])}
        return call.url(call.path, filters | place)

    return Pager(
        first=link(_FIRST, []) if current != _FIRST and before[-1:] != [_FIRST] else None,
        previous=link(before[-1], before[:-1]) if before else None,
        next=link(next_cursor, [*before, current]) if next_cursor else None,
    )
