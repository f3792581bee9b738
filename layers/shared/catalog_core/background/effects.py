"""What must follow from changed rows. The same changes always give the same effects, so a replay is safe."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from catalog_core.base.records import Record
from catalog_core.content.canonical import changed_fields, links_of
from catalog_core.content.links import Link
from catalog_core.content.rows import sort_key
from catalog_core.imports.job import Job, Task
from catalog_core.imports.rules import tasks_to_queue
from catalog_core.imports.views import counts_view
from catalog_core.items.rules import Stored
from catalog_core.lanes.rules import Lane, needs_ring
from catalog_core.media.rules import GIVEN_UP, Source
from catalog_core.media.store import Reference
from catalog_core.webhooks.rules import Event, Webhook


@dataclass
class CatalogEffects:
    new_links: list[Link] = field(default_factory=list)
    resigned_links: list[Link] = field(default_factory=list)
    # Built only if the catalog has a webhook.
    events: list[Callable[[], Event]] = field(default_factory=list)


@dataclass
class Effects:
    now: int
    catalogs: dict[str, CatalogEffects] = field(default_factory=dict)
    references: dict[Reference, bool] = field(default_factory=dict)
    wakes: dict[str, int] = field(default_factory=dict)
    rings: dict[str, Lane] = field(default_factory=dict)
    tasks: list[Task] = field(default_factory=list)

    def of(self, catalog: str) -> CatalogEffects:
        return self.catalogs.get(catalog) or self.catalogs.setdefault(catalog, CatalogEffects())

    def item_changed(self, catalog: str, old: Stored | None, new: Stored) -> None:
        if (old and old.hash) != new.hash:
            self.of(catalog).events.append(partial(_item_event, catalog, old, new))
        if new.has_media or (old and old.has_media):
            self.media_changed(catalog, old, new)

    def media_changed(self, catalog: str, old: Stored | None, new: Stored) -> None:
        before = {link.source_id: link for link in links_of(old.content())} if old else {}
        after = {link.source_id: link for link in links_of(new.content())}
        for source_id in before.keys() ^ after.keys():
            self.references[Reference(catalog=catalog, source_id=source_id, item=sort_key(new.key))] = (
                source_id in after
            )
        for source_id, link in after.items():
            if source_id not in before:
                self.of(catalog).new_links.append(link)
            elif link.sent != before[source_id].sent and (link.signed or before[source_id].signed):
                self.of(catalog).resigned_links.append(link)

    def record_changed(self, old: Record | None, new: Record) -> None:
        if isinstance(new, Lane):
            if needs_ring(old if isinstance(old, Lane) else None, new, self.now):
                self.rings[new.name] = new
        elif isinstance(new, Job):
            self._job_changed(old if isinstance(old, Job) else None, new)
        elif isinstance(new, Webhook):
            if isinstance(old, Webhook) and old.status != "active" and new.status == "active":
                self._wake(new.lane, self.now)
        elif (due := new.due) and not (old and old.due and old.due[1] <= due[1]):
            self._wake(*due)
        if isinstance(new, Source) and isinstance(old, Source):
            self._source_changed(old, new)

    def _wake(self, lane: str, at: int) -> None:
        self.wakes[lane] = min(at, self.wakes.get(lane, at))

    def _job_changed(self, old: Job | None, new: Job) -> None:
        self.tasks += tasks_to_queue(old, new)
        if new.finished_at and not (old and old.finished_at) and not new.dry_run:
            kind = "import.completed" if new.status.startswith("completed") else "import.failed"
            data: dict[str, object] = {"jobId": new.id, "status": new.status, "counts": counts_view(new.counts)}
            self.of(new.catalog).events.append(partial(Event, new.catalog, kind, new.id, new.finished_at, data, new.id))

    def _source_changed(self, old: Source, new: Source) -> None:
        data: dict[str, object] = {"sourceId": new.id, "sourceUrl": new.url}
        if new.asset and new.asset != old.asset:
            kind, data["assetId"] = "media.ingested", new.asset.id
        elif new.status in GIVEN_UP and new.status != old.status:
            kind, data["error"] = "media.ingestion_failed", new.error
        else:
            return
        self.of(new.catalog).events.append(
            partial(Event, new.catalog, kind, new.id, new.checked_at or 0, data, new.rev)
        )


def _item_event(catalog: str, old: Stored | None, new: Stored) -> Event:
    item = new if new.hash or old is None else old
    data: dict[str, object] = {
        "externalSystem": item.key.system,
        "externalId": item.key.id,
        "voopId": item.voop_id,
        "sku": item.sku,
        "version": item.version,
    }
    if old and old.hash and new.hash:
        kind, data["changedFields"] = "item.updated", changed_fields(old.content(), new.content())
    else:
        kind = "item.created" if new.hash else "item.deleted"
    return Event(catalog, kind, item.key.id, new.updated_at, data, f"{item.voop_id} {item.version}")
