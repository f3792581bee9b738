"""The URLs that need no key are not in the OpenAPI file. Generated requests to them get no 5xx either."""

import json

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode

from tests.receivers.shop import RECEIVER, at, product, signed
from tests.support.api import direct, item
from tests.support.live import eventually


def a_header(name, schema):
    return {"name": name, "in": "header", "required": True, "schema": schema}


def an_object(**properties):
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


TEXT, ID = {"type": "string"}, {"type": "integer", "minimum": 1}
VARIANT = an_object(id=ID, sku=TEXT, price={"type": "string", "pattern": r"^[0-9]{1,4}\.[0-9]{2}$"}, option1=TEXT)
# It has no images, since the server would call a generated URL.
PRODUCT = an_object(
    id=ID,
    title=TEXT,
    body_html=TEXT,
    tags=TEXT,
    updated_at={"enum": [at(1)]},
    variants={"type": "array", "items": VARIANT},
)
TOPIC = a_header("X-Shopify-Topic", {"enum": ["products/create", "products/update", "products/delete", "orders/paid"]})
DELIVERY = {
    "parameters": [TOPIC],
    "requestBody": {"required": True, "content": {"application/json": {"schema": PRODUCT}}},
}
FILE = {
    "parameters": [{"name": "link", "in": "path", "required": True, "schema": TEXT}, a_header("If-None-Match", TEXT)]
}
SCHEMA = schemathesis.openapi.from_dict(
    {
        "openapi": "3.1.0",
        "info": {"title": "Links", "version": "1"},
        "paths": {"/receiver": {"post": DELIVERY}, "/channels/{link}": {"get": FILE, "head": FILE}},
    }
)


def for_generated_cases(operation, send):
    for mode in GenerationMode:
        some = settings(max_examples=20, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        some(given(operation.as_strategy(generation_mode=mode))(send))()


def test_generated_deliveries_are_taken_and_hold_up_no_later_one(live):
    url, session, statuses = live.post("/receivers", RECEIVER).data["url"], direct(), set()

    def send(case):
        body = case.body if isinstance(case.body, bytes) else json.dumps(case.body, default=repr).encode()
        headers = signed("", body)[1] | dict(case.headers or {})
        statuses.add(session.post(url, data=body, headers=headers).status_code)

    for_generated_cases(SCHEMA["/receiver"]["POST"], send)
    body, headers = signed("products/create", product(10**18, 1, {10**18: "last"}))
    assert (session.post(url, data=body, headers=headers).status_code, statuses) == (200, {200})
    eventually(lambda: live.items("?sku=last"))


@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_a_generated_link_gives_no_channels_file(live, method):
    live.upsert(item(price=1, currency="EUR"))
    url, session, statuses = (
        live.post("/channels", {"format": "csv"}).data["url"],
        direct(),
        {"own": set(), "other": set()},
    )
    eventually(lambda: session.get(url).ok)

    def send(case):
        headers = dict(case.headers or {})
        other = f"{url.rsplit('/', 2)[0]}/x{case.path_parameters.get('link', '')}/products.csv"
        statuses["own"].add(session.request(method, url, headers=headers).status_code)
        statuses["other"].add(session.request(method, other, headers=headers).status_code)

    for_generated_cases(SCHEMA["/channels/{link}"][method], send)
    assert (statuses["own"] - {304}, statuses["other"]) == ({200}, {404})
