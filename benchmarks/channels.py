"""Building a channel, against exporting the catalog."""

import time
from functools import partial

from benchmarks.products import products
from benchmarks.rig import Scale, new_rig, table
from benchmarks.sync import by_import, timed
from catalog_sync import Client
from tests.channels.channel import picture
from tests.support.origin import Origin, file

_CHANNELS = {
    "google": {"format": "google"},
    "google, by permalinks": {"format": "google", "images": "permalink"},
    "csv": {"format": "csv"},
    "jsonl": {"format": "jsonl"},
}


def report(scale: Scale) -> None:
    """Each item has a link and two images. There is a different image for every 50 items."""
    size, images = scale.size, scale.size // 50
    with Origin() as host, new_rig(scale.latency) as rig:
        host.otherwise = file(picture())
        catalog = products(size, host.url, scale.seed)
        for number, product in enumerate(catalog):
            product["url"] = f"https://shop.example/products/{product['sku']}"
            product["media"] = [{"url": f"{host.url}/{(2 * number + nth) % images}.png?v=1"} for nth in (0, 1)]
        timed(rig, by_import(rig, catalog), created=size)
        client = rig.client()
        while any(next(client.media.list(status=status), None) for status in ("pending", "fetching")):
            time.sleep(1)

        export = rig.measure(size, lambda: rig.run("export", "--format", "csv"))
        rows: list[list[object]] = [["export --format csv", export.seconds, 1, "-", "-", "-"]]
        _build(client, _CHANNELS["google"], size)  # Starts the functions.
        for name, settings in _CHANNELS.items():
            found = rig.measure(size, partial(_build, client, settings, size))
            rig.meter(billing=True)
            units = rig.measure(size, partial(_build, client, settings, size)).counts["read units"]
            rig.meter(billing=False)
            cpu = round(1e6 * found.function_cpu / size)
            rows.append([name, found.seconds, found.seconds / export.seconds, cpu, round(found.peak_mb), units / size])
    header = "work, seconds, times the export, CPU µs an item, peak MB of any function so far, read units an item"
    table(f"Channels of {scale}", header, rows)


def _build(client: Client, settings: dict[str, str], size: int) -> None:
    build = client.channels.wait(client.channels.create(**settings)["id"])["lastBuild"]
    if build["listed"] != size:
        raise SystemExit(f"expected {size:,} items, and got {build}")
