from itertools import product

import pytest
from botocore.exceptions import ClientError

from catalog_core.aws import partiql
from catalog_core.aws.dynamo import ConditionalPut, Key, Written
from tests.faults.injector import Injector

YES, NO, UNAVAILABLE = Written
ATTRIBUTES = ("rev", "doc", "note")


def row(sk, rev="r1", **more):
    return Key("shop#0", str(sk)).wire() | {"rev": {"S": rev}} | more


def new_rows(count):
    return [ConditionalPut(row(n), None) for n in range(count)]


@pytest.fixture
def table(world):
    return world.runtime.table("ITEMS")


def test_each_put_has_its_own_condition(world, table):
    table.write_many([row(n, note={"S": "old"}) for n in "abc"])
    world.take_changes()
    changed = row("a", "r2", doc={"B": "AP8="})
    puts = [(changed, "r1"), (row("b", "r2"), "r0"), (row("c", "r2"), None), (row("d"), None), (row("e"), "r1")]
    assert table.put_each([ConditionalPut(*put) for put in puts], ATTRIBUTES) == [YES, NO, NO, YES, NO]
    assert world.calls[-1].needs == {("dynamodb:PartiQLUpdate", "ItemsTable"), ("dynamodb:PartiQLInsert", "ItemsTable")}
    assert world.rows("ITEMS") == [changed, row("b", note={"S": "old"}), row("c", note={"S": "old"}), row("d")]
    (batch,) = world.take_changes()
    images = [(record["dynamodb"].get("OldImage"), record["dynamodb"]["NewImage"]) for record in batch["Records"]]
    assert images == [(row("a", note={"S": "old"}), changed), (None, row("d"))]


def test_the_statements_have_these_shapes():
    update = partiql.put("t", row("a", doc={"S": "x"}), "r0", ATTRIBUTES)["Statement"]
    assert update == 'UPDATE "t" SET "rev"=? SET "doc"=? REMOVE "note" WHERE "pk"=? AND "sk"=? AND "rev"=?'
    assert (
        partiql.put("t", row("a"), None, ATTRIBUTES)["Statement"] == "INSERT INTO \"t\" VALUE {'pk':?,'sk':?,'rev':?}"
    )


@pytest.mark.parametrize(
    ("count", "calls"),
    [(0, []), (1, ["put_item"]), (25, ["batch_execute_statement"]), (51, ["batch_execute_statement"] * 3)],
)
def test_puts_go_25_to_a_call(world, table, count, calls):
    assert table.put_each(new_rows(count), ATTRIBUTES) == [YES] * count
    assert [call.operation for call in world.calls] == calls


def test_large_rows_go_in_smaller_batches():
    statements = [partiql.put("t", row(n, doc={"S": "x" * 390_000}), None, ATTRIBUTES) for n in range(25)]
    assert [len(batch) for batch in partiql.batches(statements)] == [10, 10, 5]


@pytest.mark.parametrize(
    ("fault", "results", "stored"),
    [("partly done", [YES] * 4, 4), ("conflict", [YES, YES, NO, NO], 2), ("answer lost", [NO] * 4, 4)],
)
def test_a_batch_that_goes_wrong(world, table, fault, results, stored):
    with Injector(fault, 0).on(world.aws):
        assert table.put_each(new_rows(4), ATTRIBUTES) == results
    assert len(world.rows("ITEMS")) == stored


def test_an_invalid_put_is_an_error(table):
    with pytest.raises(ClientError, match="ValidationError"):
        table.put_each([*new_rows(1), ConditionalPut(row("big", doc={"S": "x" * 500_000}), None)], ATTRIBUTES)
    with pytest.raises(ValueError, match="doc"):
        table.put_each([ConditionalPut(row("a", doc={"S": "x"}), None)], ("rev",))


def test_a_query_gives_the_keys_within_its_bounds(world, table):
    keys = ["a", "b", "b1", "b3", "bé", "c"]
    table.write_many([row(key) for key in keys])
    bounds = [None, "a", "b", "b2", "b3", "d"]
    for prefix, after, through, descending in product(["", "b"], bounds, bounds, [False, True]):
        expected = [
            key
            for key in sorted(keys, reverse=descending)
            if key.startswith(prefix) and key <= (through or key)
            if not after or (key < after if descending else key > after)
        ]
        rows, _ = table.query("shop#0", prefix=prefix, after=after, through=through, descending=descending)
        assert [found["sk"]["S"] for found in rows] == expected, (prefix, after, through, descending)
    # DynamoDB refuses a start outside the key condition, and moto does not.
    for params in (call.params for call in world.calls if "ExclusiveStartKey" in call.params):
        start = params["ExclusiveStartKey"]["sk"]["S"]
        values = {name: value["S"] for name, value in params["ExpressionAttributeValues"].items()}
        assert start.startswith(values.get(":x", ""))
        assert values.get(":a", start) <= start <= values.get(":b", start)
