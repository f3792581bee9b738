import json

import pytest

from catalog_core.files.options import FileError
from catalog_sync.shopify import MissingVariants, shopify_items
from tests.files.reading import SAMPLES, sample

LINES = (SAMPLES / "items.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.fixture
def product():
    return json.loads((SAMPLES / "shopify.json").read_bytes())["products"][0]


@pytest.mark.parametrize(
    "content",
    [
        "\r\n\r\n".join(LINES).encode("utf-8-sig"),
        "\n".join(LINES).encode("utf-16"),
        "\r".join(LINES),
        f"[{','.join(LINES)}]".encode("utf-8-sig"),
        f"[{','.join(LINES)}]".encode("utf-16"),
        "[\n" + ",\n".join(LINES) + "\n]",
        '{"items": [\n' + ",\n".join(LINES) + "\n]}",
    ],
    ids=range(7),
)
def test_lines_and_arrays_give_the_same_items(read, content):
    assert read(content, "items.txt").hashes == sample("items.jsonl").hashes


def test_numbers_stay_exact():
    assert b'"lote":12345678901234567890' in sample("items.jsonl").entries[0].line


def test_a_bad_line_fails_alone(read):
    result = read(b'{"externalId": \n{"externalId": "1", "name": "A"}\n\n{"externalId": "2"}\n"\xe9"\n', "a.jsonl")
    assert list(result.items) == ["1"]
    assert result.errors[0].startswith("line 1: not valid JSON")
    assert result.errors[1:] == ["line 4: name: is required", "line 5: not UTF-8 text (byte 2)"]
    assert [entry.key and entry.key.id for entry in result.entries] == [None, "1", "2", None]


def test_a_broken_document_names_its_line(read):
    with pytest.raises(FileError, match="at line 3"):
        read('[\n{"externalId": "1"},\n]', "a.json")


def test_an_item_keeps_its_own_system(read):
    line = '{"externalSystem": "erp", "externalId": "1", "name": "A"}'
    assert read(line, "a.jsonl", system=None).field("externalSystem") == ["erp"]
    result = read(line, "a.jsonl")
    assert result.field("externalSystem") == ["erp"]
    assert "its own externalSystem is used" in result.warnings[0]


def test_the_mapper_gives_an_item_for_each_variant(product):
    red, blue = shopify_items(product, currency="USD")
    assert red == {
        "externalSystem": "shopify",
        "externalId": "44000000000001",
        "name": "Trail Sock",
        "sku": "S-R",
        "description": "<p>Merino.</p>",
        "status": "active",
        "price": "12.50",
        "currency": "USD",
        "stock": 14,
        "weight": "0.085",
        "gtin12": "036000291452",
        "brand": "Fjäll",
        "category": "Socks",
        "tags": ["wool", "hiking"],
        "groupId": "trail-sock",
        "options": {"Colour": "Red"},
        "media": [
            {"url": "https://img.example.com/sock-top.jpg", "role": "primary"},
            {"url": "https://img.example.com/sock-blue.jpg", "alt": "In blue"},
        ],
        "metadata": {"source": {"product_id": "7001"}},
        "sourceUpdatedAt": "2026-05-04T10:00:00-04:00",
    }
    assert not {"sku", "stock", "weight"} & blue.keys()
    assert (blue["media"][0]["alt"], blue["sourceUpdatedAt"]) == ("In blue", "2026-05-04T15:00:00Z")
    assert blue["metadata"]["source"]["barcode"] == "X-9"


@pytest.mark.parametrize("body", [{"id": 1}, [], {"variants": {"edges": []}}, {"variants": [{"sku": "A"}]}])
def test_the_mapper_refuses_other_bodies(body):
    with pytest.raises(ValueError, match="variant"):
        shopify_items(body)


@pytest.mark.parametrize("shared", [{"images": [{"src": "https://a.example/1"}] * 1100}, {"tags": "a," * 1100}])
def test_a_product_that_would_multiply_past_shopifys_limits_is_refused(shared):
    with pytest.raises(ValueError, match="1,000 variants that each get 1,100 images and tags"):
        shopify_items({"id": 1, "variants": [{"id": n} for n in range(1000)]} | shared)


def test_a_list_a_wrapper_and_a_webhook_body_are_alike(read, product):
    for document in ([product], {"product": product}, product):
        assert read(json.dumps(document, indent=1), "a.json").hashes == sample("shopify.json").hashes


def test_a_sku_that_repeats_across_products_goes_to_item_code(read, product):
    other = {"title": "Other", "variants": [{"id": 5, "sku": "S-R"}]}
    result = read(json.dumps([product, {"id": 9}, other]), "a.json")
    assert (result.field("sku"), result.field("itemCode")) == ([None] * 3, ["S-R", None, "S-R"])
    assert result.errors == ['product 2: must be a Shopify product with a list of "variants"']


def test_what_a_webhook_does_not_say_is_not_covered(read, product):
    assert {"stock", "weight", "media", "options"} <= set(shopify_items(product)[1].fields)
    for variant in product["variants"]:
        del variant["grams"], variant["inventory_management"]
    del product["images"]
    for item in shopify_items(product):
        assert not {"stock", "weight", "media", "currency"} & {*item, *item.fields}
    result = read(json.dumps(product), "a.json")
    assert result.entries[0].fields == set(shopify_items(product)[0].fields)
    assert "stock is left as it is" in result.warnings[0]


def test_a_null_in_a_body_clears():
    (item,) = shopify_items({"variants": [{"id": 1, "compare_at_price": None, "inventory_management": None}]})
    assert item.fields == ("compareAtPrice", "stock")


def test_variants_without_details_do_not_pass_in_silence(read, product):
    listed = [product["variants"][0]["id"], 77]
    product["variant_gids"] = [{"admin_graphql_api_id": f"gid://shopify/ProductVariant/{each}"} for each in listed]
    with pytest.raises(MissingVariants, match="only 2 of its 3 variants") as refusal:
        shopify_items(product)
    assert (len(refusal.value.items), refusal.value.missing) == (2, ["77"])
    result = read(json.dumps(product), "a.json")
    assert (len(result.items), result.entries[-1].key, result.entries[-1].fields) == (2, ("shop", "77"), set())
    assert result.errors == ['product 1: the variant 77 is in "variant_gids", but has no details']


def test_the_mapper_moves_a_sku_that_repeats_in_one_product():
    items = shopify_items({"title": "Pen", "variants": [{"id": 1, "sku": "A"}, {"id": 2, "sku": "A"}]})
    assert [(item.get("sku"), item["itemCode"]) for item in items] == [(None, "A")] * 2


def test_a_title_cannot_be_cleared(read):
    result = read('{"title": null, "variants": [{"id": 1}]}', "a.json")
    assert result.errors == ["product 1: name: is required (variant 1)"]
