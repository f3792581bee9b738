import pytest

from catalog_core.storage import paging
from tests.support.api import item


@pytest.fixture
def filled(api):
    api.bulk(item(n, status="draft" if n % 3 == 0 else None) for n in range(40))
    api.bulk([item("x", externalSystem="erp2", sku="X"), item("y", externalSystem="er")])
    api.on_item("DELETE", 39)
    return api


@pytest.mark.parametrize("limit", [1, 7, 41, 500])
def test_every_item_appears_once(filled, limit):
    listed = [entry["externalId"] for entry in filled.listed(f"/items?limit={limit}", "items")]
    assert sorted(listed) == sorted([*map(str, range(39)), "x", "y"])


def test_a_list_that_fits_its_page_has_no_cursor(filled):
    assert filled.get("/items?limit=41").data["nextCursor"] is None


def test_filters(filled):
    assert len(filled.items("?externalSystem=ERP&limit=5")) == 39
    assert filled.items("?status=draft&limit=2").keys() == {str(n) for n in range(0, 39, 3)}
    assert len(filled.items("?status=active")) == 28
    assert list(filled.items("?sku=X")) == ["x"]
    assert (
        filled.items("?sku=x") == filled.items("?sku=X&status=draft") == filled.items("?sku=X&externalSystem=erp") == {}
    )


def test_writes_during_a_listing_neither_hide_nor_repeat_an_item(filled):
    page = filled.get("/items?externalSystem=erp&limit=20").data
    filled.bulk(item(n, price=1) for n in range(60))
    filled.on_item("DELETE", page["items"][-1]["externalId"])
    rest = filled.get(f"/items?externalSystem=erp&cursor={page['nextCursor']}").data
    listed = [entry["externalId"] for entry in page["items"] + rest["items"]]
    assert len(listed) == len(set(listed))
    assert set(listed) >= set(map(str, range(39)))


def test_a_page_is_cut_by_its_bytes(api):
    api.bulk(item(n, metadata={"x": "x" * 250_000}) for n in range(12))
    first = api.get("/items")
    assert len(first.text) < paging.MAX_PAGE_BYTES + 300_000
    assert first.data["nextCursor"]
    assert len(api.items()) == 12


@pytest.mark.parametrize(
    "query",
    ["limit=0", "limit=501", "limit=x", "cursor=abc", "cursor=é", "status=gone", "sku=", "skus=A", "limit=1&limit=2"],
)
def test_a_bad_query_is_refused_by_name(api, query):
    assert api.get(f"/items?{query}").paths == [query.partition("=")[0]]


def test_a_cursor_is_useless_in_another_catalog_or_list(world, filled):
    cursor = filled.get("/items?limit=1").data["nextCursor"]
    assert world.catalog("other").get(f"/items?cursor={cursor}").paths == ["cursor"]
    assert filled.get(f"/media?cursor={cursor}").paths == ["cursor"]
