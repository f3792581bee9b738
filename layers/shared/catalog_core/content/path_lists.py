"""A list of paths as a row spells it. All of this is stored data."""

from base64 import urlsafe_b64encode
from collections.abc import Iterable
from functools import lru_cache
from hashlib import blake2s
from typing import Self

import msgspec
from msgspec import field

from catalog_core.content.field_table import FIELDS

_NAMES = {field.letter: field.name for field in FIELDS.values() if field.letter}
_LETTERS = {name: letter for letter, name in _NAMES.items()}
_DIGEST_LENGTH = 4
# No JSON Pointer has "~#" in it, so this can be taken for no true name.
_DIGEST_PREFIX = "/metadata/~#"


class PathList(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """The spelling is short, since a table's fifteen names would take a fifth of a write unit."""

    # A letter for each field that has one.
    letters: str = field(default="", name="f")
    # The other paths: what they begin with, and their last steps, with a slash between two.
    names: tuple[tuple[str, str], ...] = field(default=(), name="n")
    # Format 2 spelled a part of metadata by a digest. It stays until that part is next written.
    digests: str = field(default="", name="p")

    @property
    def paths(self) -> frozenset[str]:
        """A part that is known only by its digest has its `digest_path` here."""
        return _paths(self.letters, self.names, self.digests)

    def over(self, paths: Iterable[str]) -> Self:
        """A copy that lists these paths instead."""
        letters, digests = "", ""
        last_steps: dict[str, list[str]] = {}
        for path in sorted(paths):
            if path in _LETTERS:
                letters += _LETTERS[path]
            elif is_digest_path(path):
                digests += path.removeprefix(_DIGEST_PREFIX)
            else:
                start, slash, last_step = path.rpartition("/")
                last_steps.setdefault(start + slash, []).append(last_step)
        names = tuple((start, "/".join(steps)) for start, steps in last_steps.items())
        return msgspec.structs.replace(self, letters=letters, names=names, digests=digests)


@lru_cache(maxsize=4096)
def digest_path(part: str) -> str:
    """What stands for a part of metadata in a list of format 2."""
    return _DIGEST_PREFIX + urlsafe_b64encode(blake2s(part.encode(), digest_size=3).digest()).decode()


def is_digest_path(path: str) -> bool:
    return path.startswith(_DIGEST_PREFIX)


@lru_cache(maxsize=1024)
def _paths(letters: str, names: tuple[tuple[str, str], ...], digests: str) -> frozenset[str]:
    paths = [_NAMES[letter] for letter in letters]
    paths += [start + step for start, steps in names for step in steps.split("/")]
    starts = range(0, len(digests), _DIGEST_LENGTH)
    paths += [_DIGEST_PREFIX + digests[start : start + _DIGEST_LENGTH] for start in starts]
    return frozenset(paths)
