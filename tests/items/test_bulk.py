import random

import pytest

from catalog_core.base.errors import Unavailable
from tests.support.api import item


def test_one_bad_item_fails_alone(api):
    api.upsert(item(1, sku="A"))
    answer = api.bulk([item(1, sku="A"), item(2, price="x"), "text", item(3, sku="A"), item(4), item(5, name="\udc00")])
    assert answer["summary"] == {"created": 1, "updated": 0, "unchanged": 1, "stale": 0, "failed": 4}
    _, bad_price, not_object, conflict, created, _ = answer["results"]
    assert (bad_price["externalId"], bad_price["status"], bad_price["errorType"]) == ("2", "error", "validation")
    assert bad_price["error"].startswith("price: ")
    assert (not_object["externalId"], not_object["error"]) == (None, "must be a JSON object")
    assert (conflict["errorType"], "erp/1" in conflict["error"]) == ("conflict", True)
    assert (created["voopId"], created["contentHash"]) == (api.read(4)["voopId"], api.read(4)["contentHash"])
    assert api.items().keys() == {"1", "4"}


@pytest.mark.parametrize("body", [{"items": []}, {"items": [item()] * 501}, {"items": item()}, {}])
def test_a_bad_list_is_refused_whole(api, body):
    assert api.post("/items/bulk-upsert", body).paths == ["items"]


def test_of_a_repeated_key_the_last_wins(world, api):
    payloads = [item(name="A"), item(name="B"), item(name="B")]
    first = api.bulk(payloads)["results"]
    assert [result.get("errorType", result["status"]) for result in first] == ["duplicate", "unchanged", "created"]
    assert "items.2" in first[0]["error"]
    assert world.writes_during(lambda: api.bulk(payloads)) == []


def test_of_a_repeated_key_the_latest_wins_where_all_have_a_time(api):
    late, early = (item(name=day, sourceUpdatedAt=f"2026-01-{day}T00:00:00Z") for day in ("20", "10"))
    assert api.statuses([late, early]) == ["created", "duplicate"]
    assert api.statuses([late, item(name="none")]) == ["duplicate", "updated"]


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_of_skus_resolves_in_any_order(api, seed):
    api.bulk(item(n, sku=f"S{n}") for n in range(10))
    moves = [item(n, sku=f"S{n + 1}") for n in range(10)] + [item("new", sku="S0")]
    random.Random(seed).shuffle(moves)
    assert api.bulk(moves)["summary"] == {"created": 1, "updated": 10, "unchanged": 0, "stale": 0, "failed": 0}
    assert [list(api.items(f"?sku=S{n}")) for n in (0, 1, 10)] == [["new"], ["0"], ["9"]]


def test_a_closed_swap_is_a_conflict(api):
    api.bulk([item(1, sku="A"), item(2, sku="B")])
    results = api.bulk([item(1, sku="B"), item(2, sku="A")])["results"]
    assert [(r["errorType"], "clear one SKU first" in r["error"]) for r in results] == [("conflict", True)] * 2


def test_a_lasting_conflict_costs_no_write_on_a_re_sync(world, api):
    api.upsert(item("holder", sku="A"))
    payloads = [item(1, sku="B"), item(2, sku="B"), item(3, sku="A"), item(4, sku="C")]
    assert api.statuses(payloads) == ["created", "conflict", "conflict", "created"]
    assert world.writes_during(lambda: api.bulk(payloads)) == []


def test_transactions_stay_within_dynamodb_limits(world, api):
    noise = random.Random(0)
    large = [item(n, sku=f"S{n}", metadata={"x": noise.randbytes(120_000).hex()}) for n in range(16)]
    writes = world.writes_during(lambda: api.bulk(large))
    for call in writes:
        puts = [action["Put"]["Item"] for action in call.params["TransactItems"]]
        assert sum(len(row["doc"]["B"]) for row in puts if "doc" in row) < 4_000_000
    assert len(writes) == 2


def test_a_store_that_fails_while_the_first_rows_are_on_their_way_loses_nothing(world, api):
    def refuse_the_look_at_skus(call):
        if call.operation == "batch_get_item" and call.touches("SkusTable"):
            raise Unavailable

    api.bulk([item(n, price=1) for n in range(61)])
    payloads = [item(0, price=2, sku="new"), *(item(n, price=2) for n in range(1, 61))]
    world.before_call = refuse_the_look_at_skus
    assert api.statuses(payloads) == ["database"] * 61

    world.before_call = lambda call: None
    assert set(api.statuses(payloads)) == {"updated", "unchanged"}
    assert {(entry["price"], entry["version"]) for entry in api.items().values()} == {(2, 2)}
