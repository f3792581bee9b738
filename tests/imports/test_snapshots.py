import pytest

from catalog_core.imports.worker import MAX_RUNS
from tests.support.api import counted, item, jsonl
from tests.support.origin import file, png, status
from tests.support.world import Died

ALL = [item(n, sku=f"S{n}") for n in range(10)]


def snapshot(missing="archive", percent=10):
    return {"snapshot": {"externalSystem": "erp", "missing": missing, "maxMissingPercent": percent}}


def on_sale(api):
    return set(api.items("?externalSystem=erp&status=active"))


@pytest.fixture(autouse=True)
def shop(api):
    api.bulk([*ALL, item("elsewhere", externalSystem="erp2", sku="OTHER")])


def test_what_the_file_lacks_is_archived_by_default(api):
    job = api.imported(ALL[1:], snapshot={"externalSystem": "ERP"})
    assert (job["status"], counted(job)) == ("completed", {"unchanged": 9, "removed": 1})
    assert (api.read(0)["status"], api.read(0)["sku"], len(api.items("?status=active"))) == ("archived", "S0", 10)
    assert counted(api.imported(ALL, **snapshot())) == {"unchanged": 9, "updated": 1}


def test_or_deleted(api):
    assert counted(api.imported(ALL[1:], **snapshot("delete"))) == {"unchanged": 9, "removed": 1}
    assert api.on_item("GET", 0).status == 404


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (jsonl(ALL[2:]), "lacks 2 of the 10 items of 'erp' (20%)"),
        (jsonl(ALL)[:-9], "the key of 1 of its lines cannot be read"),
        (jsonl([*ALL[1:], {"externalId": "0"}]), "the key of 1 of its lines cannot be read"),
        (jsonl(item(f"new{n}") for n in range(40)), "lacks 10 of the 10"),
    ],
    ids=["too many", "cut off", "no system", "all IDs new"],
)
def test_a_guard_removes_nothing_and_the_upserts_apply(api, content, cause):
    job = api.imported(jsonl([item("new")]) + content, **snapshot("delete"))
    assert (job["status"], job["counts"]["removed"]) == ("completed_with_errors", 0)
    (error,) = api.errors(job, "?errorType=snapshot")
    assert (cause in error["errorMessage"], job["errorCount"]) == (True, len(api.errors(job)))
    assert on_sale(api) >= {"new", *map(str, range(10))}


@pytest.mark.parametrize("lines", [[], [item(1, externalSystem="erp2")]])
def test_a_file_with_no_item_of_the_system_removes_nothing_even_at_100_percent(api, lines):
    job = api.imported(lines, **snapshot("delete", 100))
    assert ("no item of that system" in api.errors(job)[0]["errorMessage"], len(on_sale(api))) == (True, 10)


def test_a_failed_line_protects_its_item(api):
    job = api.imported(
        [item(0, price="x"), {"externalSystem": "ERP", "externalId": 1}, *ALL[2:]], **snapshot(percent=50)
    )
    assert (counted(job), len(on_sale(api))) == ({"unchanged": 8, "failed": 2}, 10)


def test_archived_items_count_neither_as_removed_nor_in_the_percentage(api):
    api.imported(ALL[5:], **snapshot(percent=50))
    assert counted(api.imported(ALL[5:], **snapshot(percent=0))) == {"unchanged": 5}
    assert "1 of the 5" in api.errors(api.imported(ALL[6:], **snapshot(percent=19.9)))[0]["errorMessage"]


def test_an_item_written_since_as_of_is_never_removed(world, api):
    job_id = api.started(ALL[2:], **snapshot("delete", 50))
    api.upsert(item("before the scan"))
    while not api.get(f"/imports/{job_id}").data["counts"]["processed"]:
        world.step()
    api.upsert(item(0, name="After the scan"))
    assert api.finished(job_id)["counts"]["removed"] == 1
    assert {"0", "1", "before the scan"} & on_sale(api) == {"0", "before the scan"}


def test_a_job_cancelled_before_its_removals_removes_nothing(world, api):
    job_id = api.started(ALL[1:], **snapshot())
    while not api.get(f"/imports/{job_id}").data["counts"]["processed"]:
        world.step()
    api.post(f"/imports/{job_id}/cancel")
    assert (api.finished(job_id)["counts"]["removed"], len(on_sale(api))) == (0, 10)


def test_a_job_that_fails_before_its_removals_removes_nothing(world, api):
    job_id = api.started(ALL[1:], **snapshot())
    while not api.get(f"/imports/{job_id}").data["counts"]["processed"]:
        world.step()
    world.dispatch()
    world.ready_messages()[0].times_received = MAX_RUNS
    job = api.finished(job_id)
    assert (job["status"], job["counts"]["removed"], len(on_sale(api))) == ("failed", 0, 10)


@pytest.mark.parametrize("missing", ["archive", "delete"])
def test_a_product_with_a_new_id_keeps_its_sku(api, missing):
    job = api.imported([item("new", sku="S0"), *ALL[1:]], **snapshot(missing))
    assert counted(job) == {"created": 1, "unchanged": 9, "removed": 1}
    assert list(api.items("?sku=S0")) == ["new"]
    assert "sku" not in api.items().get("0", {})


def test_an_item_archived_on_an_earlier_night_yields_its_sku_too(api):
    api.imported(ALL[1:], **snapshot())
    assert counted(api.imported([item("new", sku="S0"), *ALL[1:]], **snapshot())) == {"created": 1, "unchanged": 9}


def test_an_item_that_stays_does_not_yield_its_sku(api):
    kept = item(0, sku="S0", status="archived")
    api.upsert(kept)
    job = api.imported([kept, item("a", sku="S0"), item("b", sku="OTHER"), *ALL[1:]], **snapshot())
    assert counted(job) == {"unchanged": 10, "failed": 2}
    refused = api.imported([item("new", sku="S1"), ALL[2]], **snapshot())
    assert [error["errorType"] for error in api.errors(refused)] == ["snapshot", "conflict"]


@pytest.mark.parametrize("missing", ["archive", "delete"])
def test_a_dry_run_counts_as_the_real_run_does_and_changes_nothing(world, api, origin, missing):
    api.webhook(origin.serve("/hook", status(200)))
    picture = [{"url": origin.serve("/a", file(png()))}]
    lines = [item("new", sku="S0", media=picture), item(2, sku="S3"), item(3), item(4, sku="OTHER"), item(5, price="x")]
    lines += [*ALL[6:], item(6, name="Repeat")]
    before = world.rows("ITEMS"), world.rows("SKUS")
    dry = api.imported(lines, dryRun=True, **snapshot(missing, 20))
    assert ((world.rows("ITEMS"), world.rows("SKUS")), origin.visits) == (before, [])
    real = api.imported(lines, **snapshot(missing, 20))
    assert counted(dry) == counted(real) == {"created": 1, "updated": 3, "unchanged": 3, "failed": 3, "removed": 2}
    assert api.errors(dry) == api.errors(real)


@pytest.mark.parametrize("missing", ["archive", "delete"])
def test_a_long_removal_takes_several_rounds_and_survives_its_workers(world, api, missing):
    api.bulk(item(f"old{n}") for n in range(30))

    def die_once_before_each_report(call):
        if call.operation == "put_object" and "remove" in (key := call.params["Key"]) and key not in deaths:
            deaths.add(key)
            raise Died

    deaths, world.before_call = set(), die_once_before_each_report
    job_id = api.started(ALL, **snapshot(missing, 75))
    while not api.get(f"/imports/{job_id}").data["finishedAt"]:
        try:
            world.settle()
            world.clock.advance(200_000_000)
        except Died:
            pass
    assert (counted(api.finished(job_id)), len(on_sale(api))) == ({"unchanged": 10, "removed": 30}, 10)
    assert len(deaths) == 30
