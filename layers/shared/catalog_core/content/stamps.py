"""The times and the owner of some of an item's fields. The letters and digests here are stored data."""

from base64 import urlsafe_b64encode
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2s

import msgspec
from msgspec import field

# A stamp spells its fields with a letter each, since a table's fifteen names would take a fifth of a write unit.
_LETTERS = {
    "name": "n",
    "sku": "k",
    "description": "d",
    "itemType": "y",
    "status": "s",
    "price": "p",
    "compareAtPrice": "a",
    "cost": "c",
    "currency": "u",
    "stock": "q",
    "weight": "w",
    "width": "W",
    "height": "H",
    "length": "L",
    "gtin8": "8",
    "gtin12": "2",
    "gtin13": "3",
    "gtin14": "4",
    "ncm": "N",
    "cest": "C",
    "itemCode": "i",
    "mpn": "M",
    "serviceCode": "S",
    "pricingModel": "P",
    "category": "e",
    "brand": "b",
    "tags": "t",
    "groupId": "g",
    "options": "o",
    "media": "m",
    "metadata": "x",
}
_NAMES = {letter: name for name, letter in _LETTERS.items()}
_DIGEST_LENGTH = 4
_PART_MARK = "/"

ALL_FIELDS = frozenset(_LETTERS)


class Stamp(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An item has stamps only once a write has covered some of its fields and not others."""

    letters: str = field(default="", name="f")
    # The digests of JSON Pointers into metadata, one after another.
    parts: str = field(default="", name="p")
    # How recent the data is: the time of a live write, or the asOf of the import that wrote it.
    as_of: int = field(default=0, name="a")
    # The earliest sourceUpdatedAt that is not stale.
    source_time: int | None = field(default=None, name="s")
    owner: str | None = field(default=None, name="o")
    # After a release or an undo, so that this owner's older files stay stale.
    former_owner: str | None = field(default=None, name="w")

    @property
    def labels(self) -> frozenset[str]:
        """The names of its fields, and the `label_of` each of its parts of metadata."""
        return _labels(self.letters, self.parts)

    def over(self, labels: Iterable[str]) -> "Stamp":
        """The same times and owner, for these labels."""
        ordered = sorted(labels)
        letters = "".join(_LETTERS[label] for label in ordered if not is_part(label))
        parts = "".join(label.removeprefix(_PART_MARK) for label in ordered if is_part(label))
        return msgspec.structs.replace(self, letters=letters, parts=parts)


def is_part(name: str) -> bool:
    """Whether a field's name, or its label, stands for a part of metadata."""
    return name.startswith(_PART_MARK)


@lru_cache(maxsize=4096)
def label_of(name: str) -> str:
    """What a stamp knows a field by: its name or, for a JSON Pointer, a short digest."""
    if not is_part(name):
        return name
    digest = blake2s(name.encode(), digest_size=3).digest()
    return _PART_MARK + urlsafe_b64encode(digest).decode()


@lru_cache(maxsize=1024)
def _labels(letters: str, parts: str) -> frozenset[str]:
    digests = [parts[start : start + _DIGEST_LENGTH] for start in range(0, len(parts), _DIGEST_LENGTH)]
    return frozenset([_NAMES[letter] for letter in letters] + [_PART_MARK + digest for digest in digests])
