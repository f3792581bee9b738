import json

import pytest

from catalog_core.background.repair import Repairs, repair
from tests.support.api import item
from tests.support.invariants import broken_invariants
from tests.support.origin import file, png, status

NOTHING = Repairs(0, 0, 0, 0, 0, 0, 0)


@pytest.fixture
def with_media(world, origin):
    origin.otherwise = file(png())
    return lambda id, *names: item(id, media=[{"url": f"{origin.url}/{name}"} for name in names])


def set_aside(world, batch, stored_as):
    failure = {"requestContext": {"condition": "RetryAttemptsExhausted"}, "payload": stored_as(batch)}
    world.runtime.bucket("SET_ASIDE").put("aws/lambda/mapping/shard/2027/01/01/batch", json.dumps(failure).encode())


def test_a_sound_deployment_needs_no_write(world, api, with_media):
    api.bulk([with_media(1, "a", "b"), with_media(2, "a"), item(3)])
    world.settle()
    assert world.writes_during(lambda: repair(world.runtime)) == []
    assert repair(world.runtime) == NOTHING


def test_a_lost_batch_of_item_changes(world, api, with_media):
    api.bulk([with_media(1, "a"), with_media(2, "b")])
    world.settle()
    api.bulk([with_media(1, "b", "c"), with_media(3, "c")])
    api.on_item("DELETE", 2)
    assert world.take_changes()
    assert len(broken_invariants(world.runtime, "shop")) == 2
    assert repair(world.runtime)[2:5] == (1, 3, 2)
    world.settle()
    assert broken_invariants(world.runtime, "shop") == []


def test_a_lost_batch_of_sources(world, api, with_media):
    api.upsert(with_media(1, "a"))
    world.invoke("DispatchChanges", *world.take_changes())
    assert world.take_changes()
    assert repair(world.runtime) == NOTHING._replace(lanes_woken=1)
    world.settle()
    assert api.read()["media"][0]["status"] == "stored"


@pytest.mark.parametrize("stored_as", [json.dumps, dict])
def test_set_aside_changes_raise_the_alarm_and_are_replayed(world, api, origin, with_media, capsys, stored_as):
    def alarm_is_raised():
        capsys.readouterr()
        world.invoke("RunSchedule", {})
        return "ChangesWaiting" in capsys.readouterr().out

    api.webhook(origin.serve("/hook", status(200)), ["item.*"])
    world.settle()
    api.upsert(with_media(1, "a"))
    set_aside(world, *world.take_changes(), stored_as)
    api.upsert(with_media(1, "b"))
    world.settle()
    assert alarm_is_raised()
    assert repair(world.runtime).changes_replayed == 1
    world.settle()
    assert [event["type"] for event in origin.events()] == ["item.updated", "item.created"]
    assert (broken_invariants(world.runtime, "shop"), alarm_is_raised()) == ([], False)


def test_dead_letters_go_back_to_their_queue(world, api, with_media):
    job_id = api.started([item()])
    world.dispatch()
    (lost,) = world.ready_messages()
    world.messages.clear()
    sqs = world.aws.client("sqs")
    sqs.send_message(QueueUrl=sqs.get_queue_url(QueueName="SplitDeadLetters")["QueueUrl"], MessageBody=lost.body)
    assert [repair(world.runtime).dead_letters_replayed for _ in range(2)] == [1, 0]
    assert api.finished(job_id)["status"] == "completed"
