"""Which fields a write covers: content fields by name, and parts of metadata by JSON Pointer."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from catalog_core.base.validation import check_unicode, printable
from catalog_core.content.fields import MAX_METADATA_DEPTH
from catalog_core.content.stamps import ALL_FIELDS, is_part, label_of

# None is the whole item.
Fields = frozenset[str] | None

METADATA = "metadata"
MAX_FIELDS = 1000

_ROOT = "/metadata"
_BAD_ESCAPE = re.compile("~(?![01])")


class Coverage(NamedTuple):
    # Without metadata.
    names: frozenset[str]
    # "metadata" itself, or JSON Pointers into it.
    parts: tuple[str, ...]
    # Both, as stamps know them.
    labels: frozenset[str]


@lru_cache(maxsize=256)
def coverage_of(fields: Fields) -> Coverage:
    covered = ALL_FIELDS if fields is None else fields
    parts = frozenset(name for name in covered if is_metadata(name))
    return Coverage(covered - parts, tuple(sorted(parts)), frozenset(map(label_of, covered)))


def is_metadata(name: str) -> bool:
    """For a field's name or its label."""
    return name == METADATA or is_part(name)


@lru_cache(maxsize=4096)
def path_of(part: str) -> tuple[str, ...]:
    """The keys that lead to a part inside metadata."""
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in part.split("/")[2:])


def part_below(part: str, key: str) -> str:
    return f"{_ROOT if part == METADATA else part}/{key.replace('~', '~0').replace('/', '~1')}"


def parts_above(name: str) -> list[str]:
    """The parts of metadata that contain this one, from the outermost."""
    if not is_part(name):
        return []
    steps = name.split("/")
    return [METADATA, *("/".join(steps[:end]) for end in range(3, len(steps)))]


def checked_fields(names: Iterable[str]) -> frozenset[str]:
    """Raises ValueError for a name that is neither a content field nor a pointer into metadata."""
    fields = frozenset(METADATA if name == _ROOT else check_unicode(name) for name in names)
    for name in sorted(fields - ALL_FIELDS):
        is_pointer = name.startswith(f"{_ROOT}/") and not _BAD_ESCAPE.search(name)
        if not is_pointer or name.count("/") > MAX_METADATA_DEPTH:
            raise ValueError(
                f"'{printable(name, 100)}' is not a content field, such as price, "
                "or a JSON Pointer into metadata, such as /metadata/source/Shelf"
            )
    return frozenset(name for name in fields if fields.isdisjoint(parts_above(name)))


@lru_cache(maxsize=256)
def in_common(one: Fields, other: Fields) -> Fields:
    if one is None or other is None:
        return other if one is None else one
    return frozenset(name for name in one | other if covers(one, name) and covers(other, name))


def covers(fields: Fields, name: str) -> bool:
    return fields is None or name in fields or not fields.isdisjoint(parts_above(name))
