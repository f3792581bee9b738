"""Keys and SKUs that a file has more than once. No rule here depends on the order of the rows."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple


class Sighting(NamedTuple):
    row: int
    key: str
    sku: str
    digest: int  # of all its cells


class Repeats(NamedTuple):
    copies: set[int]  # rows that equal an earlier row
    clashes: dict[int, list[int]]  # for a row, all the rows that have its key and differ
    skus: set[str]  # those of more than one item


def find_repeats(sightings: Iterable[Sighting]) -> Repeats:
    first: dict[str, Sighting] = {}
    rivals: defaultdict[str, dict[int, int]] = defaultdict(dict)
    holders: dict[str, str] = {}
    repeats = Repeats(set(), {}, set())
    for sighting in sightings:
        row, key, sku, digest = sighting
        if sku and holders.setdefault(sku, key) != key:
            repeats.skus.add(sku)
        earlier = first.setdefault(key, sighting)
        if earlier is not sighting:
            rivals[key].setdefault(earlier.digest, earlier.row)
            if rivals[key].setdefault(digest, row) != row:
                repeats.copies.add(row)
    for versions in rivals.values():
        if len(versions) > 1:
            rows = list(versions.values())
            repeats.clashes.update(dict.fromkeys(rows, rows))
    return repeats
