"""Writes of some fields: asked for, or because an item says that it covers only those."""

import pytest

from catalog_sync import ApiError, Unsendable, shopify_items
from tests.support.api import counted, item


class Covering(dict):
    def __init__(self, fields, payload):
        super().__init__(payload)
        self.fields = fields


def test_prices_by_sku_are_owned_and_released(client):
    client.items.upsert(item(sku="MUG", price=1, brand="Acme"))
    prices = [{"sku": "MUG", "price": 2}, {"sku": "CUP", "price": 3}]
    results = client.items.bulk_upsert(prices, fields=["price"], owner="till")["results"]
    assert [result.get("errorType", result["status"]) for result in results] == ["updated", "not_found"]
    assert client.items.upsert(item(sku="MUG", price=1, brand="Acme"))["kept"] == ["price"]

    with pytest.raises(ApiError, match="owned by 'till'") as refused:
        client.items.upsert({"sku": "MUG", "price": 4}, fields="price", owner="web")
    assert (refused.value.status, refused.value.code) == (409, "conflict")
    assert client.items.patch("erp", 1, {"price": 5}, owner="till")["outcome"] == "updated"

    assert counted(client.imports.run(prices[:1], fields=["price"], owner="till", release=True)) == {"unchanged": 1}
    stored = client.items.get("erp", 1)
    assert (stored["price"], stored["brand"], "owners" in stored) == (5, {"name": "Acme"}, False)


def test_a_write_with_if_match_is_refused_once_the_item_has_changed(client):
    first = client.items.upsert(item(price=1))["contentHash"]
    second = client.items.patch("erp", 1, {"price": 2}, if_match=first)["contentHash"]
    for write in (
        lambda: client.items.upsert(item(price=3), if_match=first),
        lambda: client.items.patch("erp", 1, {"price": 3}, if_match=first),
        lambda: client.items.delete("erp", 1, if_match=first),
    ):
        with pytest.raises(ApiError) as refused:
            write()
        assert refused.value.code == "precondition_failed"
    with pytest.raises(Unsendable, match="use patch"):
        client.items.upsert(item(price=3), fields=["price"], if_match=second)
    assert client.items.delete("erp", 1, if_match=second) == {"outcome": "deleted"}


WRITES = {
    "upsert": lambda client, items: [client.items.upsert(each) for each in items],
    "bulk_upsert": lambda client, items: client.items.bulk_upsert(items),
    "upsert_each": lambda client, items: list(client.items.upsert_each(items)),
    "run": lambda client, items: client.imports.run(iter(items)),
}


@pytest.mark.parametrize("write", WRITES.values(), ids=WRITES)
def test_what_a_shopify_webhook_does_not_say_stays(client, write):
    client.items.upsert(item(11, externalSystem="shopify", price=1, weight=2, stock=5, cost=3))
    write(client, shopify_items({"id": 1, "title": "Cap", "variants": [{"id": 11, "price": "9"}]}))
    stored = client.items.get("shopify", 11)
    assert [stored.get(name) for name in ("name", "price", "weight", "stock", "cost")] == ["Cap", 9, 2, 5, 3]


def test_items_that_cover_different_fields_keep_their_order(client):
    client.items.bulk_upsert(item(number, price=1, stock=1) for number in (1, 2, 3))
    items = [Covering(["price"], item(1, price=2)), item(2), Covering(["stock"], item(3)), Covering(["stock"], item(1))]
    assert [result["externalId"] for result in client.items.upsert_each(items)] == ["1", "2", "3", "1"]
    stored = {found["externalId"]: (found.get("price"), found.get("stock")) for found in client.items.list()}
    assert stored == {"1": (2, None), "2": (None, None), "3": (1, None)}


def test_fields_narrow_what_an_item_covers_and_never_widen_it(client):
    client.items.upsert(item(price=1, stock=1, metadata={"a": 1, "ab": 1}))
    entry = Covering(["name", "price", "/metadata/a"], item(name="Cup", price=2, metadata={"a": 2}))
    client.items.bulk_upsert([entry], fields=["price", "stock", "metadata"])
    stored = client.items.get("erp", 1)
    assert [stored[name] for name in ("name", "price", "stock", "metadata")] == ["Mug", 2, 1, {"a": 2, "ab": 1}]
    (result,) = client.items.upsert_each([entry], fields=["stock"])
    assert result["error"] == "The item says nothing of stock."


def test_an_import_refuses_fields_that_it_cannot_express(client):
    items = [Covering(["name", "price"], item(1)), Covering(["name"], item(2))]
    with pytest.raises(Unsendable, match=r"Item 2 covers other fields.*bulk_upsert"):
        client.imports.run(items)
    assert list(client.imports.list()) == []
    with pytest.raises(Unsendable, match="submit"):
        client.imports.upload(client.imports.create(), items[:1])
    assert counted(client.imports.run(items, fields=["name"])) == {"created": 2}
