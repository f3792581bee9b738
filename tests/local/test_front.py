"""What reaches a function, and what a web page can reach."""

import json

import pytest

from tests.support.api import direct
from tests.support.live import eventually

IN_BROWSER = {"Sec-Fetch-Site": "cross-site"}


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/console"),
        ("POST", "/console/a%2Fb"),
        ("OPTIONS", "/console/a"),
        ("GET", "/assets/shop/a.png"),
        ("POST", "/api/echo"),
    ],
)
def test_a_function_sees_a_custom_domain(small, method, path):
    sent = {"Origin": small.url, "Cookie": "a=1; b=2", "X-Forwarded-Proto": "https"}
    event = direct().request(method, small.url + path, headers=sent).json()
    context, headers = event["requestContext"], event["headers"]
    prefix = context["path"].removesuffix(event["path"])
    assert f"{headers['X-Forwarded-Proto']}://{context['domainName']}{prefix}" == small.url
    assert (event["httpMethod"], event["path"]) == (method, path)
    assert (headers["origin"], headers["cookie"]) == (small.url, "a=1; b=2")


def test_answers_pass_whole(small):
    def answered(accept="text/html", **answer):
        options = {"params": {"answer": json.dumps(answer)}, "headers": {"Accept": accept}, "allow_redirects": False}
        return direct().get(small.url + "/console", **options)

    for accept in ("image/avif,image/webp", None):
        assert answered(accept, statusCode=200, body="/wA=", isBase64Encoded=True).content == b"\xff\0"
    moved = answered(statusCode=303, headers={"Location": "/x"}, multiValueHeaders={"Set-Cookie": ["a=1", "b=2"]})
    assert (moved.status_code, moved.headers["Location"]) == (303, "/x")
    assert moved.raw.headers.getlist("Set-Cookie") == ["a=1", "b=2"]
    assert not any(name.lower().startswith("access-control") for name in moved.headers)
    same = answered(statusCode=304, headers={"ETag": '"a"'}, body=None)
    assert (same.status_code, same.headers["ETag"], same.content) == (304, '"a"', b"")
    assert answered(statusCode=404, body="No such page").text == "No such page"


def test_a_function_that_dies_is_a_500_and_the_next_request_works(small):
    assert direct().get(small.url + "/console?die=1").json()["error"]["code"] == "error"
    assert direct().get(small.url + "/console").status_code == 200


def test_only_the_api_answers_to_another_host(small):
    headers = {"Host": "rebound.example"}
    for path in ("/console", "/console/a", "/assets/a", "/plain"):
        assert direct().get(small.url + path, headers=headers).status_code == 403
    event = direct().post(small.url + "/api/echo", headers=headers).json()
    assert event["requestContext"]["domainName"] == f"127.0.0.1:{small.port}"


def test_a_connection_that_its_client_has_closed_is_let_go(small):
    before = small.process.num_fds()
    for _ in range(50):
        with direct() as session:
            assert session.get(small.url + "/api/nothing").status_code == 404
    eventually(lambda: small.process.num_fds() < before + 10, seconds=30)


def test_a_chunked_body_has_the_same_limit(small):
    def status(megabytes):
        return direct().post(small.url + "/api/echo", data=(bytes(10**6) for _ in range(megabytes))).status_code

    assert (status(1), status(5)) == (200, 413)


def test_a_browser_may_follow_a_signed_link_and_nothing_else(small):
    def link(operation, **params):
        return small.s3.generate_presigned_url(operation, Params={"Bucket": "plain"} | params)

    def status(method, url, **headers):
        return direct().request(method, url, headers=IN_BROWSER | headers).status_code

    upload, image = link("put_object", Key="page"), link("get_object", Key="page")
    for origin in (small.url, f"http://localhost:{small.port}"):
        asking = {"Origin": origin, "Access-Control-Request-Method": "PUT", "Access-Control-Request-Headers": "x-a"}
        allowed = direct().options(upload, headers=asking).headers
        assert (allowed["Access-Control-Allow-Origin"], allowed["Access-Control-Allow-Headers"]) == (origin, "x-a")
        stored = direct().put(upload, data=b"bytes", headers={"Origin": origin})
        assert (stored.status_code, stored.headers["Access-Control-Allow-Origin"]) == (200, origin)
    shown = direct().get(image, headers=IN_BROWSER)
    assert (shown.content, shown.headers.get("Access-Control-Allow-Origin")) == (b"bytes", None)
    assert shown.headers["Content-Security-Policy"] == "sandbox"

    elsewhere = {"Origin": "https://page.example", "Access-Control-Request-Method": "PUT"}
    refused = [
        status("PUT", upload, **elsewhere),
        status("OPTIONS", upload, **elsewhere),
        status("GET", image, **elsewhere),
        status("GET", image.replace("/page?", "/other?")),
        status("GET", image.partition("?")[0]),
        status("GET", link("list_objects_v2")),
        status("PUT", image, Origin=small.url),
        status("DELETE", link("delete_object", Key="page"), Origin=small.url),
        status("POST", small.url, Origin=small.url, **{"X-Amz-Target": "DynamoDB_20120810.ListTables"}),
    ]
    assert set(refused) == {403}
