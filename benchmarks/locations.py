"""Stock by location against plain stock, both by SKU."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

from benchmarks.products import products, write_csv
from benchmarks.rig import Measure, Rig, Scale, new_rig, table
from benchmarks.supplier import unchanged

_RUNS = 3
_HEADER = "table, items, seconds, time against plain stock, CPU against it, AWS calls"
# Each table's header, and the rows of an item with a SKU and a count.
_TABLES: dict[str, tuple[str, Callable[[str, int], str]]] = {
    "plain stock": ("sku,stock", lambda sku, stock: f"{sku},{stock}"),
    "a row for one location": ("sku,place,stock", lambda sku, stock: f"{sku},Berlin,{stock}"),
    "a row for each of two": ("sku,place,stock", lambda sku, stock: f"{sku},Berlin,{stock}\n{sku},Leeds,{stock}"),
    "a column for each of two": ("sku,inventory.Berlin,inventory.Leeds", lambda sku, stock: f"{sku},{stock},{stock}"),
}
_counts = count(1)


def measured(rig: Rig, path: Path, skus: list[str], name: str) -> tuple[Measure, Measure]:
    """Gives an import that changes nothing, and one that changes every item. Each is the fastest of some runs."""
    header, rows_of = _TABLES[name]
    file = {"bySku": True, "map": {"place": "location"} if "place" in header else {}}

    def write() -> None:
        stock = next(_counts)
        path.write_text("\n".join([header, *(rows_of(sku, stock) for sku in skus), ""]))

    def change() -> None:
        counts = rig.client().imports.run(path, file=file)["counts"]
        if counts["updated"] != len(skus):
            raise SystemExit(f"expected {len(skus):,} updated, and got {counts}")

    write()
    same = unchanged(rig, path, len(skus), file=file)
    changed = []
    for _ in range(_RUNS if len(skus) < 50_000 else 1):
        write()
        changed.append(rig.measure(len(skus), change))
    return same, min(changed, key=lambda measure: measure.seconds)


def report(scale: Scale) -> None:
    catalog = [product | {"media": []} for product in products(scale.size, "", scale.seed)]
    with new_rig(scale.latency) as rig:
        path = rig.folder / "stock.csv"
        write_csv(path, catalog)
        rig.client().imports.run(path, file={"system": "erp"})
        found = {name: measured(rig, path, [product["sku"] for product in catalog], name) for name in _TABLES}
    rows: list[list[object]] = []
    for name, measures in found.items():
        for items, own, plain in zip(("unchanged", "changed"), measures, found["plain stock"], strict=True):
            time, cpu = own.seconds / plain.seconds, own.function_cpu / plain.function_cpu
            rows.append([name, items, own.seconds, time, cpu, own.counts["AWS calls"]])
    table(f"The stock of {scale}", _HEADER, rows)
