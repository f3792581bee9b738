"""What an item costs as it grows to 50 markets, 50 languages and 250 locations."""

from itertools import islice, product
from string import ascii_lowercase

from benchmarks.products import Product
from benchmarks.rig import new_rig, table
from benchmarks.sync import by_bulk, timed

_ITEMS = 200
_MARKETS = (5, 10, 25, 50)
_LOCATIONS_A_MARKET = 5


def _item(number: int, markets: int, amount: int) -> Product:
    names = ["".join(letters) for letters in islice(product(ascii_lowercase, repeat=2), markets)]
    return {
        "externalSystem": "erp",
        "externalId": f"{markets}-{number}",
        "name": "Mug",
        "prices": {name: {"price": amount, "currency": "EUR"} for name in names},
        "translations": {name: {"name": f"Mug {amount}"} for name in names},
        "inventory": {f"Shop {place}": amount for place in range(_LOCATIONS_A_MARKET * markets)},
    }


def report() -> None:
    rows: list[list[object]] = []
    with new_rig() as rig:
        timed(rig, by_bulk(rig, [_item(0, markets=1, amount=1)]), created=1)  # Starts the functions.
        for markets in _MARKETS:
            first, second = ([_item(number, markets, amount) for number in range(_ITEMS)] for amount in (10, 11))
            created = timed(rig, by_bulk(rig, first), created=_ITEMS)
            updated = timed(rig, by_bulk(rig, second, fields=["prices", "translations", "inventory"]), updated=_ITEMS)
            parts = markets * (2 + _LOCATIONS_A_MARKET)
            rows.append([parts, *(1e6 * each.function_cpu / _ITEMS / parts for each in (created, updated))])
    table("Wide items", "parts, CPU µs a part to create, to change", rows)
