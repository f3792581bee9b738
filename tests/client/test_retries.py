import json
from email.utils import formatdate
from time import time

import pytest

from catalog_sync import ApiError, Client, Unreachable
from catalog_sync.client.retries import Retries
from catalog_sync.local.stack import free_port
from tests.client.scripted import KEY, failure, hang_up, script, success
from tests.support.api import item
from tests.support.live import eventually
from tests.support.origin import status

ACT_EVERY_TIME = {
    "delete": lambda client: client.items.delete("erp", 1),
    "upsert if": lambda client: client.items.upsert(item(), if_match="abc"),
    "patch if": lambda client: client.items.patch("erp", 1, {}, if_match="abc"),
    "rotate": lambda client: client.webhooks.rotate_secret("w"),
    "test": lambda client: client.webhooks.test("w"),
    "redeliver": lambda client: client.webhooks.retry("w", "d"),
}
acts_every_time = pytest.mark.parametrize("call", ACT_EVERY_TIME.values(), ids=ACT_EVERY_TIME)


def job(state):
    started = None if state == "pending" else "2027-01-01T00:00:00Z"
    return success(id="j", status=state, startedAt=started, finishedAt=started if state == "completed" else None)


def test_an_upsert_is_retried_with_growing_pauses(scripted, origin, pauses):
    script(origin, hang_up, status(502), failure(500), success(outcome="created"))
    assert scripted.items.upsert(item()) == {"outcome": "created"}
    assert (len(pauses), pauses) == (3, sorted(pauses))


def test_retries_run_out_and_a_refusal_has_none(scripted, origin):
    script(origin, failure(409, "conflict"), failure(503, "unavailable"))
    for code, requests_so_far in (("conflict", 1), ("unavailable", 5)):
        with pytest.raises(ApiError, match=code):
            scripted.items.upsert(item())
        assert len(origin.visits) == requests_so_far


@pytest.mark.parametrize("spell", [str, lambda seconds: formatdate(time() + seconds + 30, usegmt=True)])
def test_retry_after_is_kept_to(scripted, origin, pauses, spell):
    script(origin, failure(429, headers={"Retry-After": spell(40)}), success())
    scripted.items.get("erp", 1)
    assert pauses[0] >= 40


def test_a_very_long_retry_after_goes_to_the_caller(scripted, origin, pauses):
    script(origin, failure(429, headers={"Retry-After": "3600"}))
    with pytest.raises(ApiError) as refused:
        scripted.items.get("erp", 1)
    assert (refused.value.retry_after, pauses) == (3600, [])


@acts_every_time
@pytest.mark.parametrize("lost", [hang_up, failure(500), failure(503)], ids=["hang up", "500", "503"])
def test_what_acts_every_time_is_not_retried_blindly(scripted, origin, call, lost):
    script(origin, lost, success(secret="s"))
    with pytest.raises((ApiError, Unreachable)):
        call(scripted)
    assert len(origin.visits) == 1


@acts_every_time
def test_but_it_is_after_a_429(scripted, origin, call):
    script(origin, failure(429), success(secret="s"))
    call(scripted)
    assert len(origin.visits) == 2


def test_and_after_a_refused_connection(pauses):
    with Client(f"http://127.0.0.1:{free_port()}", KEY) as client:
        client.transport.retries = Retries(2, pauses.append)
        with pytest.raises(Unreachable, match=r"Cannot connect to 127\.0\.0\.1:\d+: Connection refused"):
            client.items.delete("erp", 1)
    assert len(pauses) == 2


def test_a_delete_with_a_voop_id_survives_a_lost_answer(scripted, origin):
    script(origin, hang_up, failure(404, "not_found"))
    assert scripted.items.delete("erp", 1, voop_id="v") == {"outcome": "deleted"}
    with pytest.raises(ApiError, match="not_found"):
        scripted.items.delete("erp", 1, voop_id="v")


CREATES = {
    "import": lambda client: client.imports.create(),
    "feed": lambda client: client.feeds.create("https://a.example", 5),
    "undo": lambda client: client.imports.undo("j"),
    "webhook": lambda client: client.webhooks.create("https://a.example"),
}


@pytest.mark.parametrize("create", CREATES.values(), ids=CREATES)
def test_a_retry_has_the_same_idempotency_key_and_a_new_call_another(scripted, origin, create):
    script(origin, hang_up, success())
    create(scripted), create(scripted)
    first, retry, second = (visit["headers"]["Idempotency-Key"] for visit in origin.visits)
    assert first == retry != second


def test_a_job_that_ended_behind_a_lost_answer_was_started(scripted, origin):
    script(origin, hang_up, failure(409, "conflict"), job("completed"))
    assert scripted.imports.start("j")["status"] == "completed"


def test_a_job_waits_for_room_and_is_polled_often(scripted, origin, pauses):
    full = [failure(409, "conflict"), job("pending")]
    script(origin, *full, *full, job("queued"), *[job("processing")] * 20, job("completed"))
    assert scripted.imports.wait("j", start=True)["status"] == "completed"
    assert [visit["method"] for visit in origin.visits].count("POST") == 3
    assert max(pauses[2:]) <= 0.5


def test_an_upload_is_sent_whole_again(scripted, origin):
    script(origin, status(503), status(200))
    scripted.imports.upload({"uploadUrl": origin.url, "contentType": "application/x-ndjson"}, [{"a": 1}, b"{}\n"])
    assert [visit["body"] for visit in origin.visits] == [b'{"a":1}\n{}\n'] * 2


def bulk_endpoint(origin, busy=()):
    """Each ID in `busy` fails once for each time that it is listed. Gives the IDs of each request."""
    busy, received = list(busy), []

    def result(name):
        if name not in busy:
            return {"externalId": name, "status": "created"}
        busy.remove(name)
        return {"externalId": name, "status": "error", "errorType": "database"}

    def answer(visit):
        received.append([entry["externalId"] for entry in json.loads(visit.body)["items"]])
        success(results=[result(name) for name in received[-1]])(visit)

    script(origin, answer)
    return received


def test_bulk_is_cut_by_count_and_by_bytes(scripted, origin):
    received = bulk_endpoint(origin)
    assert scripted.items.bulk_upsert([])["results"] == received == []
    scripted.items.bulk_upsert(item(n) for n in range(1000))
    scripted.items.bulk_upsert(item(n, description="é" * 50_000) for n in range(50))
    assert [len(names) for names in received] == [500, 500, 38, 12]
    assert max(len(visit["body"]) for visit in origin.visits) <= 4_000_000


def test_busy_entries_are_sent_again_before_the_next_chunk(scripted, origin):
    received = bulk_endpoint(origin, busy=["3", *["7"] * 9])
    answer = scripted.items.bulk_upsert(item(n) for n in range(501))
    assert received[1:] == [["3", "7"], ["7"], ["7"], ["500"]]
    assert [result["externalId"] for result in answer["results"] if result["status"] == "error"] == ["7"]


def test_an_item_that_cannot_be_sent_fails_alone(scripted, origin):
    received = bulk_endpoint(origin)
    items = [item(0, name=object()), item(1), item(2, name="\ud800"), item(3, name="x" * 5_000_000), item(4)]
    results = scripted.items.bulk_upsert(items)["results"]
    assert received == [["1", "4"]]
    assert [result.get("errorType") for result in results] == ["validation", None, "validation", "validation", None]


def test_a_list_goes_on_past_an_empty_page(scripted, origin):
    script(origin, success(items=[], nextCursor="a"), success(items=[{"name": "A"}], nextCursor=None))
    assert list(scripted.items.list()) == [{"name": "A"}]
    assert "cursor=a" in origin.visits[1]["target"]


def test_the_next_page_is_fetched_meanwhile_and_its_error_waits_its_turn(scripted, origin):
    script(origin, success(items=[{"price": 1.5}, {}], nextCursor="a"), failure(403, "forbidden"))
    lines = scripted.items.export()
    assert next(lines) == b'{"price": 1.5}'
    eventually(lambda: len(origin.visits) == 2)
    assert next(lines) == b"{}"
    with pytest.raises(ApiError, match="forbidden"):
        next(lines)


def test_a_search_waits_for_its_index_but_not_for_ever(scripted, origin):
    building = failure(503, "unavailable", {"Retry-After": "2"})
    script(origin, *[building] * 20, success(items=[{"name": "A"}], nextCursor=None), building)
    assert list(scripted.search.items("a")) == [{"name": "A"}]
    scripted.search.patience = 1
    with pytest.raises(ApiError, match="unavailable"):
        list(scripted.search.brands())
