"""Time and memory of `catalog-sync convert`. Run: python -m benchmarks.convert [ROWS ...]"""

import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

from catalog_core.base.jsonio import loads
from catalog_core.content.canonical import parse_item

_WORDS = ("algodão", "linen", "oak", "steel", "café", "mug", "lamp", "shirt", "table", "blue", "small", "woven")
_HEADERS = {
    "plain": "id,sku,name,description,price,stock,weight (g),brand,category,tags,ean,images,Supplier,Shelf",
    "shopify": "Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant SKU,"
    "Variant Grams,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,"
    "Variant Taxable,Variant Barcode,Image Src,Image Position,SEO Title,Variant Weight Unit,Status",
}
_PROGRAM = "from catalog_sync.main import main; main()"
_RUNS = 3


def write_csv(path: Path, rows: int, *, seed: int = 1, layout: str = "plain", image_base: str | None = None) -> None:
    """Writes `rows` items, the same for the same seed. Each has one image under `image_base`, if that is given."""
    make = _plain_rows if layout == "plain" else _shopify_rows
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_HEADERS[layout].split(","))
        writer.writerows(islice(make(random.Random(seed), image_base), rows))


def _words(rng: random.Random, length: int, separator: str = " ") -> str:
    return separator.join(rng.choices(_WORDS, k=length))


def _price(rng: random.Random) -> str:
    return f"{rng.randrange(1, 900)}.{rng.randrange(100):02}"


def _plain_rows(rng: random.Random, image_base: str | None) -> Iterator[list[object]]:
    for number in count(1):
        yield [
            *(number, f"SKU-{number:07}", _words(rng, 4), _words(rng, 50), _price(rng), rng.randrange(500)),
            *(rng.randrange(1, 5000), _words(rng, 1), _words(rng, 2), _words(rng, 3, ", "), 7890000000000 + number),
            *(image_base and f"{image_base}/{number}.jpg", _words(rng, 2), f"A{rng.randrange(40)}"),
        ]


def _shopify_rows(rng: random.Random, image_base: str | None) -> Iterator[list[object]]:
    for number in count(1):
        product = [
            _words(rng, 4),
            _words(rng, 50),
            _words(rng, 1),
            _words(rng, 2),
            _words(rng, 3, ", "),
            "true",
            "Size",
        ]
        for place, size in enumerate("SML"):
            picture = [image_base and f"{image_base}/{number}.jpg", image_base and 1, _words(rng, 4)]
            yield [
                *(f"product-{number}", *([""] * len(product) if place else product), size, f"SKU-{number:07}-{size}"),
                *(rng.randrange(1, 5000), "shopify", rng.randrange(500), "deny", _price(rng), "true"),
                *(7890000000000 + 3 * number + place, *(["", "", ""] if place else picture), "g"),
                "" if place else "active",
            ]


def _convert(source: Path, target: Path) -> tuple[float, float]:
    """CPU seconds, and peak megabytes."""
    command = [sys.executable, "-c", _PROGRAM, "convert", str(source), "--system", "bench"]
    with target.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def _seconds_a_check(converted: Path) -> float:
    with converted.open("rb") as lines:
        payloads = [loads(line) for line in islice(lines, 5000)]
    start = time.process_time()
    for payload in payloads:
        parse_item(payload, 0)
    return (time.process_time() - start) / len(payloads)


def main(sizes: list[int]) -> None:
    print(f"CPU time, best of {_RUNS}. Times per row leave out the start, which is the time for one row.")
    print("layout       rows  seconds  µs/row  beyond parse_item  peak MB")
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "products.csv"), Path(folder, "items.jsonl")

        def measure(rows: int, layout: str) -> tuple[float, float]:
            write_csv(source, rows, layout=layout, image_base="https://img.example.com")
            return min(_convert(source, target) for _ in range(_RUNS))

        for layout in _HEADERS:
            start, _ = measure(1, layout)
            for rows in sizes:
                seconds, peak = measure(rows, layout)
                each = (seconds - start) / rows * 1e6
                beyond = each - min(_seconds_a_check(target) for _ in range(_RUNS)) * 1e6
                print(f"{layout:8} {rows:8,} {seconds:8.2f} {each:7.0f} {beyond:18.0f} {peak:8.0f}")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10_000, 100_000])
