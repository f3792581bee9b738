"""Search, and the log that feeds it. Run it with: python -m benchmarks.search [index] [http] [log] [history]."""

import gzip
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from uuid import NAMESPACE_OID, uuid5

from msgspec.structs import replace

from benchmarks.products import products
from benchmarks.rig import new_rig, table
from catalog_core.aws.threads import in_batches
from catalog_core.base.jsonio import dumps
from catalog_core.base.times import DAY
from catalog_core.changes import postings
from catalog_core.changes.records import Postings
from catalog_core.changes.rules import SEGMENT_CHANGES, change_of, fingerprint
from catalog_core.changes.store import ChangeLog
from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Author, Stored
from catalog_core.keys.service import authenticate
from catalog_core.search.index import Index
from catalog_core.search.queries import find, label_counts
from catalog_core.search.records import Position
from catalog_core.storage.record_store import RecordStore
from catalog_sync import Client

DISTINCT = 20_000
LIMIT = 20
MEGABYTE = 1e6


def sample(count: int = DISTINCT) -> list[dict[str, Any]]:
    return products(count, "http://127.0.0.1:9")


def stored(product: dict[str, Any], number: int) -> Stored:
    """The sample's texts come round again, with new codes, prices and groups."""
    content = {name: value for name, value in product.items() if not name.startswith("external")}
    content |= {name: {"name": product[name]} for name in ("brand", "category")}
    content |= {"sku": f"SKU-{number:07}", "gtin13": str(7_890_000_000_000 + number), "groupId": f"g{number // 4}"}
    content["price"] = number * 7919 % 90_000 / 100
    key, voop_id = ItemKey("erp", str(100_000 + number)), str(uuid5(NAMESPACE_OID, str(number)))
    return Stored(key=key, document=dumps(content), hash=str(number), voop_id=voop_id, version=1, updated_at=number)


def searches(catalog: list[dict[str, Any]]) -> dict[str, Any]:
    product = catalog[1234]
    rare_word = max(product["name"].split(), key=len)
    return {
        "no filter": {},
        "status, by price": {"status": "active", "sort": "price"},
        "missing": {"missing": "media"},
        "brand": {"brand": product["brand"]},
        "gtin": {"gtin": product["gtin13"]},
        "q, a GTIN": {"q": product["gtin13"]},
        "q, a SKU": {"q": product["sku"]},
        "q, a whole name": {"q": product["name"]},
        "q, a word": {"q": rare_word},
        "q, a word, and status": {"q": rare_word, "status": "active"},
        "q, two letters": {"q": "ca"},
        "two wide filters": {"status": "active", "missing": "media"},
    }


def cpu_ms(work: Callable[[], object], runs: int = 5) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return 1000 * (time.process_time() - start)

    return median(once() for _ in range(runs))


def index_alone(sizes: tuple[int, ...] = (100_000, 1_000_000)) -> None:
    """The file is filled directly, with no table behind it."""
    catalog = sample()
    files: list[list[object]] = []
    queries: dict[str, list[object]] = {name: [name] for name in (*searches(catalog), "categories")}
    for size in sizes:
        with TemporaryDirectory() as folder:
            path = Path(folder, "index")
            files.append([size, *_file_figures(path, catalog, size)])
            for name, query in searches(catalog).items():
                queries[name] += _search_figures(path, query)
            queries["categories"] += _category_figures(path)
    table("The index file", "items, build CPU s, MB, packed MB, unpack CPU s", files)
    table(
        "A question to the index", "search" + "".join(f", matches of {n}, CPU ms" for n in sizes), [*queries.values()]
    )


def _file_figures(path: Path, catalog: list[dict[str, Any]], size: int) -> list[float]:
    making = 0.0

    def pages() -> Iterator[list[Stored]]:
        nonlocal making
        for numbers in in_batches(range(size), DISTINCT):
            start = time.process_time()
            page = [stored(catalog[number % DISTINCT], number) for number in numbers]
            making += time.process_time() - start
            yield page

    def build() -> None:
        Index.build(path, "id", Position(0, 0), pages())
        with Index.opened(path) as index:
            index.compact()

    build_seconds = cpu_ms(build, 1) / 1000 - making
    with path.open("rb") as file:
        packed = [gzip.compress(block, 1) for block in iter(lambda: file.read(2**24), b"")]
    unpack_seconds = cpu_ms(lambda: sum(len(gzip.decompress(block)) for block in packed), 1) / 1000
    return [build_seconds, path.stat().st_size / MEGABYTE, sum(map(len, packed)) / MEGABYTE, unpack_seconds]


def _search_figures(path: Path, query: Any) -> list[float]:
    def search() -> int:
        with Index.opened(path) as index:
            return find(index, query, None, LIMIT + 1).total

    return [search(), cpu_ms(search)]


def _category_figures(path: Path) -> list[float]:
    def categories() -> int:
        with Index.opened(path) as index:
            return len(label_counts(index, "category", None, 100))

    return [categories(), cpu_ms(categories)]


def over_http(size: int = 100_000) -> None:
    catalog = [product | {"media": []} for product in sample(size)]
    with new_rig() as rig:
        key = rig.stack.address.apiKey
        Client(rig.url, key).items.bulk_upsert(catalog)
        rig.drain()

        def get(path: str, **query: object) -> Any:
            return rig.http.get(rig.url + path, params=query, headers={"X-API-Key": key}).json()

        def seconds_to_answer(path: str) -> float:
            start = time.perf_counter()
            while not get(path)["success"]:
                time.sleep(0.2)
            return time.perf_counter() - start

        def wall_ms(path: str, query: dict[str, object]) -> float:
            start = time.perf_counter()
            assert get(path, **query)["success"]
            return 1000 * (time.perf_counter() - start)

        waits = [["the first, which builds the index", seconds_to_answer("/search")]]
        waits.append(["a cold function, from the checkpoint", seconds_to_answer("/brands")])
        table(f"Until a search of {size:,} items answers", "search, s", waits)

        rows: list[list[object]] = []
        for name, query in searches(catalog).items():
            count = len(get("/search", limit=LIMIT, **query)["data"]["items"])
            plain_get = ("/items", {"limit": count}) if count > 1 else ("/items/erp/101234", {})
            # In turns, since the machine's speed drifts.
            pairs = [(wall_ms("/search", query | {"limit": LIMIT}), wall_ms(*plain_get)) for _ in range(31)]
            ours, plain = map(median, zip(*pairs, strict=True))
            rows.append([name, count, ours, plain, round(ours / plain, 2)])
        table(f"A warm search of {size:,} items", "search, items, ms, a GET of as many ms, ratio", rows)


def log_costs() -> None:
    """One whole block of full segments, appended directly, so its postings are paid for too."""
    author = Author("3f9a1c07", "nightly", "01a2d4c9-26ee-7036-8245-bf65305ab881")
    catalog, count = sample(), postings.BLOCK * SEGMENT_CHANGES
    items = [stored(catalog[number % DISTINCT], number) for number in range(count)]

    def changed(old: Stored, content: dict[str, Any]) -> tuple[Stored, Stored]:
        return old, replace(old, document=dumps(content), hash="new", version=2, author=author)

    writes: dict[str, list[tuple[Stored | None, Stored]]] = {
        "created": [(None, item) for item in items],
        "price changed": [changed(old, old.content() | {"price": at % 977}) for at, old in enumerate(items)],
        "every field changed": [changed(old, items[at - 5000].content()) for at, old in enumerate(items)],
    }
    with new_rig() as rig:

        def append(catalog: str, pairs: list[tuple[Stored | None, Stored]]) -> None:
            ChangeLog(rig.stack.runtime, catalog).append(change for pair in pairs if (change := change_of(*pair)))

        rows: list[list[object]] = []
        for at, (name, pairs) in enumerate(writes.items()):
            rig.meter(billing=False)
            start = time.process_time()
            plain = rig.measure(count, partial(append, f"timed-{at}", pairs))
            cpu = time.process_time() - start
            rig.meter(billing=True)
            counts = rig.measure(count, partial(append, f"billed-{at}", pairs)).counts
            per_change = [1e6 * cpu, 1e6 * plain.emulator_cpu, counts["write units"], 1000 * counts["AWS calls"]]
            rows.append([name, *(figure / count for figure in per_change)])
    table("The log, for each change", "change, CPU µs, emulator CPU µs, write units, AWS calls a thousand", rows)


def long_history(size: int = 1_000_000, nights: int = 90) -> None:
    """Every item changes every night. Only this item's segments are written, and its bucket is filled directly."""
    items = [stored(product, number) for number, product in enumerate(sample(SEGMENT_CHANGES))]
    with new_rig() as rig:
        key = rig.stack.address.apiKey
        log = ChangeLog(rig.stack.runtime, authenticate(rig.stack.runtime, key).catalog)
        for night in range(nights):
            later = [replace(old, document=dumps(old.content() | {"stock": -night}), hash="new") for old in items]
            later = [replace(new, version=night + 2, updated_at=night * DAY + new.updated_at) for new in later]
            log.append(change for pair in zip(items, later, strict=True) if (change := change_of(*pair)))

        in_block = postings.BLOCK * SEGMENT_CHANGES
        others = Postings(
            catalog=log.catalog,
            bucket=fingerprint(*items[0].key) % postings.BUCKETS,
            after=0,
            kept_until=log.head().logged_at + DAY,
            entries=bytes(postings.ENTRY.size * in_block // postings.BUCKETS),
        )
        blocks = range(1, size * nights // in_block)
        RecordStore(log.table, Postings).put_many([replace(others, after=block * postings.BLOCK) for block in blocks])

        def wall_ms(limit: int) -> float:
            query = {"externalSystem": "erp", "externalId": items[0].key.id, "limit": str(limit)}
            start = time.perf_counter()
            answer = rig.http.get(f"{rig.url}/item/history", params=query, headers={"X-API-Key": key}).json()
            assert len(answer["data"]["changes"]) == limit
            return 1000 * (time.perf_counter() - start)

        rows: list[list[object]] = [[limit, median(wall_ms(limit) for _ in range(9))] for limit in (20, nights)]
    table(f"One item's history among {size:,} items that changed on {nights} nights", "changes, ms", rows)


PARTS: dict[str, Callable[[], None]] = {
    "index": index_alone,
    "http": over_http,
    "log": log_costs,
    "history": long_history,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
