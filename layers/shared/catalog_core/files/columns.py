"""Which column holds what. A role is an item's field, or something that only one format has, such as `parent`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from catalog_core.files import units
from catalog_core.files.options import IGNORED, METADATA, OPTION, WrongOption
from catalog_core.files.values import fold

_QUALIFIED = re.compile(r"(.+?)\s*(?:[(\[\uff08](.+)[)\]\uff09]|[\s_](?:in |em )?(\S+))")


class Vocabulary:
    """A format's headers for each role, the preferred one first."""

    def __init__(self, headers: Mapping[str, str]) -> None:
        self.headers = {role: spellings.split("|") for role, spellings in headers.items()}

    @cached_property
    def _known(self) -> dict[str, tuple[str, int]]:
        return {
            fold(spelling): (role, rank)
            for role, spellings in self.headers.items()
            for rank, spelling in reversed(list(enumerate(spellings)))
        }

    def match(self, header: str) -> tuple[str, int] | None:
        """The header's role, and its rank among the headers for that role."""
        if found := self._known.get(fold(header)):
            return found
        name, label = split_label(header)
        found = self._known.get(fold(name)) if label else None
        if found and found[0] in units.MEASURES:
            return found if fold(label) in units.MEASURES[found[0]] else None
        return found if found and found[0] in units.MONEY and units.is_currency(label) else None


def split_label(header: str) -> tuple[str, str]:
    """`Weight (g)` and `weight_g` are a name and a unit."""
    found = _QUALIFIED.fullmatch(header) if len(header) < 100 else None
    return (found[1], found[2] or found[3]) if found else (header, "")


class Columns:
    def __init__(self, header: Sequence[str], vocabulary: Vocabulary, maps: Sequence[tuple[str, str]]) -> None:
        self.header = header
        self.names = _distinct(header)
        self.at: dict[str, int] = {}
        self.ignored: set[int] = set()
        self.media: list[int] = []
        self.settled: set[int] = set()  # by --map
        for column, role in maps:
            self._assign(self._find(column), role)
        self._recognise(vocabulary)
        if self.media:
            self.at["media"] = self.media[0]
        elif "media" in self.at:
            self.media = [self.at["media"]]

    def name(self, role: str) -> str | None:
        return self.names[self.at[role]] if role in self.at else None

    def label(self, role: str) -> str:
        """The unit or currency in a column's header."""
        return split_label(self.header[self.at[role]])[1] if role in self.at else ""

    def listing(self) -> str:
        return ", ".join(f'"{name[:60]}"' for name in self.header if name)

    def _find(self, column: str) -> int:
        if column in self.names:
            return self.names.index(column)
        alike = [index for index, name in enumerate(self.names) if fold(name) == fold(column)]
        if len(alike) != 1:
            found = "more than one column is like" if alike else "there is no column"
            raise WrongOption(f'--map: {found} "{column}"; the columns are {self.listing()}', "map")
        return alike[0]

    def _assign(self, index: int, role: str) -> None:
        if role == IGNORED:
            self.ignored.add(index)
        elif role == "media":
            self.media.append(index)
        elif role != METADATA and self.at.setdefault(role, index) != index:
            raise WrongOption(f'--map: both "{self.name(role)}" and "{self.names[index]}" are given for {role}', "map")
        # A SKU that is made the key is still the SKU.
        if role != "externalId":
            self.settled.add(index)

    def _recognise(self, vocabulary: Vocabulary) -> None:
        candidates = []
        for index, name in enumerate(self.header):
            if index in self.settled:
                continue
            if name.lower().startswith(OPTION):
                self.at.setdefault(OPTION + name[len(OPTION) :], index)
            elif found := vocabulary.match(name):
                role, rank = found
                # Of "Marca" and "marca", the format's own spelling wins, wherever it stands.
                candidates.append((rank, name not in vocabulary.headers[role], name, index, role))
        for *_, index, role in sorted(candidates):
            self.at.setdefault(role, index)


def _distinct(header: Sequence[str]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, given in enumerate(header, 1):
        name = base = given or f"column {position}"
        while name in seen or (name != given and name in header):
            seen[base] += 1
            name = f"{base} ({max(seen[base], 2)})"
        seen[name] += 1
        names.append(name)
    return names
