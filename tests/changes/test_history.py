import random
from base64 import b85encode
from decimal import Decimal

import pytest

from catalog_core.base.times import DAY, MINUTE
from catalog_core.changes import postings, rules
from catalog_core.changes.service import daily_counts
from catalog_core.keys.rules import Scope
from catalog_core.keys.service import create_key
from tests.changes.following import brief, follow, history
from tests.support.api import item
from tests.support.origin import status
from tests.support.world import WorldApi

HISTORY = "/item/history?externalSystem=erp&externalId=1"


@pytest.fixture
def short_blocks(monkeypatch):
    monkeypatch.setattr(postings, "BLOCK", 4)


def test_an_items_life_with_the_ids_of_its_events(world, api, origin):
    api.webhook(origin.serve("/hook", status(200)), ["item.*"])
    api.upsert(item(price="10.10", tags=["a"]))
    api.upsert(item(price=8, stock=3, status="draft"))
    last = api.read()
    api.on_item("DELETE")
    api.upsert(item(2))
    world.settle()

    deleted, updated, created = changes = history(api)
    assert brief(changes) == [("deleted", "1", 2), ("updated", "1", 2), ("created", "1", 1)]
    assert created["fields"] == {}
    assert updated["fields"] == {
        "price": {"from": Decimal("10.1"), "to": 8},
        "status": {"from": "active", "to": "draft"},
        "stock": {"from": None, "to": 3},
        "tags": {"from": ["a"], "to": None},
    }
    content = ("name", "itemType", "status", "price", "stock")
    assert deleted["fields"] == {name: {"from": last[name], "to": None} for name in content}
    assert (updated["at"], {change["voopId"] for change in changes}) == (last["updatedAt"], {last["voopId"]})
    events = {(event["id"], event["type"]) for event in origin.events() if event["resourceId"] == "1"}
    assert {(change["id"], change["type"]) for change in changes} == events


def test_a_change_names_its_key_and_job_and_an_undo_goes_on_counting(world, api):
    named = WorldApi(world, create_key(world.runtime, "shop", name="nightly"))
    api.bulk([item(1), item(2)])
    job = named.imported([item(2)], snapshot={"externalSystem": "erp", "missing": "delete", "maxMissingPercent": 100})
    undo = api.finished(api.post(f"/imports/{job['id']}/undo").data["id"])
    changes = history(api)
    assert brief(changes) == [("created", "1", 2), ("deleted", "1", 1), ("created", "1", 1)]
    plain, nightly = (key.rpartition("_")[2][:8] for key in (api.key, named.key))
    assert [change["by"] for change in changes] == [
        {"key": plain, "jobId": undo["id"]},
        {"key": nightly, "keyName": "nightly", "jobId": job["id"]},
        {"key": plain},
    ]


def test_a_write_that_changes_no_content_is_not_logged(world, api):
    api.upsert(item())
    world.settle()

    def send_again():
        assert api.outcome(item()) == "unchanged"
        assert api.outcome(item(sourceUpdatedAt="2026-01-01T00:00:00Z")) == "unchanged"
        api.on_item("DELETE", "never", "?sourceUpdatedAt=2026-01-01T00:00:00Z")
        world.settle()

    start = len(world.calls)
    assert len(world.writes_during(send_again)) == 2
    assert [call for call in world.calls[start:] if call.touches("ChangesTable")] == []


@pytest.mark.usefixtures("short_blocks")
@pytest.mark.parametrize("limit", [1, 4, 100])
def test_late_and_replayed_batches_give_each_change_once_and_in_order(world, api, limit):
    batches = []
    for price in range(14):
        api.bulk([item(1, price=price), item(2, price=price)])
        batches += world.take_changes()
    for batch in random.Random(1).sample(batches, 14) * 2 + batches[:1]:
        world.invoke("DispatchChanges", batch)
    assert len(follow(api)[0]) > 2 * 14
    assert [change["version"] for change in history(api, 1, f"&limit={limit}")] == list(range(14, 0, -1))


def test_a_writer_whose_clock_is_behind_does_not_reorder_history(world, api):
    api.upsert(item(price=1))
    world.clock.advance(-MINUTE)
    api.upsert(item(price=2))
    api.on_item("DELETE")
    world.settle()
    assert brief(history(api)) == [("deleted", "1", 2), ("updated", "1", 2), ("created", "1", 1)]


@pytest.mark.usefixtures("short_blocks")
def test_keys_with_one_fingerprint_keep_their_own_history(world, api, monkeypatch):
    for module in (rules, postings):
        monkeypatch.setattr(module, "fingerprint", lambda system, external_id: 7)
    monkeypatch.setattr(postings, "_ENTRIES_IN_ROW", 3)
    for price in range(6):
        api.bulk([item(1, price=price), item(2, price=price)])
        world.settle()
    assert brief(history(api, 2, "&limit=2")) == [("updated", "2", n) for n in range(6, 1, -1)] + [("created", "2", 1)]


@pytest.mark.usefixtures("short_blocks")
def test_history_reads_only_the_segments_of_its_item(world, api):
    for number in range(17):
        api.upsert(item(number))
        world.settle()
    start = len(world.calls)
    assert brief(history(api)) == [("created", "1", 1)]
    reads = [call for call in world.calls[start:] if call.touches("ChangesTable")]
    assert [call.operation for call in reads] == ["get_item", "query", "query", "batch_get_item"]
    assert reads[1].params["ExclusiveStartKey"]["sk"]["S"] == "000000000016"
    assert len(reads[3].params["RequestItems"]["ChangesTable"]["Keys"]) == 1


def test_the_largest_items_fit_the_rows_and_the_answers(world, api):
    texts = [b85encode(random.Random(seed).randbytes(200_000)).decode() for seed in range(6)]
    for text in texts:
        assert api.outcome(item(metadata={"text": text})) in ("created", "updated")
    world.settle()
    assert max(len(row["data"]["S"]) for row in world.rows("CHANGES")) < 399_000
    for path in (HISTORY, "/changes"):
        page = api.get(path)
        assert (len(page.text) < 1_600_000, len(page.data["changes"]) < 6) == (True, True)
    for changes in (history(api)[::-1], follow(api)[0]):
        assert [change["fields"]["metadata"]["to"]["text"] for change in changes[1:]] == texts[1:]


@pytest.mark.usefixtures("short_blocks")
def test_expired_changes_leave_the_history_though_their_rows_stay(world, api):
    for price in range(5):
        api.upsert(item(price=price))
        world.settle()
        world.clock.advance(25 * DAY)
    assert [change["version"] for change in history(api)] == [5, 4, 3]
    world.settings["HISTORY_DAYS"] = "30"
    assert [change["version"] for change in history(api)] == [5]


def test_catalogs_cursors_and_scopes_are_kept_apart(world, api):
    other = world.catalog("other")
    for price in (1, 2):
        api.upsert(item(price=price))
    world.settle()
    assert (history(other), follow(other)[0], history(api, "unknown")) == ([], [], [])
    cursor = api.get(f"{HISTORY}&limit=1").data["nextCursor"]
    assert api.get(f"{HISTORY}2&cursor={cursor}").paths == other.get(f"{HISTORY}&cursor={cursor}").paths == ["cursor"]
    assert other.get(f"/changes?cursor={follow(api)[1]}").paths == api.get("/changes?cursor=é").paths == ["cursor"]
    assert api.get("/item/history?externalSystem=erp").paths == ["externalId"]
    writer = world.catalog(scopes=[Scope.WRITE])
    assert writer.get(HISTORY).status == writer.get("/changes").status == 403


def test_the_counts_of_thirty_days_come_from_one_row(world, api):
    for days, payloads in [(0, [item(1)]), (1, [item(2), item(3)]), (29, [item(2, price=1), item(4)])]:
        world.clock.advance(days * DAY)
        api.bulk(payloads)
        world.settle()
    api.on_item("DELETE")
    (batch,) = world.take_changes()
    for _ in range(2):
        world.invoke("DispatchChanges", batch)
    start = len(world.calls)
    counts = daily_counts(world.runtime, "shop")
    assert [call.operation for call in world.calls[start:]] == ["get_item"]
    assert len(counts) == 30
    assert [(str(day), *rest) for day, *rest in counts if any(rest)] == [
        ("2027-01-02", 2, 0, 0),
        ("2027-01-31", 1, 1, 1),
    ]
