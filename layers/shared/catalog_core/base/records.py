"""The base of everything that is stored besides items."""

from typing import Any, ClassVar

import msgspec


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
    def due(self) -> tuple[str, int] | None:
        """The lane in which this record waits for work, and from when."""
        return None

    @property
    def expires_at(self) -> int | None:
        return None
