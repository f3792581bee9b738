"""Each kind, from what raises it to what clears it, in the list and in the events."""

from email.utils import formatdate

import pytest
from msgspec.structs import replace
from pydantic import TypeAdapter

from catalog_core.alerts import topics
from catalog_core.background.repair import repair
from catalog_core.base.times import DAY, HOUR, MINUTE, SECOND
from catalog_core.channels.store import all_channels, channels_of
from catalog_core.feeds.service import all_feeds
from catalog_core.feeds.store import feeds_of
from catalog_core.webhooks.store import all_webhooks, webhooks_of
from catalog_core.webhooks.views import Event
from tests.receivers.shop import Shop, product, signed
from tests.support.api import item
from tests.support.origin import file, png, status

NOT_A_TABLE = b"<html><body>Sign in</body></html>"


def once(kind):
    return [("raised", kind), ("cleared", kind)]


def failed_import(api, name):
    return api.imported(NOT_A_TABLE, file={"name": name, "system": "erp"})


def test_a_feed_that_fails_until_a_run_goes_through(shop):
    shop.add_feed(status(404))
    (alert,) = shop.alerts()
    assert alert["message"] == (
        "The scheduled file “items.csv” is not coming in: the server said that nothing is at this address (code 404). "
        "Check its address and login with whoever provides it, then fetch it again."
    )
    assert alert["consoleUrl"] == f"https://api.example/live/console{shop.feed}"
    shop.run_feed(works=False)
    assert (shop.alerts(), shop.told()) == ([alert], [("raised", "feed_failed")])
    shop.run_feed(works=True)
    events = shop.receiver.events()
    assert (shop.alerts(), shop.told(), [event["data"] for event in events]) == ([], once("feed_failed"), [alert] * 2)
    assert TypeAdapter(list[Event]).validate_python(events, strict=True) == events


def test_a_held_import_until_it_is_applied(shop, api):
    api.bulk(item(n, price=10) for n in range(6))
    lines = [item(n, price=1000) for n in range(6)]
    api.imported(lines, dryRun=True)
    job = api.imported(lines, label="prices.csv")
    (alert,) = shop.alerts()
    assert (alert["kind"], alert["resourceId"]) == ("import_held", job["id"])
    assert alert["message"].startswith("The file “prices.csv” is waiting for your OK: 6 of the 6 lines")
    assert [word for word in ("catalog-sync", "/imports", "maxSuspect") if word in alert["message"]] == []
    api.applied(job)
    assert (shop.alerts(), shop.told()) == ([], once("import_held"))


def test_a_failed_import_outlasts_other_jobs_until_its_file_comes_again_or_for_a_week(shop, api, monkeypatch):
    monkeypatch.setattr(topics, "NEWEST_JOBS_READ", 1)
    begun_first = api.uploaded(NOT_A_TABLE, file={"name": "slow.csv", "system": "erp"})
    failed_import(api, "night.csv")
    api.post("/imports")
    api.post(f"/imports/{begun_first}/start")
    assert shop.kinds() == ["import_failed"] * 2
    assert api.listed("/alerts?limit=1", "alerts") == shop.alerts()
    api.imported(b"id,name\n1,Mug\n", file={"name": "night.csv", "system": "erp"})
    assert [alert["resourceId"] for alert in shop.alerts()] == [begun_first]
    shop.world.advance(7 * DAY + MINUTE)
    assert (shop.alerts(), sorted(shop.told())) == ([], sorted(once("import_failed") * 2))


def test_a_feed_is_late_by_time_alone_until_a_newer_file_comes(shop, world):
    def dated(content):
        return file(content, **{"Last-Modified": formatdate(world.clock.now() // SECOND, usegmt=True)})

    shop.add_feed(dated(b"id,name\n1,Mug\n"), name="Acme", lateAfterHours=2)
    world.advance(2 * HOUR - MINUTE)
    assert (shop.alerts(), shop.told()) == ([], [])
    world.advance(2 * MINUTE)
    assert shop.told() == [("raised", "late")]
    assert "“Acme” is late: its newest version is of 1 January 2027, 00:00 UTC, more than 2 hours ago." in str(
        shop.alerts()
    )
    shop.host.serve("/token/items.csv", dated(b"id,name\n1,Cup\n"))
    shop.api.post(f"{shop.feed}/run")
    assert (shop.alerts(), shop.told()) == ([], once("late"))


def test_a_profile_is_late_until_a_file_comes_or_it_is_deleted(shop, api, world):
    api.call("PUT", "/profiles/acme", {"import": {"file": {"system": "erp"}}, "lateAfterHours": 24})
    api.call("PUT", "/profiles/never", {"import": {"file": {"system": "erp"}}})
    world.settle()
    world.advance(DAY + MINUTE)
    assert [(alert["resourceId"], "none has come" in alert["message"]) for alert in shop.alerts()] == [("acme", True)]
    api.imported(b"id,name\n1,Mug\n", profile="acme")
    assert (shop.alerts(), shop.told()) == ([], once("late"))
    world.advance(DAY + MINUTE)
    api.call("DELETE", "/profiles/acme")
    assert (shop.alerts(), shop.told()) == ([], once("late") * 2)


def test_a_receiver_until_a_delivery_goes_through_or_it_is_deleted(shop, api):
    shopify = Shop(api)
    shopify.update(product(1, 1, {11: "A"}, price="free"))
    (alert,) = shop.alerts()
    assert alert["message"].startswith('A change in the Shopify shop “shopify” did not come in: "Mug 1" (product 1)')
    shopify.update(product(1, 2, {11: "A"}))
    assert (shop.alerts(), shop.told()) == ([], once("receiver_failed"))
    shopify.update(product(1, 3, {11: "A"}, price="free"))
    api.call("DELETE", shopify.path)
    assert (shop.alerts(), shop.told()) == ([], once("receiver_failed") * 2)


def test_a_channel_that_is_held_and_one_that_fails(shop, api, world):
    api.bulk(item(n) for n in range(25))
    channel = api.post("/channels", {"name": "Partner", "format": "jsonl"}).data
    path = f"/channels/{channel['id']}"
    world.settle()
    api.bulk(item(n, status="draft") for n in range(22))
    api.post(f"{path}/build")
    assert "“Partner” is waiting for your OK: its new file would list 3 of the 25 items" in shop.alerts()[0]["message"]
    api.post(f"{path}/publish")
    assert (shop.alerts(), shop.told()) == ([], once("channel_held"))
    (stored,) = all_channels(world.runtime, "shop")
    channels_of(world.runtime).put(replace(stored, last_build=replace(stored.last_build, outcome="failed", error="x")))
    assert shop.kinds() == ["channel_failed"]
    api.call("DELETE", path)
    assert (shop.alerts(), shop.told()) == ([], once("channel_held") + once("channel_failed"))


def test_a_failing_webhook_is_told_to_the_others_only(shop, api, world):
    hook = api.webhook(shop.host.serve("/secret-path", status(500)))
    api.bulk(item(n) for n in range(4))
    assert shop.alerts() == []
    api.upsert(item("fifth"))
    (alert,) = shop.alerts()
    assert (alert["resourceId"], "secret-path" in alert["message"]) == (hook["id"], False)
    shop.host.serve("/secret-path", status(200))
    world.advance(MINUTE)
    assert (shop.alerts(), shop.told()) == ([], once("webhook_failing"))
    assert {delivery["eventType"] for delivery in api.deliveries(hook)} == {"item.created"}


@pytest.mark.parametrize("answer", [status(404), status(503)])
def test_images_until_no_item_uses_one_that_fails(shop, api, answer):
    bad = {"url": shop.host.serve("/a.png", answer) + "?X-Amz-Signature=hush"}
    api.bulk([item(1, media=[bad]), item(2, media=[bad])])
    (alert,) = shop.alerts()
    assert (alert["message"][:31], "hush" in alert["message"]) == ("1 picture could not be fetched:", False)
    api.upsert(item(1, media=[{"url": shop.host.serve("/b.png", file(png()))}]))
    assert shop.told() == [("raised", "images_failing")]
    api.on_item("DELETE", 2)
    assert (shop.alerts(), shop.told()) == ([], once("images_failing"))


def test_an_alert_goes_with_its_subject(shop, api):
    shop.add_feed(status(404))
    hook = f"/webhooks/{api.webhook(shop.host.serve('/gone', status(410)), ['item.*'])['id']}"
    api.upsert(item())
    assert shop.kinds() == ["webhook_failing", "feed_failed"]
    for path, kind in ((shop.feed, "feed_failed"), (hook, "webhook_failing")):
        api.call("DELETE", path)
        assert shop.told()[-1] == ("cleared", kind)
    assert shop.alerts() == []


def test_what_went_wrong_before_there_were_alerts_is_listed_at_once_and_told_by_repair(shop, api, world, monkeypatch):
    with monkeypatch.context() as before:
        before.setattr("catalog_core.alerts.projector.review", lambda *_: None)
        failed_import(api, "night.csv")
        shop.add_feed(file(b"id,name\nold,Mug\n", **{"Last-Modified": "Sun, 01 Nov 2026 00:00:00 GMT"}))
        (old,) = all_feeds(world.runtime, "shop")
        feeds_of(world.runtime).put(replace(old, last_file=None, applied_file=None, newest_read_at=None))
        shop.add_feed(status(404))
        api.webhook(shop.host.serve("/hook", status(500)), ["item.*"])
        api.bulk([item(1, media=[{"url": shop.host.url + "/none.png"}]), *(item(n) for n in range(2, 6))])
        world.settle()
        webhooks_of(world.runtime).put_many([replace(w, health=None) for w in all_webhooks(world.runtime, "shop")])
        world.take_changes()
    kinds = ["feed_failed", "images_failing", "import_failed", "late", "webhook_failing"]
    assert (sorted(shop.kinds()), shop.told()) == (kinds, [])
    repair(world.runtime)
    assert sorted(shop.told()) == [("raised", kind) for kind in kinds]


def test_an_idle_catalog_costs_the_scheduler_one_read_even_with_an_alert(shop, world):
    shop.add_feed(status(404))
    world.advance(HOUR)
    world.calls.clear()
    world.advance(MINUTE)
    assert [call.operation for call in world.calls if call.touches("WebhooksTable")] == ["query"]


def test_only_the_own_catalog_and_only_with_the_scope_to_read(shop, world):
    shop.add_feed(status(404))
    assert world.catalog("other").listed("/alerts", "alerts") == []
    assert world.catalog(scopes=["catalog:write"]).get("/alerts").status == 403


def test_a_shop_that_keeps_signing_with_another_secret(world, api, shop):
    shopify = Shop(api)

    def refused_after(wait):
        world.advance(wait)
        assert shopify.post(*signed("products/update", product(1, 1, {11: "A"}), secret="another")) == 401
        return shop.kinds()

    assert [refused_after(0), refused_after(0), refused_after(2 * MINUTE)] == [[], [], ["receiver_failed"]]
    assert "another secret" in shopify.receiver["lastError"]
    shopify.update(product(1, 1, {11: "A"}))
    assert (shopify.receiver["lastError"], refused_after(2 * MINUTE)) == (None, [])
    assert shop.told() == [("raised", "receiver_failed"), ("cleared", "receiver_failed")]
