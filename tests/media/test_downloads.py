"""Hosts that mislabel, lie, trickle and redirect."""

import gzip
import io
import os
import socket
import ssl
import tracemalloc
import zlib
from contextlib import closing

import pytest

from catalog_core.media.download import Limits, download, inspect
from catalog_core.media.rules import Failure, Source
from catalog_core.outbound.http import Outbound
from tests.support.origin import file, png, status
from tests.support.pictures import PDF, encoded, noise
from tests.support.tls import self_signed

SMALL = Limits(size=10_000, get_seconds=60)
JPEG = encoded(noise(), "JPEG")
WEBP = encoded(noise(), "WEBP")


def fetch(url, limits=SMALL, allow="127.0.0.1", into=None):
    target = into or io.BytesIO()
    with closing(Outbound(allow, 1)) as http:
        result = download(http, Source(catalog="shop", id="0", url=url), target, limits)
    return result if isinstance(result, Failure) or into else inspect(result, target)


def test_the_bytes_decide_the_type(origin):
    asset = fetch(origin.serve("/a.txt", file(JPEG, **{"Content-Type": "text/html"}))).asset
    assert (asset.content_type, asset.size) == ("image/jpeg", len(JPEG))


@pytest.mark.parametrize(
    "content",
    [b"<svg xmlns='x'/>", b"\n<!doctype html>", b"", b"BMW parts, a text file", b"\0\0\0\x18ftypisom\0\0\0\0"],
)
def test_other_types_are_skipped(world, media, origin, content):
    state = media.add(origin.serve("/a.png", file(content, **{"Content-Type": "image/png"})))
    assert (state["status"], "not JPEG, PNG" in state["error"], world.assets()) == ("skipped_invalid_type", True, [])


BIG = png(padding=20_000)


@pytest.mark.parametrize(
    "host",
    [
        file(BIG),
        lambda visit: visit.reply(200, BIG, length=None),
        lambda visit: visit.reply(200, png(), length=10**9),
        lambda visit: visit.reply(200, gzip.compress(BIG), {"Content-Encoding": "gzip"}),
        lambda visit: visit.reply(
            200, b"%x\r\n%b\r\n0\r\n\r\n" % (len(BIG), BIG), {"Transfer-Encoding": "chunked"}, 10
        ),
    ],
    ids=["true length", "no length", "huge length", "gzip", "small length"],
)
def test_the_size_cap_holds(origin, host):
    assert fetch(origin.serve("/a", host)).status == "skipped_oversized"


def test_the_cap_is_50_mb(world, media, origin):
    state = media.add(origin.serve("/a", lambda visit: visit.reply(200, png(), length=50 * 2**20 + 1)))
    assert (state["status"], "50 MB" in state["error"]) == ("skipped_oversized", True)


def test_a_compressed_answer_is_stored_decompressed(origin):
    url = origin.serve("/a", lambda visit: visit.reply(200, gzip.compress(png()), {"Content-Encoding": "gzip"}))
    assert fetch(url).asset.size == len(png())


def test_a_deflated_file_is_decoded_and_must_be_whole(origin):
    def sent(body):
        return fetch(origin.serve("/a", file(body, **{"Content-Encoding": "deflate"})))

    whole = zlib.compress(png())
    assert sent(whole).asset.size == len(png())
    assert isinstance(sent(whole[: len(whole) // 2]), Failure)


def test_memory_does_not_grow_with_the_file(origin, tmp_path):
    packed = gzip.compress(png(padding=40_000_000), 1)
    url = origin.serve("/a", lambda visit: visit.reply(200, packed, {"Content-Encoding": "gzip"}))
    tracemalloc.start()
    with (tmp_path / "a").open("w+b") as target:
        size = fetch(url, Limits(), into=target).asset.size
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5_000_000 < 40_000_000 < size


@pytest.mark.parametrize("content", [png(padding=500), JPEG, PDF, WEBP], ids=["png", "jpeg", "pdf", "webp"])
@pytest.mark.parametrize("how", ["short of its length", "no length", "false length"])
def test_a_cut_off_body_is_not_stored(origin, content, how):
    cut = content[:-20]
    body, length = {
        "short of its length": (cut, len(content)),
        "no length": (cut, None),
        "false length": (content, len(cut)),
    }[how]
    result = fetch(origin.serve("/a", lambda visit: visit.reply(200, body, length=length)))
    assert (type(result), result.passing) == (Failure, True)


def test_a_body_cut_off_before_its_type_shows_is_retried(origin):
    assert fetch(origin.serve("/a", lambda visit: visit.reply(200, b"\x89P", length=999))).passing


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\nGIF89a" + bytes(300)])
def test_a_deadline_ends_an_answer_that_trickles_for_ever(origin, start):
    def trickle(visit):
        visit.wfile.write(start)
        while not origin.closing.wait(0.02):
            visit.wfile.write(b"x")

    result = fetch(origin.serve("/a", trickle), Limits(get_seconds=0.3))
    assert result == Failure("the host took too long to answer", passing=True)


def test_five_redirects_are_followed_and_six_are_not(origin):
    for hop in range(6):
        origin.serve(f"/{hop}", status((301, 302, 303, 307, 308, 302)[hop], Location=f"{hop + 1}"))
    origin.serve("/6", file(png()))
    assert fetch(origin.url + "/1").asset.content_type == "image/png"
    assert fetch(origin.url + "/0") == Failure("the host redirects more than 5 times")


@pytest.fixture
def looked_up(monkeypatch):
    """Every name leads to 127.0.0.1, so that nothing here can reach another host."""
    names, real = [], socket.getaddrinfo

    def look_up(host, *rest, **options):
        names.append(host)
        return real("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return names


def test_the_guard_sees_every_redirect_before_any_look_up(origin, looked_up):
    target = origin.serve("/b", file(png())).replace("127.0.0.1", "unlisted.test")
    result = fetch(origin.serve("/a", status(302, Location=target)))
    assert ("OutboundAllow" in result.message, result.passing, len(origin.visits)) == (True, False, 1)
    assert "unlisted.test" not in looked_up


def test_a_name_is_looked_up_once_and_judged_by_its_address(origin, looked_up):
    url = origin.serve("/a", file(png())).replace("127.0.0.1", "cdn.test")
    assert "OutboundAllow" in fetch(url, allow="public").message
    assert fetch(url, allow="cdn.test").asset.size == len(png())
    assert (looked_up.count("cdn.test"), len(origin.visits)) == (2, 1)


def test_a_refused_source_is_failed(world, media, origin):
    world.settings["OUTBOUND_ALLOW"] = "public"
    state = media.add(origin.serve("/a", file(png())))
    assert (state["status"], "OutboundAllow" in state["error"], origin.visits) == ("failed", True, [])


@pytest.mark.parametrize("location", ["file:///nothing", "http://user:secret@127.0.0.1/", "http://["])
def test_a_redirect_to_anything_else_fails(origin, location):
    assert "not a plain http(s) URL" in fetch(origin.serve("/a", status(302, Location=location))).message


def test_https_needs_a_trusted_certificate_for_the_name(new_origin, looked_up, tmp_path, monkeypatch):
    origin = new_origin(tls=self_signed("cdn.test", tmp_path / "cdn.pem"))
    origin.serve("/a", file(png()))
    origin.serve("/slow", origin.hang)

    def over_tls(name, path, limits=SMALL):
        return fetch(f"https://{name}:{origin.server_port}{path}", limits, allow="cdn.test,other.test")

    assert "TLS" in over_tls("cdn.test", "/a").message
    monkeypatch.setattr("certifi.where", lambda: str(tmp_path / "cdn.pem"))
    assert over_tls("cdn.test", "/a").asset.size == len(png())
    assert "TLS" in over_tls("other.test", "/a").message
    assert "too long" in over_tls("cdn.test", "/slow", Limits(get_seconds=0.3)).message


def test_connections_share_one_loading_of_the_ca_bundle(new_origin, looked_up, tmp_path, monkeypatch):
    origin = new_origin(tls=self_signed("cdn.test", tmp_path / "cdn.pem"))
    origin.serve("/a", file(png()))
    loads, load = [], ssl.SSLContext.load_verify_locations
    monkeypatch.setattr("certifi.where", lambda: str(tmp_path / "cdn.pem"))
    monkeypatch.setattr(ssl.SSLContext, "load_verify_locations", lambda *a: loads.append(a) or load(*a))
    for _ in range(3):
        assert fetch(f"https://cdn.test:{origin.server_port}/a", allow="cdn.test").asset.size == len(png())
    assert (len(origin.connections), len(loads)) == (3, 1)


def test_no_cookie_proxy_or_netrc_and_the_url_as_it_was_sent(new_origin, tmp_path, monkeypatch):
    origin, proxy = new_origin(), new_origin()
    (tmp_path / "netrc").write_text("default login user password secret")
    environment = {"NETRC": str(tmp_path / "netrc"), "http_proxy": proxy.url, "ALL_PROXY": proxy.url, "no_proxy": ""}
    monkeypatch.setattr(os, "environ", dict(os.environ) | environment)
    origin.serve("/a", status(302, Location="/b?z=%2f&a=[1]|%7e", Set_Cookie="session=1"))
    origin.serve("/b", file(png()))
    fetch(origin.url + "/a")
    last = origin.visits[-1]
    assert (last["target"], last["headers"]["User-Agent"], proxy.visits) == (
        "/b?z=%2f&a=[1]|%7e",
        "CatalogSync/1.0",
        [],
    )
    assert (last["headers"]["Cookie"], last["headers"]["Authorization"]) == (None, None)
