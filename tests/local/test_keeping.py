"""What is acknowledged is kept, and what is deleted or expired is not."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import psutil
import pytest
from botocore.exceptions import BotoCoreError, ClientError

from catalog_sync.local import disk
from catalog_sync.local.expiry import DAY, KNOWN_PROPERTIES, Version, deletions
from catalog_sync.local.folder import LOG, MAX_LOG_BYTES, trim_log
from tests.local.small_stack import no_room, row
from tests.local.test_tables import insert
from tests.support.live import eventually
from tests.support.template import ROOT, properties


def bodies(stack):
    return [record["body"] for record in stack.records() if "body" in record]


def has_ended(pid):
    return not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_rows_records_messages_and_objects_outlive_a_kill(own):
    (own.notes / "wait").touch()
    like_a_queue = f"http://localhost:{own.port}/000000000000/catalog-sync-MediaQueue"
    own.put(row("p", "kept", text=like_a_queue))
    own.put(row("p", "deleted"))
    own.dynamodb.delete_item(TableName="rows", Key=row("p", "deleted"))
    own.dynamodb.batch_execute_statement(Statements=[insert(row("p", "partiql"))])
    own.sqs.send_message(QueueUrl=own.queue, MessageBody="in flight")
    own.sqs.send_message(QueueUrl=own.queue, MessageBody="delayed", DelaySeconds=900)
    first = own.s3.put_object(Bucket="versioned", Key="a", Body=b"first")["VersionId"]
    own.s3.put_object(Bucket="versioned", Key="a", Body=b"second")
    own.s3.put_object(Bucket="plain", Key="cut", Body=b"cut by a power failure")
    own.s3.put_object(Bucket="plain", Key="b", Body=b"image", ContentType="image/png")
    busy = int(eventually(lambda: (own.notes / "waiting").exists() and (own.notes / "waiting").read_text()))
    own.kill()
    eventually(lambda: has_ended(busy))
    (own.notes / "wait").unlink()
    (own.folder / "objects/half-written").write_bytes(b"half")
    next(path for path in (own.folder / "objects").iterdir() if path.read_bytes().startswith(b"cut")).write_bytes(b"c")

    own.start()
    found = [own.get("p", sk) for sk in ("kept", "deleted", "partiql")]
    assert found == [row("p", "kept", text=like_a_queue), None, row("p", "partiql")]
    assert [record["eventName"] for record in own.changes("p", 4)] == ["INSERT", "INSERT", "REMOVE", "INSERT"]
    assert eventually(lambda: bodies(own)) == ["in flight"]
    waiting = own.sqs.get_queue_attributes(QueueUrl=own.queue, AttributeNames=["All"])["Attributes"]
    assert waiting["ApproximateNumberOfMessagesDelayed"] == "1"
    assert (own.read("versioned", "a"), own.read("versioned", "a", VersionId=first)) == (b"second", b"first")
    assert own.s3.head_object(Bucket="plain", Key="b")["ContentType"] == "image/png"
    assert [entry["Key"] for entry in own.s3.list_objects_v2(Bucket="plain")["Contents"]] == ["b"]
    assert own.files() == [b"first", b"image", b"second"]


def test_a_kill_in_the_middle_of_writing_keeps_all_that_was_answered_and_no_half_of_anything(own):
    answered = []

    def write(writer):
        with suppress(BotoCoreError):
            for number in count():
                pk = f"{writer}-{number}"
                actions = [{"Put": {"TableName": "rows", "Item": row(pk, str(sk))}} for sk in range(10)]
                own.dynamodb.transact_write_items(TransactItems=actions)
                answered.append(pk)

    with ThreadPoolExecutor() as pool:
        writing = pool.map(write, range(4))
        eventually(lambda: len(answered) > 100)
        own.kill()
    list(writing)
    own.start()
    rows = own.dynamodb.scan(TableName="rows")["Items"]
    kept = {found["pk"]["S"] for found in rows}
    assert (kept >= set(answered), len(rows)) == (True, 10 * len(kept))
    eventually(lambda: len({str(record["dynamodb"]["Keys"]) for record in own.records()}) == len(rows), seconds=30)


def test_the_work_of_a_killed_function_is_done_again_long_before_its_visibility_timeout(small):
    (small.notes / "die").touch()
    small.sqs.send_message(QueueUrl=small.queue, MessageBody="again")
    (message,) = eventually(lambda: [record for record in small.records() if record.get("body") == "again"])
    assert message["attributes"]["ApproximateReceiveCount"] == "2"
    (small.notes / "die").touch()
    small.put(row("again", "a"))
    assert len(small.changes("again", 1)) == 1


def test_a_write_that_finds_no_room_is_refused_and_leaves_no_trace(own):
    def write():
        actions = [{"Put": {"TableName": "rows", "Item": row("p", sk, n=2)}} for sk in "ab"]
        revise = {"UpdateExpression": "SET n = :n", "ExpressionAttributeValues": {":n": {"N": "3"}}}
        yield lambda: own.dynamodb.transact_write_items(TransactItems=actions)
        yield lambda: own.dynamodb.update_item(TableName="rows", Key=row("p", "a"), **revise)
        yield lambda: own.sqs.send_message(QueueUrl=own.queue, MessageBody="sent")
        yield lambda: own.s3.put_object(Bucket="versioned", Key="a", Body=b"new")
        yield lambda: own.s3.delete_object(Bucket="versioned", Key="a")

    own.put(row("p", "a", n=1))
    own.s3.put_object(Bucket="versioned", Key="a", Body=b"old")
    with no_room(own.process):
        for call in write():
            with pytest.raises(ClientError, match="cannot write to its disk") as refusal:
                call()
            assert refusal.value.response["ResponseMetadata"]["HTTPStatusCode"] == 503
        assert (own.get("p", "a"), own.get("p", "b")) == (row("p", "a", n=1), None)
        assert (own.read("versioned", "a"), own.files()) == (b"old", [b"old"])
    eventually(lambda: len(own.told) == 2)
    assert ("Cannot write to" in own.told[0], "There is room" in own.told[1]) == (True, True)
    for call in write():
        call()
    assert eventually(lambda: bodies(own)) == ["sent"]
    own.kill()
    own.start()
    assert (own.get("p", "a"), own.files()) == (row("p", "a", n=3), [b"new", b"old"])


def test_a_disk_that_is_nearly_full_counts_as_full(tmp_path, monkeypatch):
    watched = disk.Disk(tmp_path, lambda line: None)
    monkeypatch.setattr(disk, "RESERVE_BYTES", 2**62)
    watched.check()
    assert (watched.is_full, "the disk is full" in watched.trouble) == (True, True)
    monkeypatch.undo()
    watched.check()
    assert (watched.is_full, list(tmp_path.iterdir())) == (False, [])


def test_objects_take_no_memory_and_deleted_ones_no_disk(own):
    def put(bucket, key, content):
        return own.s3.put_object(Bucket=bucket, Key=key, Body=content).get("VersionId")

    for _ in range(3):
        put("plain", "a", bytes(5 << 20))
    before = own.process.memory_info().rss
    versions = [put("versioned", "a", bytes(5 << 20)) for _ in range(20)]
    assert own.process.memory_info().rss - before < 50 << 20
    put("plain", "a", b"replaced")
    put("versioned", "a", b"earlier")
    versions.append(put("versioned", "a", b"latest"))
    own.s3.delete_objects(Bucket="versioned", Delete={"Objects": [{"Key": "a", "VersionId": id} for id in versions]})
    assert (own.read("versioned", "a"), own.files()) == (b"earlier", [b"earlier", b"replaced"])


def test_the_templates_ttl_and_lifecycle_rules_are_applied(own):
    def versions():
        listing = own.s3.list_object_versions(Bucket="versioned")
        return len(listing.get("Versions", ())), len(listing.get("DeleteMarkers", ()))

    def restart(days):
        own.stop()
        own.start("tests.local.later", DAYS_LATER=str(days), PYTHONPATH=f"{ROOT}:{ROOT}/cli:{ROOT}/layers/shared")

    for days in (1, 30):
        own.put(row("p", str(days), expires=int(time.time()) + days * DAY))
    for bucket, content in (("versioned", b"first"), ("versioned", b"second"), ("plain", b"kept")):
        own.s3.put_object(Bucket=bucket, Key="a", Body=content)
    restart(2)
    eventually(lambda: versions() == (1, 0))
    assert (own.get("p", "1"), bool(own.get("p", "30"))) == (None, True)
    (removal,) = eventually(lambda: [record for record in own.records() if record["eventName"] == "REMOVE"])
    assert removal["userIdentity"]["principalId"] == "dynamodb.amazonaws.com"
    restart(8)
    eventually(lambda: versions() == (1, 1))
    restart(10)
    eventually(lambda: own.files() == [b"kept"])


def test_a_rule_deletes_only_what_it_names():
    rule = {"Status": "Enabled", "Prefix": "work/", "ExpirationInDays": 7}
    old, marker = [Version("1", 0)], [Version("2", 0, is_delete_marker=True)]
    assert [list(deletions(rule, "work/a", old, days * DAY)) for days in (6, 7)] == [[], [None]]
    assert [list(deletions(rule, "work/a", versions, 0)) for versions in (marker, old + marker)] == [["2"], []]
    for other in ({"Prefix": "else/"}, {"Status": "Disabled"}, {"TagFilters": [{"Key": "a", "Value": "b"}]}):
        assert list(deletions(rule | other, "work/a", old, 99 * DAY)) == []


def test_the_template_has_no_rule_that_the_local_stack_would_skip():
    buckets = properties("AWS::S3::Bucket").values()
    rules = [rule for bucket in buckets for rule in bucket.get("LifecycleConfiguration", {}).get("Rules", ())]
    assert rules
    assert {name for rule in rules for name in rule} <= KNOWN_PROPERTIES


def test_the_log_is_bounded(tmp_path):
    with open(tmp_path / LOG, "a") as log:
        print("x" * MAX_LOG_BYTES, file=log, flush=True)
        trim_log(tmp_path)
        print("next", file=log, flush=True)
    assert ((tmp_path / LOG).read_text(), (tmp_path / f"{LOG}.1").stat().st_size) == ("next\n", MAX_LOG_BYTES + 1)
