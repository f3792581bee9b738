"""A job that format 1 left running finishes after the upgrade."""

import json

import pytest

from catalog_core.aws.queue import Message
from catalog_core.base.times import MINUTE
from tests.support.api import counted, item

LINES = [*(item(n, price=2) for n in range(6)), item("bad", price="x")]


@pytest.mark.parametrize("left", ["its messages", "its stream record", "nothing"])
def test_it_finishes_with_the_counts_of_one_run(world, api, left):
    api.bulk([item(0, price=1), item(5, price=1), item("gone")])
    job_id = api.uploaded(LINES)
    version = world.runtime.bucket("IMPORTS").latest(f"shop/{job_id}/upload.jsonl").id
    # Its first chunk has updated one item and created two.
    api.bulk(LINES[:3])
    world.settle()
    now = world.clock.now()
    data = {"rev": "r", "catalog": "shop", "id": job_id, "created_at": now, "as_of": now, "file_version": version}
    data |= {"snapshot": ["erp", "delete", 50.0], "status": "processing", "started_at": now, "heard_at": now}
    data |= {"counts": [7, 2, 1, 0, 0, 0, 0], "census": [7, 0, 3, 1], "chunks": 3, "phase": "upsert", "pending": 6}
    text = {"pk": "shop#jobs", "sk": job_id, "kind": "job", "rev": "r", "lane": "jobs", "data": json.dumps(data)}
    row = {name: {"S": value} for name, value in text.items()}
    world.runtime.table("IMPORTS").write_many([row | {"fmt": {"N": "1"}, "dueAt": {"N": str(now + 20 * MINUTE)}}])

    if left != "its stream record":
        world.take_changes()
    if left == "its messages":
        tasks = [json.dumps(["shop", job_id, "upsert", 0, part]) for part in (1, 2)]
        world.runtime.queue("IMPORT").send([Message("shop", task) for task in tasks])
    if left == "nothing":
        world.advance(21 * MINUTE)

    job = api.finished(job_id)
    assert counted(job) == {"created": 4, "updated": 2, "failed": 1, "removed": 1}
    assert {key: entry["price"] for key, entry in api.items().items()} == {str(n): 2 for n in range(6)}
    assert [api.post(f"/imports/{job_id}/undo").status, api.get(f"/imports/{job_id}/changes").status] == [409, 410]
