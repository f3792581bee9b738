"""The restore procedure of docs/operations.md, from one local stack into another."""

import os
import subprocess
import sys

from catalog_sync.deployment import LocalSession
from catalog_sync.local.folder import STACK
from catalog_sync.local.stack import local_stack
from scripts.restore import TABLES
from tests.receivers.shop import RECEIVER
from tests.support.api import direct, item
from tests.support.invariants import broken_invariants
from tests.support.live import LiveApi, new_catalog
from tests.support.origin import file, png, status
from tests.support.template import ROOT


def restore_tables(old, new, catalog):
    """As point-in-time recovery leaves them: new tables with the rows, and no stream."""
    for name in TABLES:
        table = f"restored-{name.lower()}"
        LocalSession.of(new.address).client("dynamodb").create_table(
            TableName=table,
            BillingMode="PAY_PER_REQUEST",
            KeySchema=[{"AttributeName": "pk", "KeyType": "HASH"}, {"AttributeName": "sk", "KeyType": "RANGE"}],
            AttributeDefinitions=[{"AttributeName": key, "AttributeType": "S"} for key in ("pk", "sk")],
        )
        # The other catalogs of that stack belong to other tests.
        for row in (row for page in old.table(name).scan() for row in page if catalog in str(row)):
            new.runtime.client("dynamodb").put_item(TableName=table, Item=row)


def test_a_restored_stack_has_it_all_and_neither_fetches_nor_tells_anything_again(stack, origin, tmp_path):
    old = new_catalog(stack)
    old.webhook(origin.serve("/hook", status(200)), ["item.*"])
    lines = [item(1, sku="A", media=[{"url": origin.serve("/a.png", file(png()))}]), item(2, sku="B", price=1)]
    old.imported(lines)
    old.bulk([{"sku": "B", "price": 2}], fields=["price"], owner="pos")
    old.eventually(lambda: len(origin.events()) == 3 and old.read(1)["media"][0]["status"] == "stored")
    (webhook,) = old.listed("/webhooks", "webhooks")
    old.eventually(lambda: len(old.deliveries(webhook, "?status=delivered")) == 3)
    catalog = origin.events()[0]["catalogId"]
    profile = old.call("PUT", "/profiles/acme", {"import": {"file": {"system": "erp"}}}).data
    receiver = old.post("/receivers", RECEIVER).data
    feed = old.post("/feeds", {"url": origin.serve("/gone.csv", status(404)), "everyMinutes": 60}).data
    old.post(f"/feeds/{feed['id']}/run")
    old.eventually(lambda: old.listed("/alerts", "alerts"))

    with local_stack(tmp_path, 0, {"OutboundAllow": "127.0.0.1"}) as fresh:
        restore_tables(stack.runtime, fresh, catalog)
        for key in stack.runtime.bucket("ASSETS").keys(f"{catalog}/"):
            fresh.runtime.bucket("ASSETS").put(key, stack.runtime.bucket("ASSETS").get(key))
        command = [sys.executable, "-m", "scripts.restore", STACK, "restored-"]
        environment = os.environ | {
            "AWS_ENDPOINT_URL": fresh.address.awsEndpoint,
            "AWS_ACCESS_KEY_ID": fresh.address.awsAccessKeyId,
            "AWS_SECRET_ACCESS_KEY": fresh.address.awsSecretAccessKey,
        }
        subprocess.run(command, cwd=ROOT, env=environment, check=True, capture_output=True)

        new = LiveApi(fresh.address.url, old.key)
        assert (new.items(), broken_invariants(fresh.runtime, catalog)) == (old.items(), [])
        assert new.statuses([*lines, item(3, sku="A")]) == ["unchanged", "unchanged", "conflict"]
        assert direct().get(new.read(1)["media"][0]["permalink"]).content == png()
        assert new.get("/search?q=mug").data["total"] == 2
        assert new.listed("/profiles", "profiles") == [profile]
        assert [kept["id"] for kept in new.listed("/receivers", "receivers")] == [receiver["id"]]
        assert [(alert["kind"], alert["resourceId"]) for alert in new.listed("/alerts", "alerts")] == [
            ("feed_failed", feed["id"])
        ]
        new.upsert(item("after"))
        new.eventually(lambda: len(origin.events()) > 3)
        assert ([event["resourceId"] for event in origin.events()[3:]], origin.downloads()) == (["after"], 1)
        assert b"has items" in subprocess.run(command, cwd=ROOT, env=environment, capture_output=True).stderr
