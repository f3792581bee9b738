"""Single requests and listing, beside the floor."""

import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.floor import deploy_floor
from benchmarks.products import products
from benchmarks.rig import Measure, new_rig, table
from catalog_core.aws.threads import in_batches
from catalog_sync import Client

REQUESTS = 300


def report(size: int) -> None:
    catalog = [product | {"media": []} for product in products(size, "")]
    small = [product for product in catalog if len(product["description"]) < 400]
    with new_rig() as rig:
        key, floor_url = rig.stack.address.apiKey, deploy_floor(rig.stack.address.awsEndpoint)
        items = Client(rig.url, key).items

        def floor(**body: object) -> Any:
            answer = rig.http.post(floor_url, json=body)
            answer.raise_for_status()
            return answer.json()

        def each(request: Callable[[Any], object]) -> Measure:
            request(small[REQUESTS])
            rig.drain()
            return rig.measure(REQUESTS, lambda: [request(product) for product in small[:REQUESTS]])

        def floor_list() -> None:
            for shard in range(16):
                after = None
                while after := floor(shard=shard, after=after)["after"]:
                    pass

        def export() -> None:
            command = [Path(sys.executable).with_name("catalog-sync"), "export", "--data", rig.folder]
            subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)

        def new(product: Any) -> Any:
            return product | {"externalId": f"n{product['externalId']}", "sku": f"n{product['sku']}"}

        items.bulk_upsert(catalog)
        for batch in in_batches(catalog, 500):
            floor(items=batch)
        next(items.list())
        rig.meter(billing=True)
        pairs: dict[str, tuple[Callable[[Any], object], Callable[[Any], object]]] = {
            "upsert, unchanged": (items.upsert, lambda p: floor(items=[p])),
            "upsert, updated": (lambda p: items.upsert(p | {"stock": -1}), lambda p: floor(items=[p | {"stock": -1}])),
            "upsert, created": (lambda p: items.upsert(new(p)), lambda p: floor(items=[new(p)])),
            "get": (lambda p: items.get("erp", p["externalId"]), lambda p: floor(get=p["externalId"])),
            "patch": (
                lambda p: items.patch("erp", p["externalId"], {"stock": -2}),
                lambda p: floor(items=[p | {"stock": -2}]),
            ),
        }
        rows: list[list[object]] = []
        for name, requests in pairs.items():
            ours, bare = map(each, requests)
            counts = [round(ours.counts[what] / REQUESTS, 1) for what in ("AWS calls", "read units", "write units")]
            rows.append(
                [name, 1000 / ours.rate, round(ours.rate / bare.rate, 2), 1000 * ours.function_cpu / REQUESTS, *counts]
            )
        table(
            "Single requests, one at a time", "request, ms, of floor, CPU ms, AWS calls, read units, write units", rows
        )

        rig.meter(billing=False)
        listings = {"floor": floor_list, "client": lambda: sum(1 for _ in items.list()), "export": export}
        measures = {name: rig.measure(size + REQUESTS + 1, work) for name, work in listings.items()}
        rows = [
            [name, m.rate, round(m.rate / measures["floor"].rate, 2), round(1e6 * m.function_cpu / size)]
            for name, m in measures.items()
        ]
        table(f"Listing {size:,} items", "through, items/s, of floor, CPU µs/item", rows)
