"""Time and memory of reading a table. Run: python -m benchmarks.convert [ROWS ...]"""

import csv
import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import count, islice, product
from pathlib import Path

_WORDS = ("algodão", "linen", "oak", "steel", "café", "mug", "lamp", "shirt", "table", "blue", "small", "woven")
_HEADERS = {
    "short": "sku,name,price,stock,brand,ean,images",
    "plain": "id,sku,name,description,price,stock,weight (g),brand,category,tags,ean,images,Supplier,Shelf",
    "shopify": "Handle,Title,Body (HTML),Vendor,Type,Tags,Published,Option1 Name,Option1 Value,Variant SKU,"
    "Variant Grams,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,"
    "Variant Taxable,Variant Barcode,Image Src,Image Position,SEO Title,Variant Weight Unit,Status",
}
_PROGRAM = """
import pathlib, resource, sys, time, bs4
from catalog_core.files.options import ReadOptions
from catalog_core.files.reader import read_file

start = time.process_time()
file = read_file(pathlib.Path(sys.argv[1]), ReadOptions(system="bench"), check=bool(sys.argv[2]))
assert not any(entry.error for entry in file.entries)
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""
_MOST_LONG_ROWS = 400_000  # More of them pass the limit of a file's size.
_RUNS = 3


def write_csv(path: Path, rows: int, *, seed: int = 1, layout: str = "plain", image_base: str | None = None) -> None:
    """Writes `rows` items, the same for the same seed. Each has one image under `image_base`, if that is given."""
    make = {"short": _short_rows, "plain": _plain_rows, "shopify": _shopify_rows}[layout]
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


def _short_rows(rng: random.Random, image_base: str | None) -> Iterator[list[object]]:
    for number in count(1):
        yield [
            *(f"SKU-{number:07}", _words(rng, 4), _price(rng), rng.randrange(500), _words(rng, 1)),
            *(7890000000000 + number, image_base and f"{image_base}/{number}.jpg"),
        ]


def _measure(source: Path, *, check: bool) -> tuple[float, float]:
    """CPU seconds without the program's start, and peak megabytes."""
    command = [sys.executable, "-c", _PROGRAM, str(source), "check" if check else ""]
    seconds, peak = subprocess.run(command, capture_output=True, check=True, text=True).stdout.split()
    return float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def main(sizes: list[int]) -> None:
    print(f"CPU time, the best of {_RUNS} runs up to 100,000 rows. Checking is what convert adds to reading.")
    print("layout        rows      MB  µs/row  µs/row checked  peak MB")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "products.csv")
        for layout, rows in product(_HEADERS, sizes):
            if layout != "short" and rows > _MOST_LONG_ROWS:
                continue
            write_csv(source, rows, layout=layout, image_base="https://img.example.com")
            runs = range(_RUNS if rows <= 100_000 else 1)
            read, peak = min(_measure(source, check=False) for _ in runs)
            checked, _ = min(_measure(source, check=True) for _ in runs)
            size = source.stat().st_size / 2**20
            print(f"{layout:8} {rows:9,} {size:7.0f} {read / rows * 1e6:7.0f} {checked / rows * 1e6:15.0f} {peak:8.0f}")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [10_000, 100_000, 1_000_000])
