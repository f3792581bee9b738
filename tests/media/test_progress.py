"""Sources are written many to a call, and each as few times as can be."""

from threading import Thread

import pytest

from catalog_core.aws.dynamo import Key
from catalog_core.media import progress
from catalog_core.media.store import sources_of
from tests.support.api import item
from tests.support.live import eventually
from tests.support.origin import file, png


def send_images(api, origin, count):
    api.upsert(item(media=[{"url": f"{origin.url}/{n}"} for n in range(count)]))


def statuses(api):
    return [medium["status"] for medium in api.get("/media?limit=100").data["media"]]


def source_writes(world):
    """For each call that wrote sources, how many."""
    calls = [call for call in world.calls if call.touches("MediaTable")]
    batches = [len(call.params["Statements"]) for call in calls if call.operation == "batch_execute_statement"]
    return batches + [1 for call in calls if call.operation == "put_item"]


def test_a_quick_download_writes_its_source_twice(world, api, origin, monkeypatch):
    monkeypatch.setattr(progress, "SLOW_SECONDS", 3600)
    origin.otherwise = file(png())
    send_images(api, origin, 50)
    world.dispatch()
    assert source_writes(world) == [25, 25]
    world.settle()
    assert (sum(source_writes(world)), statuses(api)) == (100, ["stored"] * 50)


def test_a_slow_download_shows_as_fetching_and_holds_back_no_other_result(world, api, origin, monkeypatch):
    monkeypatch.setattr(progress, "SLOW_SECONDS", 0)
    origin.otherwise = file(png())
    origin.serve("/0", lambda visit: origin.closing.wait() and file(png())(visit))
    send_images(api, origin, 3)
    worker = Thread(target=world.settle)
    worker.start()
    try:
        eventually(lambda: sorted(statuses(api)) == ["fetching", "stored", "stored"])
        before = sum(source_writes(world))
    finally:
        origin.closing.set()
        worker.join()
    # Its last write knows of the mark, and so is not refused.
    assert (sum(source_writes(world)) - before, statuses(api)) == (1, ["stored"] * 3)


def test_a_worker_stops_once_its_sources_are_deleted(world, api, origin, monkeypatch):
    monkeypatch.setattr("catalog_core.lanes.turn._MEANWHILE_SECONDS", 0)
    table = sources_of(world.runtime).table

    def host(visit):
        table.write_many([], [Key.of(row) for row in world.rows("MEDIA")])
        file(png())(visit)

    origin.otherwise = host
    send_images(api, origin, 100)
    world.settle()
    assert (origin.downloads() <= 30, world.rows("MEDIA")) == (True, [])


@pytest.mark.parametrize("known", [0, 1, 3])
def test_a_source_that_another_writer_made_meanwhile_is_kept(world, api, origin, media, known):
    origin.otherwise = file(png())
    send_images(api, origin, 3)
    batches = world.take_changes()

    def race(call):
        if call.operation == "batch_execute_statement":
            world.before_call = lambda call: None
            api.upsert(item(2, media=[{"url": f"{origin.url}/{n}"} for n in range(known)]))
            world.settle()

    world.before_call = race
    for batch in batches:
        world.invoke("DispatchChanges", batch)
    world.settle()
    assert (origin.downloads(), statuses(api)) == (3, ["stored"] * 3)
