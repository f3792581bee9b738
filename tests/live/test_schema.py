"""Requests generated from our OpenAPI file get no 5xx, and no answer outside it."""

import json

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.support.api import direct, item
from tests.support.live import eventually, new_catalog
from tests.support.origin import Origin, file, png, status
from tests.support.template import ROOT

SCHEMA = schemathesis.openapi.from_dict(json.loads((ROOT / "functions/docs/openapi.json").read_text()))
OPERATIONS = [result.ok() for result in SCHEMA.get_all_operations()]
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_headers_conformance,
    response_schema_conformance,
]
EXAMPLES = 25


@pytest.fixture(scope="module")
def shop(stack):
    return new_catalog(stack)


@pytest.fixture(scope="module")
def receiver():
    with Origin() as origin:
        origin.otherwise = file(png())
        origin.serve("/hook", status(200))
        yield origin


def things_that_exist(shop, receiver, path):
    """Generated IDs find nothing, so every other request names something real."""
    shop.upsert(item(sku="A", price="1.5", category="Mugs", media=[{"url": receiver.url + "/a"}]))
    real = {"externalSystem": "erp", "externalId": "1"}
    if "{sourceId}" in path:
        real["sourceId"] = eventually(lambda: shop.listed("/media?status=stored", "media"))[0]["sourceId"]
    if "{jobId}" in path:
        real["jobId"] = shop.imported([b"x"])["id"] if path.endswith("errors") else shop.uploaded([item()])
    if "{webhookId}" in path:
        real["webhookId"] = shop.webhook(receiver.url + "/hook", ["webhook.test"])["id"]
        real["deliveryId"] = shop.post(f"/webhooks/{real['webhookId']}/test").data["id"]
    return real


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.label)
def test_generated_requests(shop, receiver, operation, record_property):
    real, statuses, session = things_that_exist(shop, receiver, operation.path), [], direct()
    cases = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]
    takes_input = operation.path != "/openapi.json"

    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(st.one_of(cases[: 1 + takes_input]))
    def send(case):
        if len(statuses) % 2 == 0:
            for values in (case.path_parameters, case.query):
                if isinstance(values, dict):
                    values.update({name: real[name] for name in values.keys() & real.keys()})
        response = case.call(shop.url, session=session, headers={"Authorization": f"Bearer {shop.key}"})
        statuses.append(response.status_code)
        case.validate_response(response, checks=CHECKS)

    send()
    record_property("requests", len(statuses))
    assert set(statuses) - {401, 403, 404}
