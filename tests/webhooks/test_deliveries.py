import hashlib
import hmac
import time
from threading import Barrier

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from catalog_core.aws.dynamo import Table
from catalog_core.base.times import DAY, HOUR, MINUTE, SECOND, parse_time
from catalog_core.webhooks.deliver import deliver_lane
from tests.support.api import item
from tests.support.live import race
from tests.support.origin import status
from tests.support.world import Died

SCHEDULE = [5 * SECOND, 25 * SECOND, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, 2 * HOUR, 6 * HOUR]


@pytest.fixture
def hook(api, origin):
    webhook = api.webhook(origin.serve("/hook", status(200)))
    return webhook | {"path": f"/webhooks/{webhook['id']}"}


def by_the_contract(secret, headers, body):
    parts = dict(part.split("=") for part in headers["X-Voop-Signature"].split(","))
    return parts["v1"] == hmac.new(secret.encode(), parts["t"].encode() + b"." + body, hashlib.sha256).hexdigest()


def by_the_library(secret, headers, body):
    try:
        return bool(Webhook(secret).verify(body, dict(headers)))
    except WebhookVerificationError:
        return False


def sent_now(world, api, origin, hook):
    """A delivery signed with the real time, which the library checks."""
    api.post(f"{hook['path']}/test")
    world.settle()
    return origin.visits[-1]["headers"], origin.visits[-1]["body"]


@pytest.mark.parametrize("verify", [by_the_contract, by_the_library])
def test_both_signatures_verify_and_reject_a_changed_body(world, api, origin, hook, verify):
    world.clock.advance(time.time_ns() // 1000 - world.clock.now())
    headers, body = sent_now(world, api, origin, hook)
    assert [verify(hook["secret"], headers, content) for content in (body, body + b" ")] == [True, False]
    assert (headers["X-Voop-Event-Id"], headers["X-Voop-Event-Type"]) == (origin.events()[0]["id"], "webhook.test")


@pytest.mark.parametrize(("ago", "old_works"), [(23 * HOUR, True), (25 * HOUR, False)])
def test_the_old_secret_signs_the_standard_header_for_24_hours(world, api, origin, hook, ago, old_works):
    world.clock.advance(time.time_ns() // 1000 - world.clock.now() - ago)
    secrets = [api.post(f"{hook['path']}/rotate-secret").data["secret"], hook["secret"]]
    world.clock.advance(ago)
    delivery = sent_now(world, api, origin, hook)
    assert [by_the_library(secret, *delivery) for secret in secrets] == [True, old_works]
    assert [by_the_contract(secret, *delivery) for secret in secrets] == [True, False]


def test_a_rotation_whose_answer_was_lost_keeps_the_old_secret(world, api, origin, hook, monkeypatch):
    def lose_the_answer(table, row, condition):
        monkeypatch.undo()
        table.put(row, condition)
        # Another writer, so that the rotation cannot recognise its own revision.
        api.post(f"{hook['path']}/pause")
        return False

    world.clock.advance(time.time_ns() // 1000 - world.clock.now())
    monkeypatch.setattr(Table, "put", lose_the_answer)
    secrets = [api.post(f"{hook['path']}/rotate-secret").data["secret"], hook["secret"]]
    api.post(f"{hook['path']}/resume")
    delivery = sent_now(world, api, origin, hook)
    assert [by_the_library(secret, *delivery) for secret in secrets] == [True, True]


def test_the_whole_retry_schedule_then_a_manual_retry(world, api, origin, hook):
    origin.serve("/hook", status(500))
    api.upsert(item())
    world.settle()
    for attempts, wait in enumerate(SCHEDULE, 1):
        (delivery,) = api.deliveries(hook, "?status=pending")
        until_next = parse_time(delivery["nextAttemptAt"]) - world.clock.now()
        assert (delivery["attempts"], delivery["lastStatusCode"]) == (attempts, 500)
        assert wait - SECOND < until_next < 1.2 * wait
        world.advance(until_next - SECOND)
        assert len(origin.visits) == attempts
        world.advance(2 * SECOND)
    world.advance(DAY)
    (delivery,) = api.deliveries(hook, "?status=exhausted")
    assert (delivery["attempts"], delivery["nextAttemptAt"], len({v["body"] for v in origin.visits})) == (8, None, 1)
    origin.serve("/hook", status(200))
    assert api.post(f"{hook['path']}/deliveries/{delivery['id']}/retry").status == 202
    world.settle()
    assert [(d["status"], d["attempts"], d["lastError"]) for d in api.deliveries(hook)] == [("delivered", 9, None)]
    world.clock.advance(30 * DAY)
    assert api.deliveries(hook) == []


def test_20_exhausted_deliveries_in_a_row_disable_the_webhook(world, api, origin, hook):
    def exhaust(ids):
        origin.serve("/hook", status(500))
        api.bulk(item(n) for n in ids)
        for _ in range(8):
            world.advance(8 * HOUR)
        return api.get(hook["path"]).data["status"]

    assert exhaust(["first"]) == "active"
    origin.serve("/hook", status(200))
    sent_now(world, api, origin, hook)
    assert [exhaust(range(19)), exhaust(["last"])] == ["active", "disabled"]
    api.upsert(item("while disabled"))
    world.settle()
    assert api.deliveries(hook, "?status=pending") == []
    assert api.post(f"{hook['path']}/resume").data["status"] == exhaust(["again"]) == "active"


def test_a_410_disables_the_webhook_at_once(world, api, origin, hook):
    origin.serve("/hook", status(410))
    for number in (1, 2):
        api.upsert(item(number))
        world.advance(DAY)
    assert (api.get(hook["path"]).data["status"], len(origin.visits)) == ("disabled", 1)
    assert [(d["status"], d["lastStatusCode"]) for d in api.deliveries(hook)] == [("exhausted", 410)]


@pytest.fixture
def exhausted(world, api, origin, hook, monkeypatch):
    """One delivery has arrived, and 20 are exhausted, which has disabled the webhook. They fill several pages."""
    monkeypatch.setattr("catalog_core.webhooks.rules.RETRIES", ())
    monkeypatch.setattr("catalog_core.webhooks.retry_all.PAGE", 6)
    sent_now(world, api, origin, hook)
    origin.serve("/hook", status(500))
    api.bulk(item(n) for n in range(20))
    world.settle()
    assert api.get(hook["path"]).data["status"] == "disabled"
    origin.visits.clear()
    return sorted(delivery["eventId"] for delivery in api.deliveries(hook, "?status=exhausted"))


@pytest.mark.parametrize(("answer", "outcome"), [(200, "delivered"), (500, "exhausted")])
def test_one_request_retries_each_exhausted_delivery_once(world, api, origin, hook, exhausted, answer, outcome):
    origin.serve("/hook", status(answer))
    answers = [api.post(f"{hook['path']}/retry") for _ in range(2)]
    assert [(each.status, each.data["status"]) for each in answers] == [(202, "active")] * 2
    world.settle()
    world.advance(DAY)
    assert sorted(event["id"] for event in origin.events()) == exhausted
    assert {d["status"] for d in api.deliveries(hook) if d["eventId"] in exhausted} == {outcome}
    assert [row for row in world.rows("WEBHOOKS") if row["kind"]["S"] == "retry"] == []


def test_a_retry_of_all_outlives_its_worker_and_leaves_a_pause_alone(world, api, origin, hook, exhausted):
    def die_on_the_second_page(call):
        if call.function == "DeliverWebhooks" and "#deliveries#" in str(call.params.get("ExclusiveStartKey")):
            raise Died

    api.post(f"{hook['path']}/pause")
    assert api.post(f"{hook['path']}/retry").data["status"] == "paused"
    world.before_call = die_on_the_second_page
    with pytest.raises(Died):
        world.settle()
    world.before_call = lambda call: None
    assert len(api.deliveries(hook, "?status=pending")) == 5
    world.advance(HOUR)
    assert (len(api.deliveries(hook, "?status=pending")), origin.visits) == (20, [])


def test_deliveries_wait_while_it_is_paused(world, api, origin, hook):
    assert api.post(f"{hook['path']}/pause").data["status"] == "paused"
    api.bulk([item(1), item(2)])
    for _ in range(4):
        world.advance(DAY)
    assert (origin.visits, len(api.deliveries(hook, "?status=pending"))) == ([], 2)
    api.post(f"{hook['path']}/resume")
    world.settle()
    assert len(origin.events()) == 2


def test_a_deleted_webhook_gets_nothing_more(world, api, origin, hook):
    api.upsert(item())
    world.dispatch()
    assert [api.call("DELETE", hook["path"]).status for _ in range(2)] == [200, 404]
    world.settle()
    assert origin.visits == []


def test_ten_requests_are_in_flight_at_most(world, api, origin, hook):
    full = Barrier(10, timeout=4)
    origin.serve("/hook", lambda visit: (full.wait(), visit.reply()))
    api.bulk(item(n) for n in range(30))
    world.settle()
    assert (origin.most_at_once, len(origin.connections), len(api.deliveries(hook, "?status=delivered"))) == (
        10,
        10,
        30,
    )


def test_a_429_holds_back_all_of_the_webhook(world, api, origin, hook):
    origin.serve("/hook", status(429, Retry_After="600"))
    api.upsert(item("first"))
    world.settle()
    origin.serve("/hook", status(200))
    api.bulk(item(n) for n in range(5))
    world.advance(9 * MINUTE)
    assert len(origin.visits) == 1
    world.advance(2 * MINUTE)
    assert len(api.deliveries(hook, "?status=delivered")) == 6


def endless(visit):
    visit.reply(200, length=None)
    while True:
        visit.wfile.write(bytes(65536))


def test_only_the_head_of_an_answer_is_needed(world, api, origin, hook):
    origin.serve("/hook", endless)
    sent_now(world, api, origin, hook)
    assert api.deliveries(hook)[0]["status"] == "delivered"


def test_a_receiver_that_hangs_is_a_failure(world, api, origin, hook):
    origin.serve("/hook", origin.hang)
    api.upsert(item())
    world.dispatch()
    deliver_lane(world.runtime, world.ready_messages()[0].body, answer_seconds=0.2)
    assert [(d["lastStatusCode"], d["lastError"]) for d in api.deliveries(hook)] == [
        (None, "the host took too long to answer")
    ]


def test_a_redirect_is_not_followed_and_the_guard_applies(world, api, origin, hook):
    origin.serve("/hook", status(307, Location="/elsewhere"))
    sent_now(world, api, origin, hook)
    assert api.deliveries(hook)[0]["lastStatusCode"] == 307
    world.settings["OUTBOUND_ALLOW"] = "public"
    world.advance(MINUTE)
    assert ("OutboundAllow" in api.deliveries(hook)[0]["lastError"], len(origin.visits)) == (True, 1)


def test_the_secret_is_shown_only_once(api, hook):
    assert hook["secret"].startswith("whsec_")
    assert "whsec_" not in api.get("/webhooks").text + api.get(hook["path"]).text


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ({"url": "http://receiver.example/", "events": ["*"]}, "url"),
        ({"url": "receiver", "events": ["*"]}, "url"),
        ({"url": "https://receiver.example/", "events": ["item.made"]}, "events.0"),
        ({"url": "https://receiver.example/", "events": []}, "events"),
    ],
)
def test_a_bad_webhook_is_refused(api, body, path):
    assert api.post("/webhooks", body).paths == [path]


def test_a_catalog_has_20_webhooks_however_they_race(api):
    body = {"url": "https://receiver.example/", "events": ["*"]}
    batches = race(*[lambda: [api.post("/webhooks", body).status for _ in range(6)]] * 4)
    assert sorted(code for batch in batches for code in batch) == [201] * 20 + [409] * 4
    api.call("DELETE", f"/webhooks/{api.listed('/webhooks?limit=7', 'webhooks')[19]['id']}")
    assert api.post("/webhooks", body).status == 201
