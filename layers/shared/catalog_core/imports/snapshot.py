"""The tasks of a snapshot: find the items that the file lacks, remove them, and free their SKUs."""

from collections.abc import Collection, Mapping
from functools import partial

from catalog_core.base.errors import Unavailable
from catalog_core.content.canonical import ItemKey
from catalog_core.content.rows import SHARDS, spread
from catalog_core.imports import rules
from catalog_core.imports.job import Census, Counts, Job, Report, Snapshot, Task
from catalog_core.imports.store import Workspace
from catalog_core.items.rules import Decision, Moment
from catalog_core.items.store import ItemStore
from catalog_core.items.writer import DryRun, Rule, write_items

# What one task takes on. A shard with more gets another round.
SCAN_PAGES = 40
SCAN_MISSING = 1000


def scan(job: Job, snapshot: Snapshot, task: Task, items: ItemStore, workspace: Workspace) -> Report:
    after = workspace.report(task._replace(round=task.round - 1)).scanned_to if task.round else None
    moment = Moment(items.clock.now(), job.as_of)
    present = 0
    missing: list[str] = []
    for _ in range(SCAN_PAGES):
        page, after = items.in_shard(task.part, snapshot.system, after)
        page = [item for item in page if not rules.is_removed(item, snapshot)]
        present += len(page)
        missing += [item.key.id for item in page if not moment.is_before(item) and not workspace.file_has(item.key)]
        if after is None or len(missing) >= SCAN_MISSING:
            break
    census = Census(items=present, missing=len(missing))
    return Report(census=census, more=after is not None, missing_ids=tuple(missing), scanned_to=after)


def remove(job: Job, snapshot: Snapshot, task: Task, items: ItemStore, workspace: Workspace) -> Report:
    scanned = workspace.report(task._replace(phase="scan"))
    moment = Moment(items.clock.now(), job.as_of)
    keys = [ItemKey(snapshot.system, id) for id in scanned.missing_ids]
    decisions = _write(job, items, {key: partial(rules.removal, key, snapshot, moment) for key in keys})
    return Report(Counts(removed=sum(decision.outcome != "stale" for decision in decisions)), more=scanned.more)


def yield_skus(job: Job, snapshot: Snapshot, skus: Collection[str], items: ItemStore, workspace: Workspace) -> set[str]:
    """Takes these SKUs from the items that the file lacks, and returns those that such items held."""
    moment = Moment(items.clock.now(), job.as_of)
    holders = [key for key in items.holders(skus).values() if key.system == snapshot.system]
    holders.sort(key=lambda key: spread(key) % SHARDS)
    lacking = items.read([key for key in holders if not workspace.file_has(key)])
    _write(job, items, {key: partial(rules.without_sku, key, moment) for key in lacking})
    return {item.sku for item in lacking.values() if item.sku and not moment.is_before(item)}


def _write(job: Job, items: ItemStore, changes: Mapping[ItemKey, Rule]) -> list[Decision]:
    results = write_items(items, changes, DryRun() if job.dry_run else None).values()
    if any(isinstance(result, Unavailable) for result in results):
        raise Unavailable
    return [result for result in results if isinstance(result, Decision)]
