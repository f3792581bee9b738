import pytest

from catalog_core.base.times import HOUR
from tests.support.live import race

WEBHOOK = {"url": "https://receiver.example/", "events": ["*"]}
KEY = {"Idempotency-Key": "one"}

pytestmark = pytest.mark.parametrize(
    ("name", "body", "fields"), [("webhooks", WEBHOOK, ("id", "secret")), ("imports", {"dryRun": True}, ("jobId",))]
)


def identity(answer, fields):
    assert answer.status == 201
    return tuple(answer.data[field] for field in fields)


def test_without_a_key_each_request_acts(api, name, body, fields):
    assert identity(api.post(f"/{name}", body), fields) != identity(api.post(f"/{name}", body), fields)


def test_racing_requests_with_one_key_create_one_resource(api, name, body, fields):
    answers = race(*[lambda: api.post(f"/{name}", body, KEY)] * 16)
    assert len({identity(answer, fields) for answer in answers}) == len(api.listed(f"/{name}", name)) == 1


def test_a_key_holds_for_its_body_catalog_and_endpoint_for_24_hours(world, api, name, body, fields):
    api.post("/imports" if name == "webhooks" else "/webhooks", {} if name == "webhooks" else WEBHOOK, KEY)
    first = identity(api.post(f"/{name}", body, KEY), fields)
    other_body = body | ({"description": "x"} if name == "webhooks" else {"dryRun": False})
    assert api.post(f"/{name}", other_body, KEY).status == 422
    assert api.post(f"/{name}", body, {"Idempotency-Key": "x" * 256}).paths == ["Idempotency-Key"]
    assert identity(world.catalog("other").post(f"/{name}", body, KEY), fields) != first
    world.clock.advance(23 * HOUR)
    assert identity(api.post(f"/{name}", dict(reversed(body.items())), KEY), fields) == first
    world.clock.advance(2 * HOUR)
    assert identity(api.post(f"/{name}", body, KEY), fields) != first
