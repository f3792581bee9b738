from decimal import Decimal

import pytest

from catalog_core.base.times import DAY, format_time
from tests.support.api import item

FULL = item(
    sku="MUG-1",
    description="<p>Holds 300 ml</p>",
    price="12.50",
    currency="BRL",
    stock=-2,
    gtin13="789.1234.5678-95",
    category="Kitchen",
    brand={"name": "Acme", "slug": "acme"},
    tags=["b", "a"],
    options={"Size": "M"},
    media=[
        {"url": "http://127.0.0.1:9/b.png", "sortOrder": 7},
        {"url": "HTTP://127.0.0.1:9/a.png?utm_x=1", "role": "primary"},
    ],
    metadata={"big": 10**30, "none": None, "empty": "", "spaced": " a ", "price": 1.5},
    sourceUpdatedAt="2026-05-01T10:00:00-03:00",
)


def at(hour):
    return f"2026-01-01T{hour:02}:00:00Z"


def test_created_then_unchanged_then_updated(api):
    answers = [api.upsert(payload).data for payload in (item(price=1), item(price="1.0"), item(price=2))]
    assert [(a["outcome"], a["version"]) for a in answers] == [("created", 1), ("unchanged", 1), ("updated", 2)]
    assert len({a["voopId"] for a in answers}) == 1
    assert answers[0]["contentHash"] == answers[1]["contentHash"] != answers[2]["contentHash"]


def test_unchanged_makes_no_write_call(world, api):
    payloads = [FULL, item(2, sku="B"), item(3)]
    assert world.writes_during(lambda: api.bulk(payloads))
    assert world.writes_during(lambda: api.upsert(FULL)) == []
    assert world.writes_during(lambda: api.bulk(payloads)) == []
    assert api.statuses(payloads) == ["unchanged"] * 3


@pytest.mark.parametrize(
    ("payload", "operations"),
    [
        (item(sku="A"), ["get_item", "batch_get_item"]),
        (item(sku="A", price=1), ["get_item", "batch_get_item", "put_item"]),
        (item(sku="B"), ["get_item", "batch_get_item", "transact_write_items"]),
        (item(2, sku="B"), ["get_item", "batch_get_item", "transact_write_items"]),
    ],
)
def test_round_trips_of_a_single_upsert(world, api, payload, operations):
    api.upsert(item(sku="A"))
    world.calls.clear()
    api.upsert(payload)
    assert [call.operation for call in world.calls] == operations


def test_a_get_gives_the_item_and_can_be_sent_back(world, api):
    api.upsert(FULL)
    stored = api.read()
    assert (stored["price"], stored["gtin13"], stored["tags"]) == (Decimal("12.5"), "7891234567895", ["a", "b"])
    assert (stored["itemType"], stored["status"], stored["category"]) == ("product", "active", {"name": "Kitchen"})
    assert (stored["metadata"], stored["sourceUpdatedAt"]) == (FULL["metadata"], "2026-05-01T13:00:00Z")
    assert [(m["url"], m["role"], m["sortOrder"], m["status"]) for m in stored["media"]] == [
        ("HTTP://127.0.0.1:9/a.png?utm_x=1", "primary", 0, "pending"),
        ("http://127.0.0.1:9/b.png", "gallery", 1, "pending"),
    ]
    assert world.writes_during(lambda: api.upsert(stored).data) == []


def test_an_upsert_clears_what_it_leaves_out(api):
    api.upsert(item(price=1, sku="A"))
    api.upsert(item())
    assert not {"price", "sku"} & api.read().keys()
    assert api.outcome(item(2, sku="A")) == "created"


def test_a_large_item_is_stored_whole(api):
    description = "".join(chr(0x4E00 + n * 7919 % 20000) for n in range(65_000))
    api.upsert(item(description=description))
    assert api.read()["description"] == description


@pytest.mark.parametrize(
    ("body", "path"),
    [
        (item(name=" "), "name"),
        (item(colour="red"), "colour"),
        (item(price="1,5"), "price"),
        (item(price=-1), "price"),
        (item(price=True), "price"),
        (item(currency="XYZ"), "currency"),
        (item(gtin13="123"), "gtin13"),
        (item(status="gone"), "status"),
        (item(externalSystem="upsert"), "externalSystem"),
        (item() | {"externalId": 1.5}, "externalId"),
        (item("a\nb"), "externalId"),
        (item("語" * 255 + "x"), "externalId"),
        (item(name="\ud800"), "name"),
        (item(name="x" * 501), "name"),
        (item(sku="x" * 101), "sku"),
        (item(description="x" * 65_001), "description"),
        (item(price=10**15), "price"),
        (item("😀" * 226), "externalId"),
        (item(tags=[str(n) for n in range(251)]), "tags"),
        (item(tags=["x" * 256]), "tags.0"),
        (item(media=[{"url": f"https://a.example/{n}"} for n in range(251)]), "media"),
        (item(media=[{"url": "https://a.example/a", "role": "hero"}]), "media.0.role"),
        (item(tags=["a", 1]), "tags.1"),
        (item(media=[{"url": "https://a.example/a"}, {"url": "ftp://a.example/a"}]), "media.1.url"),
        (item(media=[{"url": "https://u:p@a.example/a"}]), "media.0.url"),
        (item(media=[{"url": "https://a.example/a", "size": 1}]), "media.0.size"),
        (item(metadata={"a": {"b": float("nan")}}), "metadata.a.b"),
        (item(metadata={"a": "x" * 300_000}), ""),
        (item(sourceUpdatedAt="2026-01-01T00:00:00"), "sourceUpdatedAt"),
        (item(sourceUpdatedAt="2099-01-01T00:00:00Z"), "sourceUpdatedAt"),
        (b'{"name": ', ""),
        (b'{"name": "caf\xe9"}', ""),
        (b"[" * 100_000, ""),
        (b"", ""),
        ([], ""),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_the_field_and_changes_nothing(world, api, body, path):
    answers = []
    assert world.writes_during(lambda: answers.append(api.upsert(body))) == []
    assert answers[0].paths == [path]
    assert answers[0].error["code"] == "validation_error"
    assert answers[0].headers["X-Request-Id"]


def test_a_body_over_4_mb_is_refused(api):
    answer = api.upsert(b" " * (4 * 1024 * 1024) + b"{}")
    assert (answer.status, answer.error["code"]) == (413, "payload_too_large")


def test_a_sku_has_one_holder_until_it_is_given_up(api):
    api.upsert(item(1, sku="A"))
    refused = api.upsert(item(2, sku="A"))
    assert (refused.status, refused.error["code"]) == (409, "conflict")
    assert "erp/1" in refused.error["message"]
    assert api.on_item("GET", 2).status == 404
    assert api.outcome(item(3, sku="a")) == "created"
    api.upsert(item(1, sku="B"))
    assert api.outcome(item(2, sku="A")) == "created"


def test_a_late_delivery_is_stale(api):
    sent = [("A", at(2)), ("B", at(1)), ("C", at(2)), ("D", None), ("E", at(1))]
    outcomes = [api.outcome(item(name=name, sourceUpdatedAt=time)) for name, time in sent]
    assert outcomes == ["created", "stale", "updated", "updated", "stale"]
    assert api.read()["name"] == "D"


def test_the_same_content_with_a_later_time_records_the_time_only(world, api):
    api.upsert(item(name="A", sourceUpdatedAt=at(1)))
    before = api.read()
    assert len(world.writes_during(lambda: api.upsert(item(name="A", sourceUpdatedAt=at(3))))) == 1
    assert api.read() == before | {"sourceUpdatedAt": at(3)}
    assert api.outcome(item(name="B", sourceUpdatedAt=at(2))) == "stale"


def test_a_write_that_comes_between_the_read_and_the_write_is_respected(world, api):
    api.upsert(item(name="A", sourceUpdatedAt=at(1)))

    def overtake(call):
        if call.operation == "put_item":
            world.before_call = lambda call: None
            api.upsert(item(name="A", sourceUpdatedAt=at(3)))

    world.before_call = overtake
    assert api.outcome(item(name="B", sourceUpdatedAt=at(2))) == "stale"
    assert api.read()["name"] == "A"


def test_delete_frees_the_sku_and_the_next_item_is_a_new_one(api):
    first = api.upsert(item(sku="A")).data
    assert api.on_item("DELETE").data == {"outcome": "deleted"}
    assert [api.on_item(method).status for method in ("DELETE", "GET")] == [404, 404]
    assert api.items() == {}
    assert api.outcome(item(2, sku="A")) == "created"
    again = api.upsert(item()).data
    assert (again["outcome"], again["version"]) == ("created", 1)
    assert again["voopId"] != first["voopId"]


def test_a_delete_with_a_voop_id_spares_a_later_incarnation(api):
    query = f"?voopId={api.upsert(item()).data['voopId']}"
    assert api.on_item("DELETE", query=query).status == 200
    api.upsert(item())
    assert api.on_item("DELETE", query=query).status == 404
    assert api.on_item("DELETE", query="?voopId=").paths == ["voopId"]
    assert api.read()["version"] == 1


def test_a_delete_with_a_time_is_remembered_for_30_days(world, api):
    api.upsert(item(sourceUpdatedAt=at(5)))
    assert api.on_item("DELETE", query=f"?sourceUpdatedAt={at(4)}").data == {"outcome": "stale"}
    assert api.on_item("DELETE", query=f"?sourceUpdatedAt={at(5)}").data == {"outcome": "deleted"}
    assert api.on_item("DELETE", 2, f"?sourceUpdatedAt={at(5)}").status == 404
    for external_id in (1, 2):
        late = api.upsert(item(external_id, sourceUpdatedAt=at(5))).data
        assert [late[name] for name in ("outcome", "voopId", "contentHash", "version")] == ["stale", None, None, None]
    assert api.outcome(item(1, sourceUpdatedAt=at(6))) == "created"
    world.clock.advance(30 * DAY + DAY)
    assert api.outcome(item(2, sourceUpdatedAt=at(5))) == "created"


def test_a_delete_from_the_future_is_refused(world, api):
    query = f"?sourceUpdatedAt={format_time(world.clock.now() + 2 * DAY)}"
    assert api.on_item("DELETE", query=query).paths == ["sourceUpdatedAt"]


def test_patch_merges(api):
    api.upsert(item(price=1, stock=2, tags=["a"], metadata={"a": 1, "b": {"c": 2}, "kept": None}))
    patch = {"price": None, "tags": ["b"], "metadata": {"a": None, "b": {"d": 3}}}
    assert api.on_item("PATCH", body=patch).data["outcome"] == "updated"
    stored = api.read()
    assert (stored.get("price"), stored["stock"], stored["tags"]) == (None, 2, ["b"])
    assert stored["metadata"] == {"b": {"c": 2, "d": 3}, "kept": None}
    assert api.on_item("PATCH", body=patch).data["outcome"] == "unchanged"
    assert api.on_item("PATCH", 2, body=patch).status == 404


@pytest.mark.parametrize(
    ("patch", "path"),
    [({"name": None}, "name"), ({"colour": None}, "colour"), ({"externalId": "2"}, "externalId"), ([], "")],
)
def test_a_bad_patch_is_refused(api, patch, path):
    api.upsert(item())
    assert api.on_item("PATCH", body=patch).paths == [path]


def test_ids_are_exact_in_paths_and_queries(api):
    ids = ["gid://shopify/Product/1", "A/", "A", "a", "a b+c", "100%25", "x#y?z", "é"]
    api.bulk(item(external_id, name=external_id) for external_id in ids)
    assert [api.read(external_id)["name"] for external_id in ids] == ids
    assert api.read(" e\u0301 ")["name"] == "é"
    by_query = "/item?externalSystem=ERP&externalId=A%2F"
    assert api.call("PATCH", by_query, {"stock": 1}).data["externalId"] == "A/"
    assert api.get(by_query).data["stock"] == 1
    assert api.call("DELETE", by_query).status == 200
    assert api.items().keys() == set(ids) - {"A/"}
    assert api.get("/items/erp/%FF").paths == ["externalId"]
