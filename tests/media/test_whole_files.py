"""Only a whole file is stored, and only one that can be decoded within the worker's memory."""

import gzip
import io
import json
import threading
from hashlib import sha256

import pytest
from PIL import Image

from catalog_core.base.times import DAY
from catalog_core.content.links import parse_link
from catalog_core.media import filetypes, pictures
from tests.support.api import item
from tests.support.origin import file, png, status
from tests.support.pictures import HEIC, PDF, animated, claiming, encoded, exif, noise

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning")

FILES = {
    "jpeg": ("image/jpeg", encoded(noise(), "JPEG")),
    "progressive jpeg": ("image/jpeg", encoded(noise(), "JPEG", progressive=True)),
    "png": ("image/png", encoded(noise(), "PNG")),
    "animated png": ("image/png", animated("PNG")),
    "gif": ("image/gif", encoded(noise(), "GIF")),
    "animated gif": ("image/gif", animated("GIF", duration=100, loop=0)),
    "webp": ("image/webp", encoded(noise(), "WEBP")),
    "animated webp": ("image/webp", animated("WEBP")),
    "avif": ("image/avif", encoded(noise(), "AVIF")),
    "avif of the general brand": ("image/avif", encoded(noise(), "AVIF").replace(b"ftypavif", b"ftypmif1")),
    "bmp": ("image/bmp", encoded(noise(), "BMP")),
    "tiff": ("image/tiff", encoded(noise(), "TIFF")),
    "heic": ("image/heic", HEIC),
    "heic of the general brand": ("image/heic", HEIC.replace(b"ftypheic", b"ftypmif1")),
    "pdf": ("application/pdf", PDF),
}
# A JPEG's end mark, a PNG's last checksum and a PDF's last line end, are no part of what is shown.
SPARE_BYTES = {"image/jpeg": 2, "image/png": 4, "application/pdf": 1}


def is_whole(content):
    content_type = filetypes.type_of(content[: filetypes.HEAD_BYTES])
    try:
        filetypes.measure_whole(io.BytesIO(content), content_type)
    except pictures.Damaged:
        return False
    return content_type is not None


@pytest.mark.parametrize("name", FILES)
def test_a_file_is_whole_with_padding_and_not_when_it_is_cut_anywhere(name):
    content_type, content = FILES[name]
    assert filetypes.type_of(content[: filetypes.HEAD_BYTES]) == content_type
    assert [is_whole(content), is_whole(content + bytes(99))] == [True, True]
    assert [end for end in range(len(content) - SPARE_BYTES.get(content_type, 0)) if is_whole(content[:end])] == []


def test_a_pdf_for_the_web_is_not_whole_at_its_first_end_mark():
    assert not is_whole(PDF + b"2 0 obj\n<<")


def test_a_photo_whose_preview_was_stripped_or_whose_exif_is_broken_is_whole():
    both = encoded(noise(), "MPO", save_all=True, append_images=[noise(1)])
    assert is_whole(both[: both.rindex(b"\xff\xd8\xff\xe0")])
    assert is_whole(encoded(noise(), "JPEG", exif=b"Exif\0\0broken"))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF"])
def test_the_size_is_that_of_the_upright_picture(media, origin, format):
    state = media.add(origin.serve("/a", file(encoded(noise(), format, exif=exif(6)))))
    assert (state["width"], state["height"]) == (16, 24)


@pytest.mark.parametrize("name", ["jpeg", "gif", "bmp", "avif"])
def test_a_cut_off_file_does_not_replace_a_whole_one(world, media, origin, name):
    _, content = FILES[name]
    url = origin.serve("/a", file(content))
    before = media.add(url)
    origin.serve("/a", file(content[:300]))
    after = media.refresh(url)
    assert (after["status"], after["assetId"], after["etag"]) == ("stored", before["assetId"], before["etag"])
    assert ("cut off" in after["error"], len(world.assets())) == (True, 1)


def test_a_gzip_stream_that_lacks_only_its_checksum_is_a_failure(world, media, origin):
    state = media.add(origin.serve("/a", file(gzip.compress(png())[:-4], **{"Content-Encoding": "gzip"})))
    assert (state["status"], "cut off" in state["error"], world.assets()) == ("pending", True, [])


@pytest.mark.parametrize("size", [(7072, 7072), (100_000, 100_000)])
def test_too_many_pixels_are_refused_from_the_header(world, media, origin, size):
    state = media.add(origin.serve("/a", file(claiming(*size))))
    assert (state["status"], "50 megapixels" in state["error"], world.assets()) == ("skipped_oversized", True, [])


def test_too_many_frames_are_refused(monkeypatch):
    monkeypatch.setattr(pictures, "_MAX_FRAMES", 2)
    with pytest.raises(pictures.TooLarge, match="2 frames"):
        pictures.measure_whole(io.BytesIO(animated("GIF")))


def test_a_worker_decodes_on_one_thread(world, api, origin, monkeypatch):
    threads, real = set(), Image.open
    monkeypatch.setattr(Image, "open", lambda *a, **k: threads.add(threading.current_thread()) or real(*a, **k))
    origin.otherwise = file(png())
    api.upsert(item(media=[{"url": f"{origin.url}/{n}"} for n in range(20)]))
    world.settle()
    assert ({medium["status"] for medium in api.read()["media"]}, len(threads)) == ({"stored"}, 1)


def test_a_refresh_stores_a_missing_file_again(world, media, origin):
    url = origin.serve("/a", file(png()))
    media.add(url)
    (key,) = world.assets()
    world.runtime.bucket("ASSETS").delete(key)
    assert (media.refresh(url)["status"], world.runtime.bucket("ASSETS").get(key)) == ("stored", png())


@pytest.mark.parametrize(("end", "log"), [(None, [("HEAD", 304)]), (300, [("GET", 200)])], ids=["whole", "cut off"])
def test_a_check_measures_a_file_of_format_1_and_replaces_it_if_it_is_cut_off(world, media, origin, end, log):
    _, content = FILES["jpeg"]
    url, ours = origin.serve("/a", file(content, etag='"1"')), content[:end]
    source_id, asset_id = parse_link(url).source_id, sha256(ours).hexdigest()
    data = {"catalog": "shop", "id": source_id, "url": url, "status": "stored", "etag": '"1"', "checked_at": 1}
    data |= {"rev": "1", "asset": [asset_id, "image/jpeg", len(ours)]}
    row = {"pk": f"shop#source#{source_id[0]}", "sk": source_id, "kind": "source", "rev": "1", "data": json.dumps(data)}
    world.runtime.table("MEDIA").write_many([{name: {"S": text} for name, text in row.items()} | {"fmt": {"N": "1"}}])
    world.runtime.bucket("ASSETS").put(f"shop/{asset_id}", ours)
    assert media.state(url)["permalink"].endswith(f"/{asset_id}.jpg")
    state = media.refresh(url)
    assert (state["assetId"], state["width"], origin.log()) == (sha256(content).hexdigest(), 24, log)


def test_a_missing_file_that_cannot_be_had_is_not_called_stored(world, media, origin):
    url = origin.serve("/a", file(png()))
    media.add(url)
    world.runtime.bucket("ASSETS").delete(*world.assets())
    origin.serve("/a", status(404))
    state = media.refresh(url)
    assert (state["status"], "assetUrl" in state) == ("failed", False)
    origin.serve("/a", file(png()))
    world.advance(DAY)
    assert (media.state(url)["status"], len(world.assets())) == ("stored", 1)
