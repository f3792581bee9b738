"""Where the key and signed URLs go, and where they do not."""

import json
from traceback import format_exception

import pytest

from catalog_sync import ApiError, Client, ClientError, NotConfigured
from catalog_sync.local.stack import free_port
from tests.client.scripted import KEY, hang_up, script, success
from tests.support.origin import status


def upload_to(url):
    return {"uploadUrl": f"{url}/file?X-Amz-Signature=s3cr3t", "contentType": "application/x-ndjson"}


@pytest.fixture
def proxy(new_origin, monkeypatch, tmp_path):
    """A proxy in the environment, which answers everything itself, and a .netrc with a login for every host."""
    proxy = new_origin()
    script(proxy, success())
    (tmp_path / "netrc").write_text("default login someone password else\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    for name, value in (("http_proxy", proxy.url), ("all_proxy", proxy.url), ("no_proxy", "other.invalid")):
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
    return proxy


def test_loopback_takes_no_proxy_and_an_upload_no_key(scripted, origin, proxy):
    script(origin, success())
    scripted.items.get("erp", 1)
    scripted.imports.upload(upload_to(origin.url), [{}])
    assert [visit["headers"]["Authorization"] for visit in origin.visits] == [f"Bearer {KEY}", None]
    assert proxy.visits == []


def test_another_host_takes_the_proxy_and_nothing_from_netrc(proxy):
    with Client("http://api.invalid", KEY, retries=0) as client:
        client.items.get("erp", 1)
        client.imports.upload(upload_to("http://storage.invalid"), [{}])
    assert [visit["headers"]["Authorization"] for visit in proxy.visits] == [f"Bearer {KEY}", None]


def test_a_redirect_is_not_followed(scripted, origin, new_origin):
    elsewhere = new_origin()
    script(origin, status(307, Location=elsewhere.url))
    with pytest.raises(ApiError, match="redirect"):
        scripted.items.get("erp", 1)
    assert elsewhere.visits == []


@pytest.mark.parametrize("fault", ["refusal", "hang up", "no server"])
def test_a_failed_upload_does_not_show_its_url(scripted, origin, fault):
    page = b"<Error><Code>AccessDenied</Code><SignatureProvided>s3cr3t</SignatureProvided></Error>"
    script(origin, hang_up if fault == "hang up" else lambda visit: visit.reply(403, page))
    upload = upload_to(f"http://127.0.0.1:{free_port()}" if fault == "no server" else origin.url)
    with pytest.raises(ClientError, match=r"AccessDenied|closed connection|Connection refused") as failed:
        scripted.imports.upload(upload, [{}])
    assert "s3cr3t" not in "".join(format_exception(failed.value))


def test_a_page_that_is_not_the_apis_is_not_quoted(scripted, origin):
    script(origin, lambda visit: visit.reply(200, f"<html>{visit.headers}".encode()))
    with pytest.raises(ApiError, match="not an answer of the API") as failed:
        scripted.items.get("erp", 1)
    assert KEY not in "".join(format_exception(failed.value))


@pytest.mark.parametrize(
    ("url", "key"),
    [
        (KEY, "http://127.0.0.1"),
        ("http://127.0.0.1", f"{KEY}\nx"),
        (f"http://me:{KEY}@127.0.0.1", KEY),
        ("http://127.0.0.1:port", KEY),
        ("http://127.0.0.1", ""),
    ],
)
def test_a_malformed_url_or_key_is_refused_unquoted(url, key):
    with pytest.raises(NotConfigured) as refused:
        Client(url, key)
    assert KEY not in str(refused.value)


@pytest.mark.parametrize(
    ("environment", "data", "expected"),
    [
        ({}, None, ("local", "local-key")),
        ({"KEY": "own-key"}, None, ("local", "own-key")),
        ({"URL": "remote", "KEY": "own-key"}, None, ("remote", "own-key")),
        ({"URL": "remote", "KEY": "own-key"}, ".catalog-sync", ("local", "local-key")),
    ],
)
def test_a_key_goes_only_to_its_own_server(origin, tmp_path, monkeypatch, environment, data, expected):
    script(origin, success())
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".catalog-sync").mkdir()
    address = {"url": f"{origin.url}/local", "apiKey": "local-key", "awsEndpoint": ""}
    (tmp_path / ".catalog-sync/local.json").write_text(json.dumps(address))
    for name, value in environment.items():
        monkeypatch.setenv(f"CATALOG_SYNC_{name}", f"{origin.url}/{value}" if name == "URL" else value)
    with Client.from_environment(data) as client:
        client.items.get("erp", 1)
    (visit,) = origin.visits
    assert (visit["target"].split("/")[1], visit["headers"]["Authorization"].split()[1]) == expected


def test_a_url_without_a_key_is_refused(monkeypatch):
    monkeypatch.setenv("CATALOG_SYNC_URL", "http://127.0.0.1")
    with pytest.raises(NotConfigured, match="CATALOG_SYNC_KEY must be set"):
        Client.from_environment()
