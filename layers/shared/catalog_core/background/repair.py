"""Catches up on background work that was lost. It is safe at any time, and on a sound deployment writes nothing."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from catalog_core.alerts.review import review_all
from catalog_core.alerts.rules import NextReview
from catalog_core.aws.dynamo import Row
from catalog_core.aws.runtime import Runtime
from catalog_core.aws.threads import side_by_side
from catalog_core.background.dispatch import dispatch
from catalog_core.changes.missed import log_missed_changes
from catalog_core.channels.projector import mark_every_channel
from catalog_core.content import rows
from catalog_core.content.canonical import ItemKey, links_of
from catalog_core.content.links import Link
from catalog_core.items.store import ItemStore
from catalog_core.lanes.rules import lane_key
from catalog_core.lanes.service import lanes_of, wake
from catalog_core.media.offers import offer_links
from catalog_core.media.rules import source_key
from catalog_core.media.store import Reference, put_or_delete, sources_of
from catalog_core.receivers.variants import note_variants
from catalog_core.storage.record_store import RecordStore, from_row

QUEUES = ("MEDIA", "WEBHOOK", "RECEIVER", "FEED", "CHANNEL", "SPLIT", "IMPORT", "SEARCH")
_TABLES_WITH_LANES = ("MEDIA", "WEBHOOKS", "RECEIVERS", "FEEDS")


class Repairs(NamedTuple):
    dead_letters_replayed: int
    changes_replayed: int
    sources_made: int
    references_made: int
    references_removed: int
    lanes_woken: int
    changes_logged: int


class _Made(NamedTuple):
    sources: int
    references: int


def repair(runtime: Runtime) -> Repairs:
    letters = sum(side_by_side(lambda name: runtime.queue(name).replay_dead_letters(), QUEUES))
    # Before the rest: replayed out of order, a change can leave a reference that is no longer true.
    changes = _replay_set_aside(runtime)
    made = [_make_missing(runtime, page) for page in runtime.table("ITEMS").scan()]

    removed = 0
    due: dict[str, int] = {}
    for table in _TABLES_WITH_LANES:
        for page in runtime.table(table).scan():
            references = [from_row(row, Reference) for row in page if row["kind"]["S"] == Reference.kind]
            removed += _remove_untrue(runtime, references)
            for row in page:
                # The scheduler reads the reviews of alerts itself.
                if "lane" in row and row["kind"]["S"] != NextReview.kind:
                    lane, at = row["lane"]["S"], int(row["dueAt"]["N"])
                    due[lane] = min(at, due.get(lane, at))
    review_all(runtime)
    logged = log_missed_changes(runtime)
    if logged:
        mark_every_channel(runtime)
    return Repairs(
        dead_letters_replayed=letters,
        changes_replayed=changes,
        sources_made=sum(of_page.sources for of_page in made),
        references_made=sum(of_page.references for of_page in made),
        references_removed=removed,
        lanes_woken=_wake_forgotten(runtime, due),
        changes_logged=logged,
    )


def _wake_forgotten(runtime: Runtime, due: dict[str, int]) -> int:
    """`due` has, for each lane, when its earliest record is."""
    lanes = lanes_of(runtime).get_many([lane_key(name) for name in due])
    awake = {lane.name for lane in lanes if lane.due_at is None or lane.due_at <= due[lane.name]}
    forgotten = {name: at for name, at in due.items() if name not in awake}
    wake(runtime, forgotten)
    return len(forgotten)


def _replay_set_aside(runtime: Runtime) -> int:
    bucket, replayed = runtime.bucket("SET_ASIDE"), 0
    for key in bucket.keys():  # noqa: SIM118
        # Lambda stores the batch inside a description of the failure. AWS's pages show it as text, and as an object.
        batch = msgspec.json.decode(bucket.get(key))["payload"]
        records = (msgspec.json.decode(batch) if isinstance(batch, str) else batch)["Records"]
        dispatch(runtime, records)
        bucket.delete(key)
        replayed += len(records)
    return replayed


def _make_missing(runtime: Runtime, page: Sequence[Row]) -> _Made:
    items = [(rows.catalog_of(row), rows.from_row(row)) for row in page]
    for name in {catalog for catalog, _ in items}:
        note_variants(runtime, name, [item for catalog, item in items if catalog == name])
    wanted = {
        Reference(catalog=catalog, source_id=link.source_id, item=rows.sort_key(item.key)): link
        for catalog, item in items
        if item.has_media
        for link in links_of(item.content())
    }
    references = RecordStore(runtime.table("MEDIA"), Reference)
    lacking = wanted.keys() - set(references.get_many([reference.key for reference in wanted]))
    put_or_delete(runtime, dict.fromkeys(lacking, True))
    keys = {source_key(reference.catalog, reference.source_id) for reference in wanted}
    absent = keys - {source.key for source in sources_of(runtime).get_many(list(keys))}
    offers: dict[str, list[Link]] = {}
    for reference, link in wanted.items():
        if reference in lacking or source_key(reference.catalog, reference.source_id) in absent:
            offers.setdefault(reference.catalog, []).append(link)
    for catalog, links in offers.items():
        offer_links(runtime, catalog, links)
    return _Made(sources=len(absent), references=len(lacking))


def _remove_untrue(runtime: Runtime, references: Sequence[Reference]) -> int:
    untrue = set(references) - _true(runtime, references)
    put_or_delete(runtime, dict.fromkeys(untrue, False))
    # An item may have taken its link back in between.
    put_or_delete(runtime, dict.fromkeys(_true(runtime, untrue), True))
    return len(untrue)


def _true(runtime: Runtime, references: Iterable[Reference]) -> set[Reference]:
    keys: dict[str, set[ItemKey]] = {}
    for reference in references:
        keys.setdefault(reference.catalog, set()).add(rows.item_key(reference.item))
    return {
        Reference(catalog=catalog, source_id=link.source_id, item=rows.sort_key(item.key))
        for catalog in keys
        for item in ItemStore(runtime, catalog).read(keys[catalog]).values()
        for link in links_of(item.content())
    }.intersection(references)
