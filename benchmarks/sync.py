"""A first load, an unchanged re-sync and a re-sync with 1% changed, through each interface and the floor."""

import json
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from benchmarks.floor import deploy_floor
from benchmarks.products import WITH_IMAGES, Product, products, with_changes, write_csv
from benchmarks.rig import Measure, Rig, new_rig, table
from catalog_core.aws.threads import in_batches
from catalog_sync import Client
from tests.support.origin import Origin, file, png

# Each prepares what a user would have ready, and gives the work to be timed, which counts the outcomes.
Work = Callable[[], Counter[str]]
Interface = Callable[[Rig, str, list[Product]], Work]
AGAINST_IMPORT = "against import"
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


class Step(NamedTuple):
    ours: Measure
    # Half of its items just before ours and half just after, since a machine's speed drifts.
    floor: Measure

    @property
    def ratio(self) -> float:
        return self.ours.rate / self.floor.rate


def _timed(rig: Rig, work: Work, count: int, expected: dict[str, int]) -> Measure:
    outcomes: Counter[str] = Counter()
    measure = rig.measure(count, lambda: outcomes.update(work()))
    if outcomes != expected:
        raise SystemExit(f"expected {expected}, and got {outcomes}")
    return measure


def run(interface: str, size: int, latency: float = 0, billing: bool = False) -> dict[str, Step]:
    with new_rig() as rig, Origin() as images:
        images.otherwise = lambda visit: file(png(int(visit.path[1:].partition(".")[0])))(visit)
        floor_url, key = deploy_floor(rig.stack.address.awsEndpoint), rig.stack.address.apiKey

        def step(catalog: list[Product], reference: Interface | None = None, **expected: int) -> Step:
            def floor(part: list[Product]) -> Measure:
                share = {outcome: count // 2 for outcome, count in expected.items()}
                return _timed(rig, _posting(rig, floor_url, key, part), len(part), share)

            def ours(through: Interface) -> Measure:
                measure = _timed(rig, through(rig, key, catalog), len(catalog), expected)
                _await_media(Client(rig.url, key))
                return measure

            if reference:
                before, measure, after = ours(reference), ours(INTERFACES[interface]), ours(reference)
            else:
                middle = len(catalog) // 2
                before, measure, after = floor(catalog[:middle]), ours(INTERFACES[interface]), floor(catalog[middle:])
            return Step(measure, before.plus(after))

        # Starts the functions: cold starts are measured by themselves.
        others = [product | {"externalId": f"w{n}", "sku": f"w{n}"} for n, product in enumerate(products(_WARM_UP, ""))]
        step([product | {"media": []} for product in others], created=_WARM_UP)
        rig.meter(latency=latency, billing=billing)
        catalog, plain = products(size, images.url), int(size * (1 - WITH_IMAGES))
        steps = {
            "first load": step(catalog[:plain], created=plain),
            "first load with images": step(catalog[plain:], created=size - plain),
            "unchanged": sorted((step(catalog, unchanged=size) for _ in range(3)), key=lambda run: run.ratio)[1],
        }
        if interface == "push":
            steps[AGAINST_IMPORT] = step(catalog, by_import, unchanged=size)
        steps["1% changed"] = step(with_changes(catalog), unchanged=size - size // 100, updated=size // 100)
        steps["2,000 all changed"] = step([product | {"stock": -1} for product in catalog[:2000]], updated=2000)
        return steps


def _await_media(client: Client) -> None:
    while any(True for status in ("pending", "fetching") for _ in client.media.list(status=status)):
        time.sleep(0.5)


def report(size: int, latency: float = 0, interfaces: Sequence[str] = tuple(INTERFACES)) -> dict[str, dict[str, Step]]:
    results = {name: run(name, size, latency) for name in interfaces}

    def row(step: Step) -> list[object]:
        ours = step.ours
        cpu = [1e6 * ours.function_cpu / ours.units, 1e6 * (ours.function_cpu + ours.emulator_cpu) / ours.units]
        calls = 1000 * ours.counts["AWS calls"] / ours.units
        return [ours.rate, step.floor.rate, round(step.ratio, 2), *map(round, [*cpu, ours.peak_mb, calls])]

    rows = [[step, name, *row(steps[step])] for step in results[interfaces[0]] for name, steps in results.items()]
    title = f"{size:,} items" + f", with {latency * 1000:g} ms added to each AWS call" * bool(latency)
    table(title, "step, through, items/s, floor, ratio, CPU µs, with emulator, peak MB, AWS calls per 1000", rows)
    if "push" in results:
        print(f"\nAn unchanged push takes {1 / results['push'][AGAINST_IMPORT].ratio:.2f} times the import beside it.")
    return results


def report_billing(size: int) -> None:
    rows: list[list[object]] = [
        [step, name, *(round(ours.counts[unit] / ours.units, 3) for unit in ("read units", "write units"))]
        for name in ("bulk upsert", "import")
        for step, (ours, _) in run(name, size, billing=True).items()
    ]
    table(f"Billed DynamoDB units an item, at {size:,} items", "step, through, read units, write units", rows)
