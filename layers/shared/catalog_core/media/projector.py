"""What follows for media: an item's links become references and sources, and a source's news become events."""

from collections.abc import Sequence

from catalog_core.aws.runtime import Runtime
from catalog_core.content.canonical import Document, links_of
from catalog_core.content.links import Link
from catalog_core.content.rows import sort_key
from catalog_core.content.stored import Stored
from catalog_core.lanes.projector import wake_for
from catalog_core.media.failing import mark_failing, review_dropped
from catalog_core.media.offers import offer_links
from catalog_core.media.rules import GIVEN_UP, Source
from catalog_core.media.store import Reference, put_or_delete
from catalog_core.stream.batch import Batch, ItemChange
from catalog_core.webhooks.publish import publish
from catalog_core.webhooks.rules import Event
from catalog_core.webhooks.views import MediaFailedData, MediaIngestedData


def project(runtime: Runtime, batch: Batch) -> None:
    for catalog, changes in batch.items_by_catalog.items():
        _follow_links(runtime, catalog, changes)

    sources = batch.records(Source)
    events: dict[str, list[Event]] = {}
    for old, new in sources:
        if old and (event := _event_of(old, new)):
            events.setdefault(new.catalog, []).append(event)
    for catalog, of_catalog in events.items():
        publish(runtime, catalog, of_catalog)
    mark_failing(runtime, sources)
    wake_for(runtime, sources)


def _follow_links(runtime: Runtime, catalog: str, changes: Sequence[ItemChange]) -> None:
    references: dict[Reference, bool] = {}
    new_links: list[Link] = []
    resigned_links: list[Link] = []
    for old, new in changes:
        old_content, new_content = _content_with_media(old), _content_with_media(new)
        if old_content.get("media") == new_content.get("media"):
            continue
        before, after = _links_by_source(old_content), _links_by_source(new_content)
        for source_id in before.keys() ^ after.keys():
            references[Reference(catalog=catalog, source_id=source_id, item=sort_key(new.key))] = source_id in after
        for source_id, link in after.items():
            if source_id not in before:
                new_links.append(link)
            elif link.sent != before[source_id].sent and (link.signed or before[source_id].signed):
                resigned_links.append(link)
    # References first: a source that has none is taken off the schedule.
    put_or_delete(runtime, references)
    offer_links(runtime, catalog, new_links, resigned_links)
    if dropped := {reference.source_id for reference, exists in references.items() if not exists}:
        review_dropped(runtime, catalog, dropped)


def _content_with_media(item: Stored | None) -> Document:
    return item.content() if item and item.has_media else {}


def _links_by_source(content: Document) -> dict[str, Link]:
    return {link.source_id: link for link in links_of(content)}


def _event_of(old: Source, new: Source) -> Event | None:
    data: MediaIngestedData | MediaFailedData
    if new.asset and new.asset.id != (old.asset.id if old.asset else None):
        kind = "media.ingested"
        data = {"sourceId": new.id, "sourceUrl": new.url, "assetId": new.asset.id}
    elif new.status in GIVEN_UP and new.status != old.status:
        kind = "media.ingestion_failed"
        data = {"sourceId": new.id, "sourceUrl": new.url, "error": new.error}
    else:
        return None
    return Event(new.catalog, kind, new.id, new.checked_at or 0, data, new.rev)
