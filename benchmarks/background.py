"""The workers: media, webhooks, and the split of an import at the size limit."""

import time
from collections import Counter
from collections.abc import Callable
from typing import Any

import msgspec
from PIL import Image

from benchmarks.products import products
from benchmarks.rig import Rig, new_rig, table
from catalog_core.imports.job import MAX_FILE_BYTES, MAX_LINES
from catalog_core.keys.service import create_key
from catalog_sync import Client
from tests.support.api import item
from tests.support.origin import Origin, file, png, status
from tests.support.pictures import encoded

LATENCY = 0.25
CHANGES = 5000


def _until(check: Callable[[], object], pause: float = 0.02) -> None:
    while not check():
        time.sleep(pause)


def _ingest(rig: Rig, host: Origin, name: str, count: int) -> None:
    client = Client(rig.url, create_key(rig.stack.runtime, name))
    wanted = host.downloads() + count
    client.items.bulk_upsert(item(n, media=[{"url": f"{host.url}/{n}"}]) for n in range(count))
    _until(lambda: host.downloads() == wanted)
    _until(lambda: sum(1 for _ in client.media.list(status="stored")) == count, 0.3)


def media() -> None:
    arrivals: list[float] = []

    def slow(visit: Any) -> None:
        arrivals.append(time.perf_counter())
        time.sleep(LATENCY)
        file(png(int(visit.path[1:])))(visit)

    with new_rig() as rig, Origin() as host:
        host.otherwise = slow
        _ingest(rig, host, "warm-up", 1)
        start = time.perf_counter()
        small = rig.measure(1000, lambda: _ingest(rig, host, "small", 1000))
        rate, most_at_once = 1000 / (arrivals[-1] + LATENCY - start), host.most_at_once
        host.otherwise = lambda visit: file(png(int(visit.path[1:]), 50 * 2**20 - 100), etag=False)(visit)
        large = rig.measure(10, lambda: _ingest(rig, host, "large", 10))
        # Of common files, a progressive JPEG in CMYK takes the most memory to decode.
        photo = encoded(Image.linear_gradient("L").resize((7070, 7070)).convert("CMYK"), "JPEG", progressive=True)
        poster = encoded(Image.new("RGBA", (7070, 7070)), "PNG")
        host.otherwise = lambda visit: file(photo if int(visit.path[1:]) % 2 else poster, etag=False)(visit)
        huge = rig.measure(20, lambda: _ingest(rig, host, "huge", 20))
    rows: list[list[object]] = [
        ["1,000 images at 250 ms: a second, from the upsert to the last download", rate],
        ["of the limit of 40", round(rate * LATENCY / 10, 2)],
        ["most at once", most_at_once],
        ["CPU ms an image", 1000 * small.function_cpu / 1000],
        ["ten files of 50 MB: peak MB", round(large.peak_mb)],
        ["twenty images of 50 megapixels: peak MB", round(huge.peak_mb)],
    ]
    table("Media", "measure, value", rows)


def webhooks() -> None:
    def healthy_seconds(with_hanging: bool) -> float:
        with new_rig() as rig, Origin() as healthy, Origin() as hanging:
            client = Client(rig.url, rig.stack.address.apiKey)
            client.webhooks.create(healthy.serve("/", status(200)), ["item.created"])
            if with_hanging:
                client.webhooks.create(hanging.serve("/", hanging.hang), ["item.created"])
            client.items.bulk_upsert([item("warm-up")])
            _until(lambda: healthy.visits)
            start = time.perf_counter()
            client.items.bulk_upsert(item(n) for n in range(CHANGES))
            _until(lambda: len(healthy.visits) > CHANGES)
            return time.perf_counter() - start

    alone, beside = healthy_seconds(False), healthy_seconds(True)
    rows: list[list[object]] = [["alone", alone, 1], ["beside one that hangs", beside, round(beside / alone, 2)]]
    table(f"{CHANGES:,} changes, from the upsert to a healthy receiver", "receiver, seconds, ratio", rows)


def billed_units() -> None:
    """Each figure is the difference between some work with that part, and the same work without it."""
    count = 500
    with new_rig() as rig, Origin() as host, Origin() as receiver:
        host.otherwise = lambda visit: file(png(int(visit.path[1:])))(visit)
        client = rig.client()
        rig.meter(billing=True)

        def units(work: Callable[[], object], until: Callable[[], object] = lambda: True) -> Counter[str]:
            # The pause lets the worker record its last answers.
            return rig.measure(count, lambda: (work(), _until(until), time.sleep(2))).counts

        def create(prefix: str, with_images: bool = False) -> None:
            items = [item(f"{prefix}{n}") for n in range(count)]
            if with_images:
                items = [one | {"media": [{"url": f"{host.url}/{n}"}]} for n, one in enumerate(items)]
            client.items.bulk_upsert(items)

        plain = units(lambda: create("plain"))
        with_images = units(lambda: create("pictured", with_images=True), lambda: host.downloads() == count)
        sources, seen = [source["sourceId"] for source in client.media.list()], len(host.visits)
        rechecks = units(lambda: list(map(client.media.refresh, sources)), lambda: len(host.visits) >= seen + count)
        client.webhooks.create(receiver.serve("/", status(200)), ["item.created"])
        announced = units(lambda: create("announced"), lambda: len(receiver.visits) >= count)
    costs = {"a new image": with_images - plain, "a refresh, unchanged": rechecks, "a delivery": announced - plain}
    rows: list[list[object]] = [
        [name, found["read units"] / count, found["write units"] / count] for name, found in costs.items()
    ]
    table("Billed DynamoDB units of background work", "for, read units, write units", rows)


def split_at_the_limit() -> None:
    """Needs about 12 GB of memory, since the emulator holds the file."""
    template = products(1, "")[0] | {"externalId": "%07d", "description": "", "media": []}
    padding = MAX_FILE_BYTES // MAX_LINES - len(msgspec.json.encode(template)) - 4
    line = msgspec.json.encode(template | {"description": "x" * padding}) + b"\n"
    with new_rig() as rig:
        path, imports = rig.folder / "large.jsonl", Client(rig.url, rig.stack.address.apiKey, timeout=600).imports
        with path.open("wb") as large:
            large.writelines(line % number for number in range(MAX_LINES))
        upload = imports.create(dry_run=True, snapshot={"externalSystem": "erp"})
        imports.upload(upload, path)
        job_id = imports.start(upload["jobId"])["id"]
        measure = rig.measure(1, lambda: _until(lambda: imports.get(job_id)["status"] != "queued", 1))
        job = imports.cancel(job_id)
    row: list[object] = [
        job["counts"]["total"],
        job["fileSizeBytes"],
        measure.seconds,
        measure.function_cpu,
        round(measure.peak_mb),
    ]
    table("The split of the largest import (Lambda allows 900 s)", "lines, bytes, seconds, CPU seconds, peak MB", [row])
