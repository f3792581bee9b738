"""Permalinks, thumbnails and presigned links."""

import io
from base64 import b64decode
from datetime import datetime
from hashlib import sha256
from types import SimpleNamespace

import boto3
import pytest
from PIL import Image, ImageCms

from catalog_core.aws.runtime import Runtime
from catalog_core.base.errors import Unprocessable
from catalog_core.base.times import Clock
from catalog_core.media.assets import presigned_links
from catalog_core.media.permalinks import LinkSecret, path_of
from catalog_core.media.rules import Asset
from catalog_core.media.thumbnails import make_thumbnail
from scripts.sample_events import gateway_event
from tests.support.api import direct, item
from tests.support.live import race
from tests.support.origin import file, png
from tests.support.pictures import HEIC, PDF, claiming, encoded, exif, noise

ROOT = "https://api.example/live"
RED, BLUE = (255, 0, 0), (0, 0, 255)
PHOTO = encoded(noise(size=(640, 320)), "JPEG")


@pytest.fixture
def visit(world):
    def get(link, method="GET", **headers):
        event = gateway_event(method, link.removeprefix(ROOT), headers, base_path="")
        response = world.invoke("GetAsset", event)
        body = b64decode(response["body"]) if response.get("isBase64Encoded") else response["body"]
        return SimpleNamespace(status=response["statusCode"], headers=response["headers"], body=body)

    return get


@pytest.fixture
def link(media, origin):
    return media.add(origin.serve("/a", file(PHOTO)))["permalink"]


def test_a_permalink_serves_the_file_for_good(api, visit, link):
    answer = visit(link + "?utm_source=mail")
    assert (answer.status, answer.body, answer.headers["Content-Type"]) == (200, PHOTO, "image/jpeg")
    assert answer.headers["Cache-Control"] == "public, max-age=31536000, immutable"
    again = visit(link, **{"If-None-Match": f'"other", W/{answer.headers["ETag"]}'})
    assert (again.status, again.body, again.headers["ETag"]) == (304, b"", answer.headers["ETag"])
    assert visit(link + "?w=160", **{"If-None-Match": answer.headers["ETag"]}).status == 200
    assert (visit(link, "HEAD").status, visit(link, "HEAD").body) == (200, b"")
    assert link.startswith(f"{ROOT}/assets/shop/")
    assert {api.read()["media"][0]["permalink"], api.listed("/media", "media")[0]["permalink"]} == {link}


def test_new_bytes_get_a_new_link_and_the_old_one_lasts(media, origin, visit, link):
    newer = media.refresh(origin.serve("/a", file(png())))["permalink"]
    assert (visit(link).body, visit(newer).body) == (PHOTO, png())


def test_the_form_of_a_link_is_pinned():
    path = path_of(LinkSecret(catalog="shop", secret="secret"), Asset(id="abc", content_type="image/jpeg", size=1))
    assert path == "/assets/shop/441311be22742eb09cf5314b8a7e8687/abc.jpg"


def test_a_link_opens_only_its_own_file_in_its_own_catalog(world, origin, visit, link, media):
    other = world.catalog("other")
    other.upsert(item(media=[{"url": origin.url + "/a"}]))
    second = media.add(origin.serve("/b", file(png())), 2)
    assert visit(other.read()["media"][0]["permalink"]).body == PHOTO
    folder = link.rpartition("/")[0]
    wrong = [link.replace("/shop/", f"/{name}/") for name in ("other", "shop~test", "é")]
    wrong += [link.replace(".jpg", ".pdf"), f"{folder}/{second['assetId']}.png", f"{folder}/x"]
    assert [visit(each).status for each in wrong] == [404] * 6


def test_readers_that_race_for_the_first_link_agree_and_later_ones_write_nothing(world, api, media, origin):
    media.send(origin.serve("/a", file(png())))
    world.settle()
    assert len(set(race(*[lambda: api.read()["media"][0]["permalink"]] * 6))) == 1
    assert world.writes_during(api.read) == []


def test_assets_base_url_replaces_the_root(world, api, link):
    world.settings["ASSETS_BASE_URL"] = "https://cdn.example/"
    assert api.read()["media"][0]["permalink"] == link.replace(ROOT, "https://cdn.example")


def test_a_large_original_redirects_uncached(visit, link, monkeypatch):
    monkeypatch.setattr("catalog_core.api.assets.MAX_INLINE_BYTES", len(PHOTO) - 1)
    answer = visit(link)
    assert (answer.status, answer.headers["Cache-Control"], "ETag" in answer.headers) == (302, "no-store", False)
    assert f"/shop/{sha256(PHOTO).hexdigest()}?" in answer.headers["Location"]


def test_a_missing_file_is_an_uncached_404(world, visit, link):
    world.runtime.bucket("ASSETS").delete(*world.assets())
    answers = [visit(link), visit(link + "?w=160")]
    assert [(answer.status, answer.headers["Cache-Control"]) for answer in answers] == [(404, "no-store")] * 2


def test_a_thumbnail_is_made_once_and_never_enlarged(world, visit, link):
    answers = [visit(f"{link}?w={width}") for width in (160, 480, 1200)]
    assert [Image.open(io.BytesIO(answer.body)).size for answer in answers] == [(160, 80), (480, 240), (640, 320)]
    assert {answer.headers["Content-Type"] for answer in answers} == {"image/webp"}
    assert world.writes_during(lambda: visit(f"{link}?w=160")) == []


@pytest.mark.parametrize("query", ["w=161", "w=", "w=0160", "w=160&w=480"])
def test_other_widths_are_400(visit, link, query):
    assert visit(f"{link}?{query}").status == 400


@pytest.mark.parametrize("content", [PDF, HEIC], ids=["pdf", "heic"])
def test_a_file_that_cannot_be_resized_is_422(media, origin, visit, content):
    state = media.add(origin.serve("/a", file(content)))
    assert (visit(state["permalink"] + "?w=160").status, visit(state["permalink"]).body) == (422, content)
    assert "width" not in state


@pytest.mark.parametrize(
    ("content", "reason"),
    [(PHOTO[:900], "cut off"), (claiming(10**5, 10**5), "50 megapixels")],
    ids=["cut off", "huge"],
)
def test_what_an_earlier_release_stored_may_not_be_resizable(content, reason):
    with pytest.raises(Unprocessable, match=reason):
        make_thumbnail(content, 160)


def halves(left=RED, right=BLUE, mode="RGB"):
    image = Image.new(mode, (640, 320), right)
    image.paste(Image.new(mode, (320, 320), left))
    return image


def corners(webp):
    """The colours at the top left and the bottom right, to the nearest quarter."""
    image = Image.open(io.BytesIO(webp)).convert("RGBA")
    pixels = [image.getpixel((2, 2)), image.getpixel((image.width - 3, image.height - 3))]
    return [None if pixel[3] == 0 else tuple(min(255, 64 * round(v / 64)) for v in pixel[:3]) for pixel in pixels]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "size", "colours"), [(3, (160, 80), [BLUE, RED]), (6, (160, 320), [RED, BLUE])]
)
def test_a_thumbnail_is_upright_and_has_no_metadata(format, orientation, size, colours):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    webp = make_thumbnail(encoded(halves(), format, exif=exif(orientation), icc_profile=profile), 160)
    assert (Image.open(io.BytesIO(webp)).size, corners(webp)) == (size, colours)
    assert [mark for mark in (b"Secret Camera", b"EXIF", b"ICCP", b"XMP ") if mark in webp] == []


@pytest.mark.parametrize(
    ("content", "colours"),
    [
        (encoded(halves().convert("CMYK"), "JPEG"), [RED, BLUE]),
        (encoded(halves(), "JPEG", icc_profile=b"broken"), [RED, BLUE]),
        (encoded(halves((*RED, 255), (0, 0, 0, 0), "RGBA"), "PNG"), [RED, None]),
        (encoded(halves(), "PNG", transparency=BLUE), [RED, None]),
        (encoded(halves(), "GIF", save_all=True, append_images=[halves(BLUE, RED)]), [RED, BLUE]),
        (encoded(halves(0x8000, 0xFFFF, "I;16"), "PNG"), [(128, 128, 128), (255, 255, 255)]),
        (encoded(halves(0, 1, "1"), "TIFF"), [(0, 0, 0), (255, 255, 255)]),
    ],
    ids=["cmyk", "broken profile", "alpha", "one clear colour", "animated", "16 bits", "1 bit"],
)
def test_a_thumbnail_keeps_its_colours(content, colours):
    assert corners(make_thumbnail(content, 160)) == colours


@pytest.mark.parametrize(("size", "fitted"), [((10, 40_000), (4, 16383)), ((40_000, 10), (160, 1))])
def test_a_strip_fits_in_a_webp(size, fitted):
    assert Image.open(io.BytesIO(make_thumbnail(encoded(Image.new("L", size), "PNG"), 160))).size == fitted


@pytest.mark.parametrize("token", [None, "a/session+token=="])
def test_our_presigned_links_are_those_of_botocore(monkeypatch, token):
    monkeypatch.setattr("botocore.auth.get_current_datetime", lambda: datetime(2027, 1, 1))
    settings = {"ASSETS_BUCKET": "assets", "AWS_SECRET_ACCESS_KEY": "secret"}
    runtime = Runtime(settings, boto3.Session("key", "secret", token, "eu-south-2"), Clock())
    keys = ["shop/0a", "My.shop_2-b~test/1b"]
    for key, ours in presigned_links(runtime, keys).items():
        theirs = runtime.bucket("ASSETS").link("get_object", key)
        assert set(ours.replace("?", "&").split("&")) == set(theirs.replace("?", "&").split("&"))


def test_the_links_work_over_http(live, origin):
    large = png(padding=5_000_000)
    urls = [origin.serve("/a", file(PHOTO)), origin.serve("/b", file(large))]
    live.upsert(item(media=[{"url": url} for url in urls]))
    live.eventually(lambda: all(medium["status"] == "stored" for medium in live.read()["media"]))
    for medium, content in zip(live.read()["media"], (PHOTO, large), strict=True):
        assert [direct().get(medium[name]).content for name in ("permalink", "assetUrl")] == [content, content]
        assert direct().head(medium["permalink"]).status_code == 200
        assert Image.open(io.BytesIO(direct().get(medium["permalink"] + "?w=160").content)).format == "WEBP"
