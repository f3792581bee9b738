"""The base of everything that is stored besides items."""

from typing import Any, ClassVar, NamedTuple

import msgspec


class Due(NamedTuple):
    """The lane in which a record waits for work, and from when."""

    lane: str
    at: int


class Record(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Stored as JSON, so field names and defaults are stored data. A new field needs a default."""

    kind: ClassVar[str]
    rev: str = ""

    @classmethod
    def from_format_1(cls, data: dict[str, Any]) -> dict[str, Any]:
        """The JSON of today's format, for a record whose fields were stored differently in format 1."""
        return data

    @property
    def key(self) -> tuple[str, str]:
        raise NotImplementedError

    @property
    def due(self) -> Due | None:
        return None

    @property
    def expires_at(self) -> int | None:
        return None
