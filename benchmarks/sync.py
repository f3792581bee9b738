"""A first load, an unchanged re-sync and a re-sync with 1% changed, through each interface and the floor."""

import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median_low

import msgspec

from benchmarks.floor import deploy_floor
from benchmarks.products import WITH_IMAGES, Product, products, with_changes, write_csv
from benchmarks.rig import Measure, Rig, new_rig, table
from catalog_core.aws.threads import in_batches
from catalog_core.keys.service import create_key
from catalog_sync import Client
from tests.support.origin import Origin, file, png

# Each prepares what a user would have ready, and gives the work to be timed, which counts the outcomes.
Work = Callable[[], Counter[str]]
STEPS = ("first load", "first load with images", "unchanged", "1% changed")
_WARM_UP = 8500


def _posting(rig: Rig, url: str, key: str, catalog: list[Product]) -> Work:
    bodies = [msgspec.json.encode({"items": batch}) for batch in in_batches(catalog, 500)]
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}

    def work() -> Counter[str]:
        answers = (msgspec.json.decode(rig.http.post(url, data=body, headers=headers).content) for body in bodies)
        return Counter(result["status"] for answer in answers for result in answer["data"]["results"])

    return work


def _outcomes(counts: dict[str, int]) -> Counter[str]:
    return +Counter({name: counts[name] for name in ("created", "updated", "unchanged", "stale", "failed")})


def by_bulk(rig: Rig, key: str, catalog: list[Product]) -> Work:
    return _posting(rig, f"{rig.url}/items/bulk-upsert", key, catalog)


def by_client(rig: Rig, key: str, catalog: list[Product]) -> Work:
    return lambda: _outcomes(Client(rig.url, key).items.bulk_upsert(catalog)["summary"])


def by_import(rig: Rig, key: str, catalog: list[Product]) -> Work:
    path = rig.folder / "items.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(catalog))
    return lambda: _outcomes(Client(rig.url, key).imports.run(path)["counts"])


def by_push(rig: Rig, key: str, catalog: list[Product]) -> Work:
    write_csv(path := rig.folder / "items.csv", catalog)
    command = [Path(sys.executable).with_name("catalog-sync"), "push", path, "--system", "erp", "--json"]
    environment = {"CATALOG_SYNC_URL": rig.url, "CATALOG_SYNC_KEY": key}
    return lambda: _outcomes(
        json.loads(subprocess.run(command, env=environment, capture_output=True, check=True).stdout)
    )


INTERFACES = {"bulk upsert": by_bulk, "client": by_client, "import": by_import, "push": by_push}


def run(interface: str, size: int, latency: float = 0, billing: bool = False) -> dict[str, Measure]:
    with new_rig() as rig, Origin() as images:
        images.otherwise = lambda visit: file(png(int(visit.path[1:].partition(".")[0])))(visit)
        floor = deploy_floor(rig.stack.address.awsEndpoint) if interface == "floor" else ""

        def step(key: str, catalog: list[Product], **expected: int) -> Measure:
            work = _posting(rig, floor, key, catalog) if floor else INTERFACES[interface](rig, key, catalog)
            outcomes: Counter[str] = Counter()
            measure = rig.measure(len(catalog), lambda: outcomes.update(work()))
            if outcomes != expected:
                raise SystemExit(f"{interface}: expected {expected}, and got {outcomes}")
            return measure

        # Starts the functions, so that cold starts are measured by themselves.
        warm_up = [
            product | {"externalId": f"w{n}", "sku": f"w{n}", "media": []}
            for n, product in enumerate(products(_WARM_UP, "", 2))
        ]
        step(create_key(rig.stack.runtime, "warm-up"), warm_up, created=_WARM_UP)
        rig.meter(latency=latency, billing=billing)
        key, catalog = create_key(rig.stack.runtime, "shop"), products(size, images.url)
        plain = int(size * (1 - WITH_IMAGES))
        loads = [step(key, catalog[:plain], created=plain), step(key, catalog[plain:], created=size - plain)]
        while not floor and any(True for _ in Client(rig.url, key).media.list(status="pending")):
            time.sleep(0.5)
        repeats = {(measure := step(key, catalog, unchanged=size)).seconds: measure for _ in range(3)}
        changed = step(key, with_changes(catalog), unchanged=size - size // 100, updated=size // 100)
        return dict(zip(STEPS, [*loads, repeats[median_low(repeats)], changed], strict=True))


def report(
    size: int, latency: float = 0, interfaces: tuple[str, ...] = tuple(INTERFACES)
) -> dict[str, dict[str, Measure]]:
    results = {name: run(name, size, latency) for name in ("floor", *interfaces)}
    rows: list[list[object]] = [
        [
            *(step, name, (m := steps[step]).rate, round(m.rate / results["floor"][step].rate, 2)),
            *(round(1e6 * m.function_cpu / m.units), round(1e6 * (m.function_cpu + m.emulator_cpu) / m.units)),
            *(round(m.peak_mb), round(1000 * m.counts["AWS calls"] / m.units)),
        ]
        for step in STEPS
        for name, steps in results.items()
    ]
    title = f"{size:,} items" + f", with {latency * 1000:g} ms added to each AWS call" * bool(latency)
    table(title, "step, through, items/s, of floor, CPU µs/item, with emulator, peak MB, AWS calls/1000", rows)
    return results


def report_billing(size: int) -> None:
    rows: list[list[object]] = [
        [step, name, *(round(measure.counts[unit] / measure.units, 3) for unit in ("read units", "write units"))]
        for name in ("bulk upsert", "import")
        for step, measure in run(name, size, billing=True).items()
    ]
    table(f"Billed DynamoDB units an item, at {size:,} items", "step, through, read units, write units", rows)
