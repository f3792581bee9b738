"""Under DynamoDB's limits, which the local stack does not have."""

import pytest

from catalog_core.aws.dynamo import ConditionalPut, Key, Written, at_revision
from catalog_core.base.errors import Unavailable
from catalog_core.base.times import SECOND
from tests.support.api import item, jsonl


def rows(count, partitions=1):
    return [Key(f"shop#{n % partitions}", str(n)).wire() | {"doc": {"B": "AP8="}} for n in range(count)]


def reads(world):
    """Rows asked for by key, and pages of queries."""
    single = sum(call.operation in ("get_item", "query") for call in world.calls)
    batches = [call.params["RequestItems"] for call in world.calls if call.operation == "batch_get_item"]
    return single + sum(len(request["Keys"]) for batch in batches for request in batch.values())


def seconds_of(world, action):
    start = world.clock.now()
    action()
    return (world.clock.now() - start) / SECOND


@pytest.mark.parametrize(("partitions", "rate"), [(1, 1000), (50, 4000)])
def test_writes_are_held_to_the_rate_of_a_partition_and_of_a_table(world, throttle, partitions, rate):
    throttle(world)
    table = world.runtime.table("SKUS")
    assert 0.99 <= seconds_of(world, lambda: table.write_many(rows(rate // 4, partitions))) * 4 < 8


def test_a_batch_goes_on_for_as_long_as_it_makes_progress(world, throttle):
    throttle(world, partition_rate=1)
    table = world.runtime.table("ITEMS")
    assert seconds_of(world, lambda: table.write_many(rows(25))) >= 24
    assert sorted(world.rows("ITEMS"), key=str) == sorted(rows(25), key=str)
    assert table.put_each([ConditionalPut(row, None) for row in rows(50)[25:]], ("doc",)) == [Written.YES] * 25


def test_a_batch_ends_within_the_functions_time_and_says_what_it_wrote(world, throttle):
    throttle(world, partition_rate=1)
    world.runtime.patience.limit_to(15)
    table, results = world.runtime.table("ITEMS"), []
    puts = [ConditionalPut(row, None) for row in rows(25)]
    assert 5 < seconds_of(world, lambda: results.extend(table.put_each(puts, ("doc",)))) < 12
    assert set(results) == {Written.YES, Written.UNAVAILABLE}
    assert results.count(Written.YES) == len(world.rows("ITEMS"))


def test_a_throttled_transaction_is_sent_again_and_is_no_lost_race(world, throttle):
    limits = throttle(world, partition_rate=10)
    table = world.runtime.table("ITEMS")
    actions = [table.put_action(row, at_revision(None)) for row in rows(20)]
    assert [table.transact(actions[:10]), table.transact(actions[10:])] == [True, True]
    assert limits.refused
    assert {call.operation for call in world.calls} == {"transact_write_items"}
    assert table.transact(actions[:10]) is False


def test_a_write_that_gets_nowhere_is_unavailable(world, throttle):
    throttle(world, partition_rate=1)
    table = world.runtime.table("ITEMS")
    assert table.transact([table.put_action(row, {}) for row in rows(100)])
    with pytest.raises(Unavailable):
        table.transact([table.put_action(row, {}) for row in rows(2)])
    with pytest.raises(Unavailable):
        table.put(*rows(1), {})


@pytest.mark.parametrize(
    ("lines", "outcome"),
    [
        pytest.param([item(n, sku=f"S{n}") for n in range(400)], "created", id="a first import"),
        pytest.param([item(n, price="x") for n in range(4000)], "failed", id="every line is bad"),
    ],
)
def test_a_throttled_import_finishes_and_reads_little_more(new_world, throttle, lines, outcome):
    def reads_of_import(world):
        api = world.catalog()
        job = api.imported(jsonl(lines))
        assert (job["counts"]["total"], job["counts"][outcome]) == (len(lines), len(lines))
        return reads(world)

    unthrottled = reads_of_import(new_world())
    limits = throttle(world := new_world())
    assert reads_of_import(world) < 1.3 * unthrottled
    assert limits.refused.total() > len(lines) / 10
