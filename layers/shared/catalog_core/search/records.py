"""What the functions that search a catalog share with its worker."""

import msgspec

from catalog_core.base.records import Record


class Position(msgspec.Struct, frozen=True):
    """How much of the change log an index has taken in."""

    segments: int
    changes: int


class Checkpoint(msgspec.Struct, frozen=True, kw_only=True):
    """Describes the file in S3, so that one which is of no use is not fetched."""

    layout: int
    position: Position
    # Unpacked.
    size: int
    saved_at: int


class IndexState(Record, frozen=True, kw_only=True):
    """Made by a catalog's first search. It is in the table of the log, so one call reads it and the log's head."""

    kind = "search-index"
    catalog: str
    # Random, so that no file of a deleted catalog is taken for that of a new one with its name.
    id: str
    checkpoint: Checkpoint | None = None
    # A request could not build it in time.
    is_large: bool = False
    # Until then the worker has been asked, or is at work.
    busy_until: int = 0

    @property
    def key(self) -> tuple[str, str]:
        return state_key(self.catalog)


def state_key(catalog: str) -> tuple[str, str]:
    return f"{catalog}#search", "index"
