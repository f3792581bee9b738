"""How records are changed when writers meet."""

from msgspec.structs import replace

from catalog_core.lanes.rules import SCHEDULE, Lane, lane_key
from catalog_core.lanes.service import lanes_of
from catalog_core.storage.record_store import Update


def one_more(lane):
    return replace(lane, woken_at=lane.woken_at + 1)


def new_lane(name):
    return Lane(name=name, woken_at=0, due_at=None)


def test_a_writer_that_lost_a_race_reads_after_its_pause(world, monkeypatch):
    lanes = lanes_of(world.runtime)
    stale = lanes.settle(lane_key("a"), None, lambda _: new_lane("a"))

    def rival_writes(seconds=0):
        lanes.change(lanes.get(stale.key), one_more)

    rival_writes()
    monkeypatch.setattr(world.clock, "sleep", rival_writes)
    assert lanes.change(stale, one_more).woken_at == 3


def test_many_are_settled_each_on_its_own_revision(world):
    lanes = lanes_of(world.runtime)
    known = {name: lanes.settle(lane_key(name), None, lambda _, name=name: new_lane(name)) for name in "abcd"}
    lanes.change(known["b"], one_more)
    lanes.delete(known["c"])
    updates = [Update(lane_key(name), known[name], lambda lane: lane and one_more(lane)) for name in "abc"]
    updates.append(Update(lane_key("d"), known["d"], lambda lane: lane))
    updates.append(Update(lane_key("e"), None, lambda lane: lane or new_lane("e")))

    settled = lanes.settle_many(updates)
    assert [lane and lane.woken_at for lane in settled] == [1, 2, None, 0, 0]
    assert settled == [lanes.get(update.key) for update in updates]


def test_a_batch_whose_answer_was_lost_changes_each_once(world):
    lanes = lanes_of(world.runtime)
    known = [lanes.settle(lane_key(name), None, lambda _, name=name: new_lane(name)) for name in "ab"]

    def send_twice(call):
        world.before_call = lambda call: None
        world.runtime.client("dynamodb").batch_execute_statement(**call.params)

    world.before_call = send_twice
    assert [lane.woken_at for lane in lanes.settle_many([Update(lane.key, lane, one_more) for lane in known])] == [1, 1]


def test_a_record_that_moves_to_a_later_page_of_the_index_is_due_once(world, monkeypatch):
    monkeypatch.setattr("catalog_core.storage.record_store._INDEX_PAGE", 2)
    lanes, start = lanes_of(world.runtime), world.clock.now() - 100
    lanes.put_many([replace(new_lane(name), due_at=start + at) for at, name in enumerate("abc")])

    def move_after_the_first_page(call):
        if "ExclusiveStartKey" in call.params:
            world.before_call = lambda call: None
            lanes.change(lanes.get(lane_key("a")), lambda lane: replace(lane, due_at=start + 50))

    world.before_call = move_after_the_first_page
    assert [lane.name for lane in lanes.due(SCHEDULE)] == ["b", "c", "a"]
