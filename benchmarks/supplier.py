"""What rules, barcodes and zeroMissing add to an unchanged import."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.products import Product, products, write_csv
from benchmarks.rig import Measure, Rig, Scale, new_rig, table
from catalog_core.keys.service import create_key
from catalog_sync import Client

_RUNS = 3
_SMALL_FILE = 100
_LOOKUP_ENTRIES = 5000
_HEADER = "import, seconds, time against the plain one, CPU against it, AWS calls"


def ten_rules(catalog: list[Product]) -> list[dict[str, Any]]:
    categories = list(dict.fromkeys(product["category"] for product in catalog))[:_LOOKUP_ENTRIES]
    categories += [f"unused {number}" for number in range(_LOOKUP_ENTRIES - len(categories))]
    return [
        {"set": "column:stock", "lookup": {">10": 10, "in stock": 5}},
        {"when": [{"field": "brand", "is": ["Acme", "Bolt"]}], "skip": True},
        {"set": "cost", "to": "{price}"},
        {"set": "price", "to": "{cost}", "times": 1.4, "endIn": 0.99},
        {"when": [{"field": "cost", "below": 5}], "set": "price", "to": "{cost}", "times": 2},
        {"set": "name", "to": "{brand} {name}"},
        {"set": "category", "lookup": {name: f"Ours {number}" for number, name in enumerate(categories)}},
        {"set": "description", "replace": {"ção": "cao"}},
        {"when": [{"field": "stock", "below": 1}], "set": "status", "to": "draft"},
        {"set": "weight", "plus": 0.05},
    ]


def repeat_of(rig: Rig, client: Client, path: Path, rows: int, **options: Any) -> Callable[[], Measure]:
    """Applies the file, and gives what measures another import of it."""

    def run(is_first: bool = False) -> None:
        counts = client.imports.run(path, max_suspect_percent=100, **options)["counts"]
        if counts["failed"] or not (is_first or counts["unchanged"] == rows):
            raise SystemExit(f"expected {rows:,} unchanged, and got {counts}")

    run(is_first=True)
    rig.drain()
    return lambda: rig.measure(rows, run)


def fastest_of_each(*repeats: Callable[[], Measure]) -> list[Measure]:
    """They take turns, so that a drift of the machine's speed falls on all alike."""
    turns = [[repeat() for repeat in repeats] for _ in range(_RUNS)]
    return [min(own, key=lambda measure: measure.seconds) for own in zip(*turns, strict=True)]


def unchanged(rig: Rig, path: Path, rows: int, **options: Any) -> Measure:
    return fastest_of_each(repeat_of(rig, rig.client(), path, rows, **options))[0]


def report(scale: Scale) -> None:
    size, seed, latency = scale
    catalog = [product | {"media": []} for product in products(size, "", seed)]
    with new_rig(latency) as rig:
        client, with_rules = rig.client(), Client(rig.url, create_key(rig.stack.runtime, "with-rules"))

        def stock(code: str, count: int, **options: Any) -> Callable[[], Measure]:
            column, match = ("sku", "bySku") if code == "sku" else ("barcode", "byBarcode")
            lines = [f"{product[code]},{product['stock']}" for product in catalog[:count]]
            path = rig.folder / f"{column}-{count}.csv"
            path.write_text("\n".join([f"{column},stock", *lines]))
            return repeat_of(rig, client, path, count, file={match: True}, **options)

        path = rig.folder / "list.csv"
        write_csv(path, catalog)
        plain, ruled = fastest_of_each(
            repeat_of(rig, client, path, size, file={"system": "erp"}),
            repeat_of(rig, with_rules, path, size, file={"system": "erp"}, rules=ten_rules(catalog)),
        )
        by_sku, by_barcode, few = fastest_of_each(
            stock("sku", size), stock("gtin13", size), stock("gtin13", _SMALL_FILE)
        )
        (zeroing,) = fastest_of_each(stock("gtin13", size, owner="acme", zero_missing=True))

    pairs = {
        "no rules": (plain, plain),
        "ten rules": (ruled, plain),
        "stock by SKU": (by_sku, by_sku),
        "stock by barcode": (by_barcode, by_sku),
        f"{_SMALL_FILE} rows by barcode": (few, by_sku),
        "by barcode with zeroMissing": (zeroing, by_sku),
    }
    rows: list[list[object]] = [
        [name, own.seconds, own.seconds / other.seconds, own.function_cpu / other.function_cpu, own.counts["AWS calls"]]
        for name, (own, other) in pairs.items()
    ]
    table(f"An unchanged list of {scale}", _HEADER, rows)
