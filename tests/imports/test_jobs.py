import codecs
import gzip
import json
import random
from contextlib import suppress
from itertools import pairwise

import pytest

from catalog_core.base.errors import Unavailable
from catalog_core.base.times import DAY, HOUR, MINUTE, format_time
from catalog_core.imports import listings, service
from catalog_core.imports.phases import split
from catalog_core.imports.reading.lines import MAX_LINE_BYTES, lines_of
from catalog_core.imports.rules import WINDOW
from catalog_core.imports.tasks import account
from tests.support.api import counted, encode, item, jsonl
from tests.support.origin import file, png
from tests.support.world import Died


def test_a_job_from_upload_to_counts(world, api):
    upload = api.post("/imports", {"fileSizeBytes": 1})
    assert (upload.status, upload.data["uploadMethod"], upload.data["contentType"]) == (
        201,
        "PUT",
        "application/x-ndjson",
    )
    path = f"/imports/{upload.data['jobId']}"
    assert api.get(path).data["status"] == "pending"
    assert api.post(f"{path}/start").error["code"] == "unprocessable"
    content = jsonl(item(n) for n in range(9))
    api.upload(upload.data["uploadUrl"], content)
    assert [api.post(f"{path}/start").data["status"] for _ in range(2)] == ["queued", "queued"]
    api.upload(upload.data["uploadUrl"], jsonl([item("swapped in after the start")]))
    while not api.get(path).data["counts"]["processed"]:
        world.step()
    assert 0 < api.get(path).data["progress"] < 100
    job = api.finished(upload.data["jobId"])
    assert (job["status"], job["progress"], job["fileSizeBytes"]) == ("completed", 100, len(content))
    assert job["counts"] == dict.fromkeys(job["counts"], 0) | {"total": 9, "processed": 9, "succeeded": 9, "created": 9}
    assert [api.post(f"{path}/{action}").status for action in ("start", "cancel")] == [409, 409]
    world.clock.advance(31 * DAY)
    assert (api.get(path).status, api.listed("/imports", "imports")) == (404, [])


def test_jobs_are_listed_newest_first(api):
    ids = [api.post("/imports").data["jobId"] for _ in range(5)]
    assert [job["id"] for job in api.listed("/imports?limit=2", "imports")] == ids[::-1]


def test_a_bad_line_fails_alone_under_its_own_number(api):
    lines = [encode(item(1)), b"", b"{broken", b"  ", encode(item(2, price="x")), b'"\xff"', b"[1]", encode(item(3))]
    lines[-1:-1] = [encode(item(4, description="x" * MAX_LINE_BYTES)), encode(item(5, cost=float("nan")))]
    job = api.imported(codecs.BOM_UTF8 + b"\r\n".join(lines))
    assert (job["status"], job["counts"]["total"], job["errorCount"]) == ("completed_with_errors", 8, 6)
    errors = api.errors(job, "?limit=2")
    found = [(error["lineNumber"], error["externalId"]) for error in errors]
    assert found == [(3, None), (5, "2"), (6, None), (7, None), (8, None), (9, "5")]
    assert (errors[0]["rawLine"], errors[1]["errorMessage"][:6], len(errors[4]["rawLine"])) == (
        "{broken",
        "price:",
        4096,
    )
    assert "at most 1 MB" in errors[4]["errorMessage"]
    assert api.errors(job, "?errorType=conflict") == []
    assert api.items().keys() == {"1", "3"}


@pytest.mark.parametrize("seed", range(20))
def test_lines_do_not_depend_on_where_blocks_end(seed):
    noise = random.Random(seed)
    content = bytes(noise.choices(b"ab \r\n\n", k=60))
    cuts = [0, *sorted(noise.sample(range(60), 9)), 60]
    blocks = [content[start:end] for start, end in pairwise(cuts)]
    expected = [(n, text.removesuffix(b"\r")) for n, text in enumerate(content.split(b"\n"), 1) if text.strip()]
    assert [(line.number, line.text) for line in lines_of(blocks)] == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps([item(1), item(2)]).encode(), "JSON array"),
        (json.dumps([item(1)], indent=2).encode("utf-8-sig"), "JSON array"),
        (json.dumps(item()).encode("utf-16"), "UTF-16"),
        (json.dumps(item()).encode("utf-16-be"), "UTF-16"),
        (gzip.compress(jsonl([item()])), "compressed"),
        (b"\n" * 2_000_001, "2,000,000 lines"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_the_wrong_kind_fails_the_job(api, content, cause):
    job = api.imported(content)
    assert (job["status"], cause in job["error"], api.items()) == ("failed", True, {})


def test_an_empty_file_completes(api):
    assert api.imported(b"")["status"] == "completed"


def test_limits_of_size_are_named(api, monkeypatch):
    assert "2 GiB" in api.post("/imports", {"fileSizeBytes": 2**31 + 1}).error["message"]
    monkeypatch.setattr(split, "MAX_CHUNK_BYTES", 500)
    assert "repeated" in api.imported([item()] * 20)["error"]
    monkeypatch.setattr(service, "MAX_FILE_BYTES", 10)
    assert "2 GiB" in api.post(f"/imports/{api.uploaded([item()])}/start").error["message"]


@pytest.mark.parametrize(
    ("body", "path"),
    [
        ({"dryrun": True}, "dryrun"),
        ({"dryRun": "no"}, "dryRun"),
        ({"asOf": "2099-01-01T00:00:00Z"}, "asOf"),
        ({"snapshot": {}}, "snapshot.externalSystem"),
        ({"snapshot": {"externalSystem": "erp", "maxMissingPercent": 101}}, "snapshot.maxMissingPercent"),
        ({"snapshot": {"externalSystem": "erp", "missing": "keep"}}, "snapshot.missing"),
    ],
)
def test_a_bad_option_is_refused(api, body, path):
    assert api.post("/imports", body).paths == [path]


def test_only_so_many_errors_are_kept_and_all_are_counted(api, monkeypatch):
    monkeypatch.setattr(account, "MAX_ERRORS_KEPT", 5)
    monkeypatch.setattr(listings, "MAX_ERRORS_KEPT", 5)
    job = api.imported([b"x"] * 20)
    assert (job["errorCount"], len(api.errors(job, "?limit=2"))) == (20, 5)


def test_a_key_repeated_far_apart(api):
    lines = [item("x", name="First"), item("y"), *(item(n) for n in range(30)), item("x", name="Last"), item("y")]
    job = api.imported(lines)
    assert counted(job) == {"created": 32, "unchanged": 1, "failed": 1}
    (error,) = api.errors(job, "?errorType=duplicate")
    assert (error["lineNumber"], "line 33" in error["errorMessage"], api.read("x")["name"]) == (1, True, "Last")


def test_a_chain_of_ten_skus_across_chunks_and_a_swap(api):
    api.bulk([*(item(n, sku=f"S{n}") for n in range(10)), item("a", sku="A"), item("b", sku="B")])
    lines = [*(item(n, sku=f"S{n + 1}") for n in range(10)), item("a", sku="B"), item("b", sku="A")]
    lines += [item(f"filler{n}") for n in range(40)]
    dry, real = api.imported(lines, dryRun=True), api.imported(lines)
    assert counted(dry) == counted(real) == {"created": 40, "updated": 10, "failed": 2}
    assert api.errors(dry) == api.errors(real, "?errorType=conflict")


def test_an_unchanged_file_makes_no_write_to_items_sources_or_references(world, api, origin):
    origin.otherwise = file(png())
    lines = [item(n, sku=f"S{n}", media=[{"url": f"{origin.url}/{n % 3}"}]) for n in range(12)] + [item("x", sku="S0")]
    options = {"snapshot": {"externalSystem": "erp"}}
    api.imported(lines[:-1], **options)
    writes = world.writes_during(lambda: api.imported(lines, **options))
    assert {resource for call in writes for _, resource in call.needs} == {
        "ImportsTable",
        "ImportsBucket/*",
        "JournalsBucket/*",
        "SplitQueue",
        "ImportQueue",
    }
    assert origin.downloads() == 3


def test_a_live_write_during_a_job_is_never_undone(world, api):
    api.bulk([item(1), item(2), item(3)])
    job_id = api.started([item(n, price=1) for n in (1, 2, 3, 4)])
    world.step()
    api.upsert(item(1, price=2))
    api.on_item("DELETE", 2)
    api.upsert(item(4, price=1))
    assert counted(api.finished(job_id)) == {"stale": 2, "updated": 1, "unchanged": 1}
    assert {key: entry["price"] for key, entry in api.items().items()} == {"1": 2, "3": 1, "4": 1}


def test_a_job_lists_the_change_that_it_made_and_not_the_one_that_it_compared(world, api):
    api.bulk([item(n, price=1, stock=1) for n in (1, 2)])
    job_id = api.started([item(n, price=2, stock=2) for n in (1, 2)], fields=["price", "stock"])
    for _phase in ("split", "compare"):
        world.step()
    api.on_item("PATCH", 1, body={"stock": 5})
    listed = {change["externalId"]: sorted(change["fields"]) for change in api.changes_of(api.finished(job_id))}
    assert listed == {"1": ["price"], "2": ["price", "stock"]}


def test_as_of_orders_jobs_by_the_age_of_their_data(world, api):
    def outcome(price, hours_ago):
        return counted(api.imported([item(price=price)], asOf=format_time(world.clock.now() - hours_ago * HOUR)))

    assert [outcome(1, 5), outcome(2, 6), outcome(3, 4)] == [{"created": 1}, {"stale": 1}, {"updated": 1}]


def test_cancelling_keeps_what_was_written(world, api):
    job_id = api.started([item(n) for n in range(12)])
    while not api.items():
        world.step()
    assert api.post(f"/imports/{job_id}/cancel").data["status"] == "cancelled"
    job = api.finished(job_id)
    assert 0 < len(api.items()) == job["counts"]["created"] < 12


def test_five_jobs_run_at_a_time(world, api):
    running = [api.started([item()]) for _ in range(5)]
    sixth = api.uploaded([item()])
    assert api.post(f"/imports/{sixth}/start").status == 409
    assert world.catalog("other").started([item()])
    api.post(f"/imports/{running[2]}/cancel")
    assert api.post(f"/imports/{sixth}/start").status == 202


def test_a_large_job_queues_only_a_window_of_its_tasks(world, api):
    job_id = api.started([item(n) for n in range(100)])
    most = 0
    while world.step():
        world.dispatch()
        most = max(most, len(world.ready_messages()))
    assert (most, counted(api.finished(job_id))) == (WINDOW, {"created": 100})


def test_chunks_delivered_twice_count_once(world, api):
    job_id = api.started([*(item(n) for n in range(10)), b"x"])
    while world.dispatch() or (ready := world.ready_messages()):
        # The second delivery runs to its end while the first is between its writes and its report.
        def again(call, message=ready[0]):
            if call.operation == "put_object":
                world.before_call = lambda call: None
                world.deliver(message)

        world.before_call = again
        world.deliver(ready[0])
        world.deliver(ready[0])
    job = api.finished(job_id)
    assert (job["counts"]["total"], job["counts"]["processed"], len(api.errors(job)), len(api.items())) == (
        11,
        11,
        1,
        10,
    )


def test_a_chunk_that_keeps_failing_fails_the_job_and_frees_its_slot(world, api):
    def die(call):
        if call.touches("ItemsTable"):
            raise Died

    job_ids = [api.started([item()]) for _ in range(5)]
    world.before_call = die
    for _ in range(45):
        world.clock.advance(MINUTE)
        with suppress(Died):
            world.settle()
    world.before_call = lambda call: None
    assert {"failed 6 times" in api.finished(job_id)["error"] for job_id in job_ids} == {True}
    assert api.imported([item()])["status"] == "completed"


def test_a_line_that_the_store_keeps_refusing_is_a_database_error(world, api):
    def refuse(call):
        if call.operation == "put_item" and call.touches("ItemsTable"):
            raise Unavailable

    world.before_call = refuse
    job = api.imported([item(1, sku="A"), item(2)])
    assert (counted(job), api.errors(job)[0]["errorType"]) == ({"created": 1, "failed": 1}, "database")


@pytest.mark.parametrize(("losses", "status"), [(1, "completed"), (9, "failed")])
def test_a_job_whose_messages_are_lost_still_ends(world, api, losses, status):
    job_id = api.started([item()])
    for _ in range(losses):
        world.dispatch()
        world.ready_messages()
        world.messages.clear()
        world.clock.advance(21 * MINUTE)
        world.invoke("RunSchedule", {})
    assert api.finished(job_id)["status"] == status
