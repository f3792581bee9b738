"""Writes and reads items for the API and for imports."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from catalog_core.aws.runtime import Runtime
from catalog_core.aws.telemetry import count
from catalog_core.base.errors import CatalogError, Conflict, InvalidInput, Unavailable
from catalog_core.content.canonical import Item, ItemKey, check_source_time, links_of, parse_item
from catalog_core.content.stored import Stored
from catalog_core.items import rules
from catalog_core.items.rules import Decision, Moment
from catalog_core.items.store import ItemStore, has_status
from catalog_core.items.writer import DryRun, Result, Rule, write_items
from catalog_core.media.offers import offer_links
from catalog_core.storage.paging import Page, PageQuery

SUMMARY = ("created", "updated", "unchanged", "stale", "failed")


class Duplicate(CatalogError):
    def __init__(self, winner: int) -> None:
        self.winner = winner

    def describe(self, winner: str) -> str:
        return f"externalId: the same key has other content at {winner}, which wins"


def error_type(error: CatalogError) -> str:
    kinds = ((Duplicate, "duplicate"), (Conflict, "conflict"), (Unavailable, "database"))
    return next((name for kind, name in kinds if isinstance(error, kind)), "validation")


def check_entry(payload: object, now: int) -> Item | InvalidInput:
    try:
        return parse_item(payload, now)
    except InvalidInput as error:
        return error


def summarise(results: Iterable[Result]) -> dict[str, int]:
    tallies = Counter[str](result.outcome if isinstance(result, Decision) else "failed" for result in results)
    return {name: tallies[name] for name in SUMMARY}


def upsert_entries(
    runtime: Runtime,
    catalog: str,
    entries: Sequence[Item | InvalidInput],
    as_of: int | None = None,
    dry_run: DryRun | None = None,
    expect_conflicts: bool = False,
) -> list[Result]:
    """One result for each entry. An entry that fails does so alone."""
    moment = Moment(runtime.clock.now(), as_of)
    winners = rules.winners(entries)
    items = {
        entry.key: entry for at, entry in enumerate(entries) if isinstance(entry, Item) and winners[entry.key] == at
    }
    upserts = {key: partial(rules.upsert, item, moment) for key, item in items.items()}
    written = write_items(ItemStore(runtime, catalog), upserts, dry_run, expect_conflicts)

    def result_of(position: int, entry: Item) -> Result:
        result = written[entry.key]
        if position == winners[entry.key]:
            return result
        if entry.hash != items[entry.key].hash:
            return Duplicate(winners[entry.key])
        return Decision("unchanged", result.row) if isinstance(result, Decision) else result

    results = [result_of(at, entry) if isinstance(entry, Item) else entry for at, entry in enumerate(entries)]
    if not dry_run:
        _offer_new_signatures(runtime, catalog, [(item, written[key]) for key, item in items.items() if item.has_media])
    return results


def upsert_many(runtime: Runtime, catalog: str, payloads: Sequence[object]) -> list[Result]:
    now = runtime.clock.now()
    results = upsert_entries(runtime, catalog, [check_entry(payload, now) for payload in payloads])
    count("Items", summarise(results))
    return results


def upsert_item(runtime: Runtime, catalog: str, payload: object) -> Decision:
    return _or_raise(upsert_many(runtime, catalog, [payload])[0])


def patch_item(runtime: Runtime, catalog: str, key: ItemKey, patch: object) -> Decision:
    merged: list[Item] = []

    def rule(stored: Stored | None) -> Decision:
        now = runtime.clock.now()
        merged.append(rules.patched(key, patch, now, stored))
        return rules.upsert(merged[-1], Moment(now), stored)

    decision = _write_one(runtime, catalog, key, rule)
    _offer_new_signatures(runtime, catalog, [(merged[-1], decision)])
    return decision


def delete_item(runtime: Runtime, catalog: str, key: ItemKey, source_time: int | None, voop_id: str | None) -> Decision:
    moment = Moment(runtime.clock.now())
    check_source_time(source_time, moment.now)
    return _write_one(runtime, catalog, key, lambda stored: rules.delete(key, moment, stored, source_time, voop_id))


def get_item(runtime: Runtime, catalog: str, key: ItemKey) -> Stored:
    stored = ItemStore(runtime, catalog).read([key]).get(key)
    if not (stored and stored.hash):
        raise rules.missing(key)
    return stored


def list_items(
    runtime: Runtime, catalog: str, query: PageQuery, system: str | None, status: str | None, sku: str | None
) -> Page[Stored]:
    store = ItemStore(runtime, catalog)
    if sku is None:
        return store.page(query, system, status)
    if query.get("cursor"):
        raise InvalidInput.at("cursor", "must be left out with sku, which finds at most one item")
    found = store.read(store.holders([sku]).values()).values()
    return Page([i for i in found if i.sku == sku and system in (None, i.key.system) and has_status(i, status)], None)


def _write_one(runtime: Runtime, catalog: str, key: ItemKey, rule: Rule) -> Decision:
    decision = _or_raise(write_items(ItemStore(runtime, catalog), {key: rule})[key])
    if decision.outcome == "absent":
        raise rules.missing(key)
    count("Items", {decision.outcome: 1})
    return decision


def _or_raise(result: Result) -> Decision:
    if isinstance(result, CatalogError):
        raise result
    return result


def _offer_new_signatures(runtime: Runtime, catalog: str, results: Iterable[tuple[Item, Result]]) -> None:
    """An unchanged item is not written, so the stream never sees its fresh links."""
    links = [
        link
        for item, result in results
        if isinstance(result, Decision) and result.outcome == "unchanged" and result.row
        for link in links_of(item.content())
        if (link.signed or result.row.signatures) and link.fingerprint not in result.row.signatures
    ]
    offer_links(runtime, catalog, resigned=links)
