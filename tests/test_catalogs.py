import pytest

from catalog_core.background.catalogs import delete_catalog, list_catalogs
from catalog_core.base.errors import NotFound
from tests.support.api import item
from tests.support.origin import file, png, status


def everything(world):
    tables = [name.removesuffix("_TABLE") for name in world.settings if name.endswith("_TABLE")]
    buckets = [name.removesuffix("_BUCKET") for name in world.settings if name.endswith("_BUCKET")]
    rows = {(name, row["pk"]["S"], row["sk"]["S"]) for name in tables if name != "KEYS" for row in world.rows(name)}
    return rows | {(name, key) for name in buckets for key in world.runtime.bucket(name).keys()}  # noqa: SIM118


def fill(api, origin):
    api.webhook(origin.url + "/hook")
    lines = [item(sku="A", media=[{"url": origin.url + "/a.png"}]), b"bad"]
    api.imported(lines, snapshot={"externalSystem": "erp"})
    api.imported(lines, dryRun=True)
    assert api.get("/search?q=mug").data["total"] == 1
    assert api.call("PUT", "/profiles/acme", {"import": {"file": {"system": "erp"}}}).data["name"] == "acme"
    assert api.post("/channels", {"format": "csv"}).status == 201
    feed = api.post("/feeds", {"url": origin.serve("/gone.csv", status(404)), "everyMinutes": 60}).data
    api.post(f"/feeds/{feed['id']}/run")
    api.world.settle()
    assert "feed_failed" in {alert["kind"] for alert in api.listed("/alerts", "alerts")}


def test_deleting_a_catalog_removes_all_of_it_and_nothing_else(world, origin):
    origin.otherwise = file(png())
    origin.serve("/hook", status(200))
    other = world.catalog("shop2")
    fill(other, origin)
    before = everything(world)
    doomed = [world.catalog("shop", tier="pro"), world.catalog("shop", test=True)]
    for api in doomed:
        fill(api, origin)
    doomed[0].started([item(2)])
    assert [(catalog.name, catalog.active_keys) for catalog in list_catalogs(world.runtime)] == [
        ("shop", 2),
        ("shop2", 1),
    ]

    removed = delete_catalog(world.runtime, "shop")
    world.settle()
    assert (everything(world), removed.keys_revoked, removed.rows > 0, removed.files > 0) == (before, 2, True, True)
    assert [api.get("/items").status for api in (*doomed, other)] == [401, 401, 200]
    assert [catalog.name for catalog in list_catalogs(world.runtime)] == ["shop2"]
    assert delete_catalog(world.runtime, "shop") == (0, 0, 0)
    with pytest.raises(NotFound):
        delete_catalog(world.runtime, "shap")

    # A function that is still warm must remember nothing of it.
    reborn = world.catalog("shop")
    reborn.bulk([item(n, name="Cup") for n in (7, 8)])
    world.settle()
    reborn.upsert(item(9, name="Cup"))
    world.settle()
    assert {entry["externalId"] for entry in reborn.get("/search").data["items"]} == {"7", "8", "9"}
