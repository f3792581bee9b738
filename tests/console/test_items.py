from decimal import Decimal

import pytest

from catalog_core.base.times import DAY
from catalog_core.console import wording
from catalog_core.console.differences import Line, difference
from catalog_core.console.metadata import changed_leaves, leaves
from catalog_core.search import reader
from tests.support.api import item
from tests.support.origin import file, png

ITEM = "/item?externalSystem=erp&externalId=1"
EDIT = ITEM.replace("?", "/edit?")


def names(browser):
    return browser.all("tbody .row-link")


def test_items_are_searched_filtered_and_paged_both_ways(browser, api):
    api.bulk(item(n, name=f"Mug {n:02}", brand="Acme" if n < 55 else "Zed", price=n, currency="EUR") for n in range(60))
    assert "60 items" in browser.open("/items").text
    first = names(browser.click("Search", q="mug", brand="Acme", sort="-price"))
    assert ("55 items found" in browser.text, first[0], browser.all("td.figure")[1]) == (True, "Mug 54", "54.00 EUR")
    second = names(browser.click("Next"))
    assert names(browser.click("Next")) == [f"Mug {n:02}" for n in range(4, -1, -1)]
    assert browser.all(".pager a") == ["First page", "Previous"]
    assert [names(browser.click("Previous")) for _ in range(2)] == [second, first]
    assert (browser.fields["q"], browser.fields["brand"]) == ("mug", "Acme")
    assert "No item matches" in browser.click("Search", q="vase").text


def test_while_the_index_is_built_the_pages_say_so_and_an_item_still_opens(browser, api, world, monkeypatch, tmp_path):
    monkeypatch.setattr(reader, "MOST_ITEMS", 2)
    monkeypatch.setattr(reader, "MOST_CHANGES", 2)
    api.bulk(item(n, groupId="mugs") for n in range(5))
    world.dispatch()
    assert "Getting search ready" in browser.send("GET", browser.url + "/items").text
    assert (browser.status, len(browser.all("[data-live]"))) == (503, 1)
    assert "being counted" in browser.send("GET", browser.url.removesuffix("/items")).text
    assert browser.send("GET", browser.url + ITEM).all("h1") == ["Mug"]
    assert len(names(browser.open("/items"))) == 5


def test_an_item_shows_its_pictures_variants_owners_and_history(browser, api, origin, world):
    media = [{"url": origin.url + "/gone.png"}, {"url": origin.serve("/a.png", file(png())), "role": "primary"}]
    mug = item(sku="M", price=10, currency="USD", groupId="mugs", options={"Size": "S"}, media=media)
    api.bulk([mug, item(2, groupId="mugs", options={"Size": "L"})])
    api.upsert(mug | {"price": 11})
    api.upsert(mug | {"price": 9, "currency": "EUR"})
    api.bulk([{"sku": "M", "stock": 4}], fields=["stock"], owner="depot")

    browser.open(ITEM)
    assert browser.all(".gallery li") == ["Primary Stored", "Gallery Failed The host answered HTTP 404."]
    assert browser.page.select_one(".gallery img")["src"] == api.read()["media"][1]["permalink"] + "?w=480"
    assert sorted(names(browser)) == ["L", "S"]
    assert "Stock 4 Owned by depot" in browser.text
    assert browser.all(".timeline .difference") == [
        "Stock from none → to 4",
        "Currency from USD → to EUR Price from 11.00 USD → to 9.00 EUR",
        "Price from 10.00 USD → to 11.00 USD",
    ]


def test_a_page_waits_for_a_change_that_is_not_in_the_history_yet(browser, api, world):
    api.upsert(item())
    assert browser.send("GET", browser.url + ITEM).all("[data-live]")
    assert not browser.open(ITEM).all("[data-live]")


def test_saving_changes_only_what_was_touched(browser, api, world):
    odd = {"name": "Two\nlines", "description": "a\nb", "tags": ["x, y"], "brand": {"name": "Acme", "slug": "acme"}}
    api.upsert(item(**odd, price="0.125", stock="1E+3", sku="M"))
    assert "Nothing was changed" in browser.open(EDIT).click("Save").text
    assert "Saved." in browser.open(EDIT).click("Save", price="12.50", sku=" ", category="Cups").text
    saved = api.read()
    assert ({name: saved[name] for name in odd}, saved["price"], "sku" in saved) == (odd, Decimal("12.5"), False)
    change = api.listed("/item/history?externalSystem=erp&externalId=1", "changes")[0]
    assert (set(change["fields"]), change["by"]["key"]) == ({"price", "sku", "category"}, api.key[9:17])
    assert "Saved." not in browser.open(ITEM).text
    browser.open(EDIT).click("Save", tags="b\r\n\r\na", description="c\r\nd")
    assert (api.read()["tags"], api.read()["description"]) == (["a", "b"], "c\nd")


def test_problems_appear_beside_their_fields_and_what_was_typed_stays(browser, api):
    api.bulk([item(), item(2, sku="TAKEN")])
    browser.open(EDIT).click("Save", name="Cup", price="12,5", tags="x" * 300)
    assert (browser.status, set(browser.problems)) == (400, {"price", "tags"})
    assert (browser.fields["name"], browser.fields["price"]) == ("Cup", "12,5")
    assert set(browser.click("Save", price="12.5", tags="", sku="TAKEN").problems) == {"sku"}
    browser.click("Save", sku="FREE")
    assert (api.read()["name"], api.read()["sku"]) == ("Cup", "FREE")


@pytest.mark.parametrize("first_try", ["8", "eight"])
def test_a_change_made_meanwhile_is_shown_and_not_overwritten(browser, api, first_try):
    api.upsert(item(price=10, stock=1))
    browser.open(EDIT)
    api.upsert(item(price=11, stock=2))
    browser.click("Save", name="Cup", price=first_try)
    assert (api.read()["name"], api.read()["price"]) == ("Mug", 11)
    assert browser.all("mark") == ["Changed meanwhile to “11.00”. Saving replaces that."]
    assert [browser.fields[name] for name in ("name", "price", "stock")] == ["Cup", first_try, "2"]
    browser.click("Save", price="8")
    assert [api.read()[name] for name in ("name", "price", "stock")] == ["Cup", 8, 2]


def test_an_owned_field_is_changed_only_in_its_owners_name(browser, api):
    api.bulk([item(stock=1)], fields=["stock"], owner="depot")
    problems = browser.open(EDIT).click("Save", stock="5").problems
    assert problems == {"stock": "Is owned by 'depot'. To change it anyway, choose that owner below."}
    browser.click("Save", owner="depot", name="Cup")
    assert (api.read()["stock"], api.read()["owners"]) == (5, {"stock": "depot"})


def test_deleting_asks_and_spares_an_item_that_has_changed_since(browser, api):
    api.upsert(item())
    assert browser.open(ITEM).click("Delete").all("h1") == ["Delete “Mug”?"]
    api.upsert(item(name="Cup"))
    assert (browser.click("Delete the item").status, len(api.items())) == (412, 1)
    assert "was deleted" in browser.open(ITEM).click("Delete").click("Delete the item").text
    assert (api.items(), browser.open(ITEM).all(".title")) == ({}, ["Cup Deleted"])


def test_the_overview_counts_items_and_changes_by_day(browser, api, world, new_browser):
    assert "This catalog is empty" in browser.text
    api.bulk([item(1, price=1), item(2), item(3, status="draft")])
    world.settle()
    world.clock.advance(2 * DAY)
    api.upsert(item(2, name="Cup"))
    world.settle()
    browser = new_browser().sign_in(api.key)
    assert browser.all(".tiles strong") == ["3", "2", "3", "2"]
    assert browser.all(".chart ul.unseen li") == [
        "1 Jan: 3 created, 0 updated, 0 deleted",
        "3 Jan: 0 created, 1 updated, 0 deleted",
    ]
    bars = browser.page.select("rect.created, rect.updated")
    assert (browser.all(".scale span")[0], [bar["height"] for bar in bars]) == ("10", ["30.0", "10.0"])
    assert len(names(browser.click("Without a price"))) == 2


def test_no_page_makes_more_calls_for_a_larger_catalog(browser, api, world, origin):
    """Nor a larger query: each is limited to what a page shows."""

    def calls_after_adding(numbers):
        api.bulk(item(n, groupId="g", media=[{"url": origin.url + "/gone.png"}]) for n in numbers)
        found = {}
        for path in ("", "/items", "/items?q=mug", ITEM, "/images"):
            browser.open(path)
            start = len(world.calls)
            browser.open(path)
            calls = [call for call in world.calls[start:] if call.function == "ServeConsole"]
            keys = sum(len(table["Keys"]) for call in calls for table in call.params.get("RequestItems", {}).values())
            found[path] = (sorted((call.operation, call.params.get("Limit", 0)) for call in calls), keys)
        return found

    assert calls_after_adding(range(30)) == calls_after_adding(range(30, 150))


@pytest.mark.parametrize(
    ("amount", "currency", "shown"),
    [(1200, "USD", "1,200.00 USD"), (Decimal("0.125"), "EUR", "0.125 EUR"), (500, "JPY", "500 JPY"), (1, None, "1.00")],
)
def test_a_price_has_its_currency_and_is_never_rounded(amount, currency, shown):
    assert wording.money(amount, currency).split() == shown.split()


def test_a_difference_shows_the_part_that_differs():
    long = "x" * 1000
    fields = {
        "description": {"from": long + "old", "to": long + "new"},
        "metadata": {"from": {"source": {"A": 1, "B": 2}}, "to": {"source": {"A": 1, "B": 3}}},
        "brand": {"from": {"name": "A"}, "to": {"name": "A", "slug": "a"}},
    }
    assert difference(fields, None).lines == [
        Line("Description", f"…{long[:40]}old", f"…{long[:40]}new"),
        Line("source / B", "2", "3"),
        Line("Brand", '{"name":"A"}', '{"name":"A","slug":"a"}'),
    ]


def test_metadata_is_shown_leaf_by_leaf():
    tree = {"a / b": 1, "a": {"b": "", "c": {}, "d": None}}
    assert leaves(tree) == [("a / b", "1"), ("a / b", ""), ("a / c", "{}"), ("a / d", "null")]
    assert list(changed_leaves({"a": 1, "b": 2}, {"a": {"c": 1}, "b": 2})) == [("a", "1", None), ("a / c", None, "1")]


def test_a_long_key_above_many_values_does_not_swell_the_page(browser, api):
    api.upsert(item(metadata={"k" * 10_000: {str(n): n for n in range(1002)}}))
    browser.open(ITEM)
    assert (len(browser.html) < 300_000, "k / 999 999 Not shown 2 more" in browser.text) == (True, True)


def test_adding_a_tag_leaves_the_others_whole(browser, api):
    tags = ["a\nb", "c\N{LINE SEPARATOR}d", "e\x85f"]
    api.upsert(item(tags=tags))
    browser.open(EDIT).click("Save", tags=browser.fields["tags"] + "\r\n\r\nnew")
    assert api.read()["tags"] == [*tags, "new"]
