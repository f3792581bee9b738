import gzip
import json
import random
from datetime import UTC, datetime, timedelta, timezone
from decimal import Decimal

import pytest

from catalog_sync import ApiError, verify_webhook
from tests.support.api import counted, item
from tests.support.live import eventually
from tests.support.origin import file, png, status


@pytest.mark.parametrize("external_id", ["gid://shopify/Product/1", "..", "a+b &c=%2F#é", 10**30])
def test_an_item_with_any_id_is_written_read_patched_and_deleted(client, external_id):
    metadata = {"exact": Decimal("0.12345678901234567890123"), "big": 10**40}
    created = client.items.upsert(item(external_id, price=Decimal("19.90"), metadata=metadata))
    stored = client.items.get("erp", external_id)
    assert (created["outcome"], stored["price"], stored["metadata"]) == ("created", Decimal("19.9"), metadata)
    assert client.items.upsert(stored)["outcome"] == "unchanged"
    assert client.items.patch("erp", external_id, {"price": None})["version"] == 2
    assert client.items.delete("erp", external_id, voop_id=created["voopId"]) == {"outcome": "deleted"}
    with pytest.raises(ApiError) as gone:
        client.items.delete("erp", external_id)
    assert (gone.value.status, gone.value.code) == (404, "not_found")


def test_a_late_delete_is_stale(client):
    changed = datetime(2020, 1, 2, tzinfo=timezone(timedelta(hours=2)))
    client.items.upsert(item(sourceUpdatedAt=changed))
    assert client.items.delete("erp", 1, source_updated_at=changed - timedelta(seconds=1)) == {"outcome": "stale"}


def test_an_error_has_its_fields_and_request_id(client):
    with pytest.raises(ApiError, match="price") as refused:
        client.items.upsert(item(price="cheap"))
    assert [detail["path"] for detail in refused.value.details] == ["price"]
    assert refused.value.request_id


def test_bulk_and_lists_go_past_one_request(client):
    answer = client.items.bulk_upsert(item(n, sku=f"S{n}") if n != 502 else item(n, name="") for n in range(520))
    assert answer["summary"] == {"created": 519, "updated": 0, "unchanged": 0, "stale": 0, "failed": 1}
    assert [result["externalId"] for result in answer["results"]] == [str(n) for n in range(520)]
    assert len({stored["externalId"] for stored in client.items.list(system="erp")}) == 519
    assert [stored["externalId"] for stored in client.items.list(sku="S7")] == ["7"]
    assert [json.loads(line) for line in client.items.export()] == list(client.items.list())


def test_an_import_from_items_then_from_a_file(client, tmp_path):
    seen = []
    job = client.imports.run((item(n, price="x" if n == 2 else n) for n in (1, 2, 3)), on_progress=seen.append)
    assert (counted(job), seen[-1]) == ({"created": 2, "failed": 1}, job)
    assert [error["lineNumber"] for error in client.imports.errors(job["id"])] == [2]

    (tmp_path / "a.jsonl").write_text('{"externalSystem":"erp","externalId":"1","name":"Mug","price":1}')
    again = client.imports.run(tmp_path / "a.jsonl", snapshot={"externalSystem": "erp", "maxMissingPercent": 50})
    assert counted(again) == {"unchanged": 1, "removed": 1}
    assert [listed["id"] for listed in client.imports.list()] == [again["id"], job["id"]]


def test_an_import_does_not_undo_a_write_made_while_its_items_were_read(client):
    def items():
        yield item(price=1)
        client.items.upsert(item(price=2))

    assert counted(client.imports.run(items())) == {"stale": 1}


def test_an_import_step_by_step_and_an_empty_one(client):
    upload = client.imports.create(dry_run=True)
    client.imports.upload(upload, [item()])
    with pytest.raises(TimeoutError, match="still pending"):
        client.imports.wait(upload["jobId"], timeout=0)
    client.imports.start(upload["jobId"])
    assert (counted(client.imports.wait(upload["jobId"])), list(client.items.list())) == ({"created": 1}, [])
    assert client.imports.cancel(client.imports.create()["jobId"])["status"] == "cancelled"
    assert client.imports.run([])["counts"]["total"] == 0


def test_media(client, origin):
    client.items.upsert(item(media=[{"url": origin.serve("/a.png", file(png()))}]))
    (stored,) = eventually(lambda: list(client.media.list(status="stored")))
    client.media.refresh(stored["sourceId"])
    eventually(lambda: client.media.get(stored["sourceId"])["checkedAt"] != stored["checkedAt"])
    assert origin.log() == [("GET", 200), ("HEAD", 304)]
    (using,), (listed,) = client.media.items(stored["sourceId"]), client.items.list(include="media")
    assert using["media"][0]["permalink"] == listed["media"][0]["permalink"] == stored["permalink"]


def test_webhooks_and_their_real_deliveries(client, origin):
    webhook = client.webhooks.create(origin.serve("/hook", status(200)), "item.created")
    new_secret = client.webhooks.rotate_secret(webhook["id"])
    assert client.webhooks.pause(webhook["id"])["status"] == "paused"
    assert client.webhooks.resume(webhook["id"])["status"] == "active"
    delivery = client.webhooks.test(webhook["id"])
    eventually(lambda: list(client.webhooks.deliveries(webhook["id"], status="delivered")))
    for secret in (webhook["secret"], new_secret):
        event = verify_webhook(origin.visits[0]["body"], origin.visits[0]["headers"], secret)
        assert (event["id"], event["type"]) == (delivery["eventId"], "webhook.test")
    client.webhooks.retry(webhook["id"], delivery["id"])
    eventually(lambda: len(origin.visits) == 2)
    assert list(client.webhooks.list()) == [client.webhooks.get(webhook["id"])]
    client.webhooks.delete(webhook["id"])
    assert list(client.webhooks.list()) == []


def test_a_shops_file_is_previewed_applied_and_undone(client, tmp_path):
    client.items.upsert(item(price=1))
    (tmp_path / "prices.csv").write_text("id;price\n1;2,50\n")
    preview = client.imports.run(tmp_path / "prices.csv", file={"system": "erp"}, dry_run=True)
    (change,) = client.imports.changes(preview["id"], field="price")
    assert (preview["label"], change["fields"]) == ("prices.csv", {"price": {"from": 1, "to": Decimal("2.5")}})

    applied = client.imports.wait(client.imports.apply(preview["id"])["id"])
    assert client.items.get("erp", 1)["price"] == Decimal("2.5")
    client.imports.wait(client.imports.undo(applied["id"])["id"])
    assert client.items.get("erp", 1)["price"] == 1
    eventually(lambda: [change["version"] for change in client.items.history("erp", 1)] == [3, 2, 1])


def test_a_misspelled_option_makes_no_job(client):
    with pytest.raises(TypeError, match="dryrun"):
        client.imports.run([item()], dryrun=True)
    assert list(client.imports.list()) == []


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "packed already"])
def test_a_large_file_goes_to_a_remote_server_packed_once(client, tmp_path, monkeypatch, pack):
    monkeypatch.setattr("catalog_sync.client.imports.is_loopback", lambda url: False)
    noise = random.Random(1)
    content = pack(b"id,name\n" + b"".join(b"%d,%x\n" % (n, noise.getrandbits(1900)) for n in range(300)))
    (tmp_path / "a.csv").write_bytes(content)
    job = client.imports.run(tmp_path / "a.csv", file={"system": "erp"}, dry_run=True)
    assert counted(job) == {"created": 300}
    assert job["fileSizeBytes"] < 0.7 * len(content) if pack is bytes else job["fileSizeBytes"] == len(content)


def test_the_change_feed_is_followed_and_resumed(client):
    start = client.changes.latest()
    client.items.upsert(item(1))
    following = client.changes.pages(start, follow=True)
    first = next(page for page in following if page["changes"])
    client.items.delete("erp", 1)
    second = next(page for page in following if page["changes"])
    assert [(change["type"], change["item"]) for change in second["changes"]] == [("item.deleted", None)]
    assert list(client.changes.pages(first["nextCursor"])) == [second]


def test_search_categories_and_brands(client):
    client.items.bulk_upsert(item(number, category="Mugs", brand=f"B{number % 2}") for number in range(3))
    eventually(lambda: client.search.page("mug", limit=1)["total"] == 3)
    assert [found["externalId"] for found in client.search.items(brand="B0", system="erp")] == ["0", "2"]
    assert list(client.search.categories()) == [{"name": "Mugs", "count": 3}]
    assert [brand["count"] for brand in client.search.brands()] == [2, 1]


def test_a_feed_is_changed_in_part(client, origin):
    tomorrow = datetime.now(UTC) + timedelta(days=1)
    feed = client.feeds.create(origin.url + "/a.csv", 60, start_at=tomorrow, owner="erp", file={"bySku": True})
    assert client.feeds.update(feed["id"], every_minutes=30)["import"] == {"owner": "erp", "file": {"bySku": True}}
    changed = client.feeds.update(feed["id"], options={"dry_run": True})
    assert (changed["everyMinutes"], changed["import"]) == (30, {"dryRun": True})
    assert client.feeds.delete(feed["id"])["outcome"] == "deleted"
