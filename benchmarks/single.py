"""Single requests and the export, beside an earlier release."""

from collections.abc import Callable
from typing import Any

from benchmarks.products import Product, products
from benchmarks.release import Release
from benchmarks.rig import Measure, Rig, Scale, new_rig, rig_of, table
from benchmarks.sync import by_import, timed

REQUESTS = 300

_REQUESTS: dict[str, Callable[[Any, Product], object]] = {
    "upsert, unchanged": lambda items, product: items.upsert(product),
    "upsert, updated": lambda items, product: items.upsert(product | {"stock": -1}),
    "upsert, created": lambda items, product: items.upsert(
        product | {name: f"n{product[name]}" for name in ("externalId", "sku")}
    ),
    "get": lambda items, product: items.get("erp", product["externalId"]),
    "patch": lambda items, product: items.patch("erp", product["externalId"], {"stock": -2}),
}


def report(release: Release, scale: Scale) -> None:
    size, seed, latency = scale
    catalog = [product | {"media": []} for product in products(size, "", seed)]
    small = [product for product in catalog if len(product["description"]) < 400]

    def each(rig: Rig, request: Callable[[Any, Product], object]) -> Measure:
        items = rig.client().items
        request(items, small[REQUESTS])
        rig.drain()
        return rig.measure(REQUESTS, lambda: [request(items, product) for product in small[:REQUESTS]])

    def export(rig: Rig, *options: str) -> Measure:
        next(rig.client().items.list())
        return rig.measure(size, lambda: rig.run("export", *options))

    with new_rig(latency) as today, rig_of(release, latency) as earlier:
        for rig in (today, earlier):
            timed(rig, by_import(rig, catalog), created=size)

        rows: list[list[object]] = []
        for name in ("jsonl", "csv"):
            now, was = export(today, "--format", name), export(earlier, "--format", name)
            rows.append([name, now.rate, was.rate, round(now.rate / was.rate, 2)])
        table(f"Exporting {scale}", "as, items/s, earlier, ratio", rows)

        rows = []
        for name, request in _REQUESTS.items():
            now, was = each(today, request), each(earlier, request)
            calls = round(now.counts["AWS calls"] / REQUESTS, 1)
            rows.append([name, 1000 / now.rate, 1000 / was.rate, round(now.rate / was.rate, 2), calls])
        table(f"Single requests, among {scale}", "request, ms, earlier, ratio, AWS calls with the dispatcher's", rows)
