import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec
import pytest
from botocore.exceptions import ClientError

from benchmarks.billing import units
from benchmarks.products import products
from catalog_core.aws import threads
from catalog_core.aws.dynamo import Key, has_expired
from catalog_core.background.dispatch import dispatch
from catalog_core.background.repair import repair
from catalog_core.base.errors import Unavailable
from catalog_core.base.times import DAY
from catalog_core.changes import postings, rules, store
from catalog_core.changes.missed import log_missed_changes
from catalog_core.changes.service import daily_counts
from tests.changes.following import Mirror, brief, follow, history
from tests.faults.injector import FAULTS, Injector, applies
from tests.support.api import item
from tests.support.world import Died, WorldApi


def remove_expired(world, table):
    """As DynamoDB does, some days late."""
    expired = [Key.of(row) for row in world.rows(table) if has_expired(row, world.clock.now())]
    assert expired
    world.runtime.table(table).write_many([], expired)


def test_the_feed_gives_each_change_with_the_item_as_it_is_now(world, api):
    empty = api.get("/changes").data
    assert (empty["changes"], empty["hasMore"]) == ([], False)
    for write in (item(1), item(2), item(1, price=5)):
        api.upsert(write)
    world.settle()
    api.on_item("DELETE", 2)
    world.settle()
    for cursor, limit in [("", 100), (empty["nextCursor"], 1), ("", 2), ("", 3)]:
        changes, end = follow(api, cursor, limit)
        assert brief(changes) == [("created", "1", 1), ("created", "2", 1), ("updated", "1", 2), ("deleted", "2", 1)]
        assert [change["item"] for change in changes] == [api.items()["1"], None] * 2
    at_rest = {"changes": [], "nextCursor": end, "hasMore": False}
    assert api.get("/changes?cursor=latest").data == api.get(f"/changes?cursor={end}").data == at_rest


@pytest.mark.parametrize("removed", [False, True])
def test_a_cursor_is_gone_only_once_a_change_after_it_has_expired(world, api, removed):
    cursors = []
    for number in range(4):
        cursors.append(follow(api, "latest")[1])
        api.upsert(item(number))
        world.settle()
        world.clock.advance(35 * DAY)
    cursors.append(follow(api, "latest")[1])

    def statuses():
        if removed:
            remove_expired(world, "CHANGES")
        return [api.get(f"/changes?cursor={cursor}").status for cursor in cursors]

    assert statuses() == [410, 410, 200, 200, 200]
    assert [change["externalId"] for change in follow(api)[0]] == ["2", "3"]
    world.clock.advance(90 * DAY)
    assert statuses() == [410, 410, 410, 410, 200]
    assert follow(api) == ([], cursors[-1])
    api.upsert(item("new"))
    world.settle()
    assert brief(follow(api, cursors[-1])[0]) == brief(follow(api)[0]) == [("created", "new", 1)]
    assert api.get(f"/changes?cursor={cursors[0]}").error["code"] == "gone"


def test_a_cursor_of_a_deleted_catalog_is_gone(world, api):
    api.upsert(item(1))
    world.settle()
    cursor = follow(api)[1]
    world.runtime.table("CHANGES").write_many([], [Key.of(row) for row in world.rows("CHANGES")])
    for number in (2, 3):
        assert api.get(f"/changes?cursor={cursor}").status == 410
        api.upsert(item(number))
        world.settle()


def test_the_mirror_equals_the_catalog_under_racing_writers_and_projectors(world, api, monkeypatch):
    monkeypatch.setattr(postings, "BLOCK", 4)

    def write(seed):
        noise = random.Random(seed)
        for _ in range(12):
            if noise.random() < 0.25:
                api.on_item("DELETE", noise.randrange(6))
            else:
                api.bulk([item(number, price=noise.randrange(9)) for number in noise.sample(range(6), 2)])
            # Each writer is also the projector of a shard.
            for batch in world.take_changes():
                world.invoke("DispatchChanges", batch)

    write(0)
    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, seed) for seed in range(1, 5)]
        mirror = Mirror(api)
        while not all(writer.done() for writer in writers):
            mirror.catch_up()
    assert [writer.result() for writer in writers] == [None] * 4
    assert mirror.catch_up() == api.items()
    changes = follow(api)[0]
    in_histories = [change["id"] for number in range(6) for change in history(api, number)]
    assert sorted(in_histories) == sorted({change["id"] for change in changes})
    assert sum(daily_counts(world.runtime, "shop")[-1][1:]) == len(changes) == len(in_histories)


@pytest.mark.parametrize("overtaken_at", range(3))
def test_a_projector_that_is_overtaken_at_any_call_loses_nothing(world, api, overtaken_at):
    batches = []
    for number in range(3):
        api.upsert(item(number))
        batches += world.take_changes()
    calls = []

    def overtake(call):
        if call.function and call.touches("ChangesTable"):
            calls.append(call)
            if len(calls) == overtaken_at + 1:
                for batch in batches[1:]:
                    dispatch(world.runtime, batch["Records"])

    world.before_call = overtake
    world.invoke("DispatchChanges", batches[0])
    assert sorted(brief(follow(api)[0])) == [("created", str(number), 1) for number in range(3)]
    assert daily_counts(world.runtime, "shop")[-1].created == 3


def test_every_fault_of_the_projector_ends_as_no_fault_does(world, monkeypatch):
    # So that one batch has parts, two segments and the end of a block.
    monkeypatch.setattr(threads, "WIDTH", 1)
    monkeypatch.setattr(postings, "BLOCK", 2)
    monkeypatch.setattr(rules, "SEGMENT_CHANGES", 2)
    monkeypatch.setattr(store, "_INLINE_BYTES", 0)
    monkeypatch.setattr(store, "_PART_BYTES", 100)

    def play(injector):
        api = world.catalog(f"shop-{injector.fault}-{injector.position}".replace(" ", "-").lower())
        api.bulk([item(1), item(2)])
        world.settle()
        cursor = follow(api, "latest")[1]
        api.bulk([item(1, price=1), item(3)])
        api.on_item("DELETE", 2)
        (batch,) = world.take_changes()
        with injector.on(world.aws), suppress(Died, Unavailable, ClientError):
            world.invoke("DispatchChanges", batch)
            batch = {"Records": []}
        world.invoke("DispatchChanges", batch)
        changes = follow(api, cursor)[0]
        shown = [change["item"] and change["item"]["version"] for change in changes]
        return brief(changes), shown, brief(history(api, 1)), brief(history(api, 2))

    expected = play(clean := Injector())
    assert expected[:2] == ([("updated", "1", 2), ("created", "3", 1), ("deleted", "2", 1)], [2, 1, None])
    assert clean.operations.count("BatchWriteItem") == 3
    for at, operation in enumerate(clean.operations):
        for fault in (fault for fault in FAULTS if applies(fault, operation)):
            injector = Injector(fault, at)
            assert (play(injector), injector.struck) == (expected, True), f"{fault} at call {at}, {operation}"


def test_repair_logs_what_a_lost_batch_held(world, api):
    api.bulk([item(number) for number in range(1, 5)])
    world.settle()
    mirror = Mirror(api)
    api.bulk([item(1, price=1), item(5)])
    api.on_item("DELETE", 2)
    api.on_item("DELETE", 3)
    api.upsert(item(3, price=3))
    (lost,) = world.take_changes()
    cursor = mirror.cursor
    assert mirror.catch_up() != api.items()

    assert [repair(world.runtime).changes_logged for _ in range(2)] == [4, 0]
    assert mirror.catch_up() == api.items()
    added = follow(api, cursor)[0]
    assert sorted(brief(added)) == [("created", "3", 1), ("created", "5", 1), ("deleted", "2", 1), ("updated", "1", 2)]

    # Should the batch turn up after all, its changes take the place of those that were added.
    world.invoke("DispatchChanges", lost)
    assert mirror.catch_up() == api.items()
    assert [change["fields"] for change in history(api)] == [{"price": {"from": None, "to": 1}}, {}]
    assert {change["id"] for change in added} < {change["id"] for change in follow(api, cursor)[0][4:]}


def test_repair_logs_a_lost_delete_whose_tombstone_has_gone(world, api):
    api.upsert(item())
    world.settle()
    mirror = Mirror(api)
    api.on_item("DELETE")
    world.clock.advance(31 * DAY)
    remove_expired(world, "ITEMS")
    world.take_changes()
    assert [log_missed_changes(world.runtime) for _ in range(2)] == [1, 0]
    assert mirror.catch_up() == {}


def test_repair_leaves_a_change_that_is_on_its_way(world, api, monkeypatch):
    api.upsert(item())
    monkeypatch.setattr(world.clock, "sleep", lambda seconds: world.dispatch())
    assert log_missed_changes(world.runtime) == 0
    assert len(follow(api)[0]) == 1


def test_repair_writes_nothing_for_an_earlier_release_or_an_expired_log(world):
    dump = json.loads((Path(__file__).parents[1] / "stored/format-1.json").read_text())
    for table, stored in dump["tables"].items():
        world.runtime.table(table).write_many(stored)
    world.take_changes()
    api = WorldApi(world, dump["key"])
    # A claim stores a row anew, with no change of content.
    first = next(iter(api.items().values()))
    claim = {"items": [first], "fields": ["name"], "owner": "erp"}
    assert world.writes_during(lambda: api.post("/items/bulk-upsert", claim).data)
    assert world.writes_during(lambda: log_missed_changes(world.runtime)) == []

    api.bulk([item("new"), item("short-lived")])
    api.on_item("DELETE", "short-lived")
    world.dispatch()
    for days in (0, 89, 2):
        world.clock.advance(days * DAY)
        assert world.writes_during(lambda: log_missed_changes(world.runtime)) == []

    mirror = Mirror(api)
    old, older, *_ = (key for key in mirror.items if key != "new")
    api.on_item("PATCH", old, body={"price": 77})
    api.on_item("DELETE", older)
    world.take_changes()
    assert log_missed_changes(world.runtime) == 2
    assert mirror.catch_up() == api.items()


def test_what_the_log_adds_to_the_bill_in_bulk(world, api, monkeypatch):
    # Far more often than in earnest, where 64 segments share the rows of the postings.
    monkeypatch.setattr(postings, "BLOCK", 1)
    monkeypatch.setattr(postings, "BUCKETS", postings.BUCKETS // 64)

    def units_an_item(payloads):
        assert set(api.statuses(payloads)) < {"created", "updated"}
        writes = [call for call in world.writes_during(world.dispatch) if call.touches("ChangesTable")]
        billed = [
            units(call.operation.title().replace("_", ""), msgspec.to_builtins(call.params), {}) for call in writes
        ]
        return sum(bill["write units"] for bill in billed) / len(payloads)

    def catalog(seed):
        return [product | {"sku": None, "media": None} for product in products(200, "", seed)]

    assert 0 < units_an_item(catalog(1)) < 0.15
    assert 0 < units_an_item([product | {"price": product["price"] + 1} for product in catalog(1)]) < 0.15
    # Nearly every field of every item.
    assert 0 < units_an_item(catalog(2)) < 1
