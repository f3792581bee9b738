"""Reads and refreshes sources for the API."""

import re
from typing import NotRequired

from pydantic import with_config
from typing_extensions import TypedDict

from catalog_core.aws.dynamo import Row
from catalog_core.aws.runtime import Runtime
from catalog_core.aws.threads import side_by_side
from catalog_core.base.errors import NotFound
from catalog_core.base.times import format_optional
from catalog_core.base.validation import CLOSED
from catalog_core.media import rules
from catalog_core.media.rules import Source, Status
from catalog_core.media.store import count_references, sources_of
from catalog_core.storage.paging import PageQuery, read_page


@with_config(CLOSED)
class MediaQuery(PageQuery, total=False):
    status: Status


class MediumState(TypedDict):
    sourceId: str
    status: Status
    assetId: NotRequired[str]
    assetUrl: NotRequired[str]
    contentType: NotRequired[str]
    sizeBytes: NotRequired[int]


class Medium(MediumState):
    url: str
    etag: str | None
    checkedAt: str | None
    error: str | None
    referenceCount: int


class MediaList(TypedDict):
    media: list[Medium]
    nextCursor: str | None


def get_medium(runtime: Runtime, catalog: str, source_id: str) -> Medium:
    return _view(runtime, _find(runtime, catalog, source_id))


def refresh_medium(runtime: Runtime, catalog: str, source_id: str) -> Medium:
    source, now = _find(runtime, catalog, source_id), runtime.clock.now()
    return _view(runtime, sources_of(runtime).change(source, lambda current: rules.refreshed(current, now)) or source)


def list_media(runtime: Runtime, catalog: str, query: MediaQuery) -> MediaList:
    sources = sources_of(runtime)

    def keep(row: Row) -> Source | None:
        source = sources.read(row)
        return source if source and query.get("status", source.status) == source.status else None

    partitions = [rules.source_partition(catalog, digit) for digit in "0123456789abcdef"]
    # A link signed by a role has over 1 KB of token.
    page = read_page(sources.table, partitions, query, keep, size=lambda source: len(source.url) + 2000)
    return {"media": side_by_side(lambda source: _view(runtime, source), page.entries), "nextCursor": page.cursor}


def _find(runtime: Runtime, catalog: str, source_id: str) -> Source:
    if re.fullmatch("[0-9a-f]{64}", source_id) and (
        found := sources_of(runtime).get(rules.source_key(catalog, source_id))
    ):
        return found
    raise NotFound("There is no media source with that sourceId in this catalog.")


def _state(runtime: Runtime, source: Source) -> MediumState:
    state: MediumState = {"sourceId": source.id, "status": source.status}
    if source.asset:
        state["assetId"], state["contentType"], state["sizeBytes"] = source.asset
        state["assetUrl"] = runtime.bucket("ASSETS").link(
            "get_object", rules.asset_key(source.catalog, source.asset.id)
        )
    return state


def _view(runtime: Runtime, source: Source) -> Medium:
    return {
        **_state(runtime, source),
        "url": source.url,
        "etag": source.etag,
        "checkedAt": format_optional(source.checked_at),
        "error": source.error,
        "referenceCount": count_references(runtime, source),
    }
