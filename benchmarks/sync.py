"""Syncing through each interface, beside an earlier release. Each step runs on the one, and then on the other."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import msgspec

from benchmarks.products import DISTINCT_IMAGES, WITH_IMAGES, Product, products, with_changes, write_csv
from benchmarks.release import Release
from benchmarks.rig import Measure, Rig, Scale, new_rig, rig_of, table
from catalog_core.aws.threads import in_batches
from tests.support.origin import Origin, file, png

# Each prepares what a user would have ready, and gives the work to be timed, which counts the outcomes.
Work = Callable[[], Counter[str]]
Interface = Callable[..., Work]

PRICES = "prices by SKU"
# Enough for a chunk on each import worker.
_WARM_UP = 8500
_RUNS = (1, 2, 3, 4, 5)


def _outcomes(counts: Any) -> Counter[str]:
    return +Counter({name: counts[name] for name in ("created", "updated", "unchanged", "stale", "failed")})


def by_bulk(rig: Rig, catalog: list[Product], **options: Any) -> Work:
    bodies = [msgspec.json.encode({"items": batch} | options) for batch in in_batches(catalog, 500)]
    url, headers = f"{rig.url}/items/bulk-upsert", {"Authorization": f"Bearer {rig.key}"}

    def work() -> Counter[str]:
        answers = (msgspec.json.decode(rig.http.post(url, data=body, headers=headers).content) for body in bodies)
        return Counter(result["status"] for answer in answers for result in answer["data"]["results"])

    return work


def by_client(rig: Rig, catalog: list[Product], **options: Any) -> Work:
    return lambda: _outcomes(rig.client().items.bulk_upsert(catalog, **options)["summary"])


def by_import(rig: Rig, catalog: list[Product], **options: Any) -> Work:
    path = rig.folder / "items.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(catalog))

    def work() -> Counter[str]:
        job = rig.client().imports.run(path, **options)
        if job["status"] != "completed":
            raise SystemExit(f"the import ended {job['status']}: {job.get('error')}")  # A held one has counts too.
        return _outcomes(job["counts"])

    return work


def by_push(rig: Rig, catalog: list[Product], fields: Sequence[str] = ()) -> Work:
    path = rig.folder / "items.csv"
    if fields:
        path.write_text("sku,price\n" + "".join(f"{product['sku']},{product['price']}\n" for product in catalog))
    else:
        write_csv(path, catalog)
    options = ["--by-sku"] if fields else ["--system", "erp"]
    return lambda: _outcomes(json.loads(rig.run("push", path, *options, "--json")))


INTERFACES: dict[str, Interface] = {"bulk upsert": by_bulk, "client": by_client, "import": by_import, "push": by_push}


class Step(NamedTuple):
    today: Measure
    earlier: Measure

    @property
    def ratio(self) -> float:
        return self.today.rate / self.earlier.rate


def timed(rig: Rig, work: Work, **expected: int) -> Measure:
    outcomes: Counter[str] = Counter()
    measure = rig.measure(sum(expected.values()), lambda: outcomes.update(work()))
    if outcomes != expected:
        raise SystemExit(f"expected {expected}, and got {outcomes}")
    return measure


def warm_up(rig: Rig, through: Interface, image_host: str) -> None:
    """Starts the functions: cold starts are measured by themselves."""
    others = [
        product | {"externalId": f"w{n}", "sku": f"w{n}", "media": []}
        for n, product in enumerate(products(_WARM_UP, ""))
    ]
    others[0]["media"] = [{"url": f"{image_host}/{DISTINCT_IMAGES}.png"}]
    timed(rig, through(rig, others), created=_WARM_UP)
    _await_media(rig)


def run(release: Release, interface: str, scale: Scale, billing: bool = False) -> dict[str, Step]:
    through, (size, seed, latency) = INTERFACES[interface], scale
    with new_rig(latency) as today, rig_of(release, latency) as earlier, Origin() as images:
        images.otherwise = lambda visit: file(png(int(visit.path[1:].partition(".")[0])))(visit)

        def step(catalog: list[Product], fields: Sequence[str] = (), **expected: int) -> Step:
            options = {"fields": fields} if fields else {}
            return Step(*(timed(rig, through(rig, catalog, **options), **expected) for rig in (today, earlier)))

        def load_with_images(rig: Rig, catalog: list[Product]) -> tuple[Measure, Measure]:
            """Until the streams are first drained, and until the last image is stored."""
            downloads = images.downloads() + len({medium["url"] for item in catalog for medium in item["media"]})

            def await_images() -> None:
                while images.downloads() < downloads:
                    time.sleep(0.02)
                _await_media(rig)

            drained = timed(rig, through(rig, catalog), created=len(catalog))
            return drained, drained.followed_by(rig.measure(0, await_images))

        def reprice(catalog: list[Product], by: int) -> Step:
            prices = [{"sku": product["sku"], "price": round(product["price"] + by, 2)} for product in catalog]
            return step(prices, fields=["price"], updated=size)

        def restock(catalog: list[Product], to: int) -> Step:
            return step([product | {"stock": to} for product in catalog], updated=size)

        for rig in (today, earlier):
            warm_up(rig, through, images.url)
            rig.meter(billing=billing)
        catalog, plain = products(size, images.url, seed), int(size * (1 - WITH_IMAGES))
        first_load = step(catalog[:plain], created=plain)
        drained, stored = zip(*(load_with_images(rig, catalog[plain:]) for rig in (today, earlier)), strict=True)
        some = size // 100
        # The steps of a large catalog are longer, and so steadier.
        runs, writing_runs = (_RUNS, _RUNS) if size < 50_000 else (_RUNS[:3], _RUNS[:1])
        return {
            "first load": first_load,
            "first load with images": Step(*drained),
            "the same, until they are stored": Step(*stored),
            "unchanged": _median(step(catalog, unchanged=size) for _ in runs),
            "1% changed": _median(step(with_changes(catalog, n), unchanged=size - some, updated=some) for n in runs),
            "every item changed": _median(restock(catalog, to=2000 + n) for n in writing_runs),
            PRICES: _median(reprice(catalog, by=n) for n in writing_runs),
        }


def _median(steps: Iterable[Step]) -> Step:
    in_order = sorted(steps, key=lambda step: step.ratio)
    return in_order[len(in_order) // 2]


def _await_media(rig: Rig) -> None:
    while any(True for status in ("pending", "fetching") for _ in rig.client().media.list(status=status)):
        time.sleep(0.02)


def report(release: Release, interfaces: Sequence[str], scale: Scale) -> None:
    results = {name: run(release, name, scale) for name in interfaces}

    def row(step: Step) -> list[object]:
        today = step.today
        cpu = [1e6 * today.function_cpu / today.units, 1e6 * today.emulator_cpu / today.units]
        calls = 1000 * today.counts["AWS calls"] / today.units
        return [today.rate, step.earlier.rate, round(step.ratio, 2), *map(round, [*cpu, today.peak_mb, calls])]

    rows = [[step, name, *row(steps[step])] for step in results[interfaces[0]] for name, steps in results.items()]
    table(
        f"Syncing {scale}",
        "step, through, items/s, earlier, ratio, CPU µs, emulator's, peak MB, AWS calls per 1000",
        rows,
    )


def report_billing(release: Release, scale: Scale) -> None:
    rows: list[list[object]] = [
        [
            step,
            name,
            *(round(one.counts[unit] / one.units, 3) for one in pair for unit in ("read units", "write units")),
        ]
        for name in ("bulk upsert", "import")
        for step, pair in run(release, name, scale, billing=True).items()
    ]
    header = "step, through, read units, write units, earlier read units, earlier write units"
    table(f"Billed DynamoDB units an item, at {scale}", header, rows)
