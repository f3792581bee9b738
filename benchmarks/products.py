"""Seeded products of about 700 bytes on average. One in fifty has 5 KB, and the last fifth have images."""

import csv
import random
from pathlib import Path
from typing import Any

Product = dict[str, Any]

WITH_IMAGES = 0.2
DISTINCT_IMAGES = 500
_SYLLABLES = "ca fé mo lin en tar su pé ri go al ste wo ven ma de ção bri ght".split()  # noqa: SIM905


def products(count: int, image_host: str, seed: int = 1) -> list[Product]:
    noise = random.Random(seed)
    words = ["".join(noise.choices(_SYLLABLES, k=noise.randint(1, 4))) for _ in range(3000)]

    def text(length: int) -> str:
        return " ".join(noise.choices(words, k=length))

    def product(number: int) -> Product:
        made = {
            "externalSystem": "erp",
            "externalId": str(100_000 + number),
            "sku": f"SKU-{number:07}",
            "name": text(noise.randint(3, 6)),
            "description": text(680 if number % 50 == 49 else noise.randint(15, 45)),
            "price": noise.randrange(100, 90_000) / 100,
            "currency": "BRL",
            "stock": noise.randrange(500),
            "weight": noise.randrange(1, 50) / 10,
            "gtin13": str(7_890_000_000_000 + number),
            "brand": text(1),
            "category": text(2),
            "tags": text(3).split(),
            "metadata": {"source": {"Supplier": text(2), "Shelf": f"A{noise.randrange(40)}"}},
        }
        if number >= count * (1 - WITH_IMAGES):
            made["media"] = [{"url": f"{image_host}/{n}.png?v=1"} for n in noise.sample(range(DISTINCT_IMAGES), 2)]
            made["media"][0]["role"] = "primary"
        return made

    return [product(number) for number in range(count)]


def with_changes(catalog: list[Product], night: int) -> list[Product]:
    return [product | {"stock": 999 + night} if n % 100 == 7 else product for n, product in enumerate(catalog)]


def write_csv(path: Path, catalog: list[Product]) -> None:
    plain = ["sku", "name", "description", "price", "currency", "stock", "weight", "brand", "category"]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", *plain, "ean", "tags", "images", "Supplier", "Shelf"])
        for product in catalog:
            lists = [", ".join(product["tags"]), ", ".join(medium["url"] for medium in product.get("media", ()))]
            cells = [product[name] for name in ("externalId", *plain, "gtin13")]
            writer.writerow([*cells, *lists, *product["metadata"]["source"].values()])
