"""What rules, barcodes and zeroMissing add to an unchanged import."""

from pathlib import Path
from typing import Any

from benchmarks.products import Product, products, write_csv
from benchmarks.rig import Measure, Rig, Scale, new_rig, table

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


def unchanged(rig: Rig, path: Path, rows: int, **options: Any) -> Measure:
    """The file is applied once, and then the fastest of some runs counts."""
    client = rig.client()

    def run(is_first: bool = False) -> None:
        counts = client.imports.run(path, max_suspect_percent=100, **options)["counts"]
        if counts["failed"] or not (is_first or counts["unchanged"] == rows):
            raise SystemExit(f"expected {rows:,} unchanged, and got {counts}")

    run(is_first=True)
    rig.drain()
    return min((rig.measure(rows, run) for _ in range(_RUNS)), key=lambda measure: measure.seconds)


def report(scale: Scale) -> None:
    size, seed, latency = scale
    catalog = [product | {"media": []} for product in products(size, "", seed)]
    rows: list[list[object]] = []

    def add(name: str, found: Measure, plain: Measure) -> None:
        cpu = found.function_cpu / plain.function_cpu
        rows.append([name, found.seconds, found.seconds / plain.seconds, cpu, found.counts["AWS calls"]])

    with new_rig(latency) as rig:
        path = rig.folder / "list.csv"

        def stock(code: str, count: int, **options: Any) -> Measure:
            column, match = ("sku", "bySku") if code == "sku" else ("barcode", "byBarcode")
            lines = [f"{product[code]},{product['stock']}" for product in catalog[:count]]
            path.write_text("\n".join([f"{column},stock", *lines]))
            return unchanged(rig, path, count, file={match: True}, **options)

        write_csv(path, catalog)
        add("no rules", plain := unchanged(rig, path, size, file={"system": "erp"}), plain)
        add("ten rules", unchanged(rig, path, size, file={"system": "erp"}, rules=ten_rules(catalog)), plain)
        add("stock by SKU", by_sku := stock("sku", size), by_sku)
        add("stock by barcode", stock("gtin13", size), by_sku)
        add(f"{_SMALL_FILE} rows by barcode", stock("gtin13", _SMALL_FILE), by_sku)
        add("by barcode with zeroMissing", stock("gtin13", size, owner="acme", zero_missing=True), by_sku)
    table(f"An unchanged list of {scale}", _HEADER, rows)
