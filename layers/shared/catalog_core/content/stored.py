"""An item as it is kept. Field names on the wire, and defaults, are stored data. A new field needs a default."""

import zlib

import msgspec
from msgspec import field
from msgspec.structs import replace

from catalog_core.base.jsonio import loads_stored
from catalog_core.content.author import Author as Author
from catalog_core.content.canonical import NO_KEY, Document, ItemKey
from catalog_core.content.last_writes import LastWrites
from catalog_core.content.stamps import FieldStamps, Stamp, stamps_of


class Stored(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """An item's row. Without a hash it is a tombstone, which keeps the times of a deleted item.

    The names on the wire are short, so that an ordinary item fits the 1 KB of one write unit.
    """

    key: ItemKey = NO_KEY
    document: bytes = b""
    rev: str | None = None
    # A document that was read stays compressed, since an unchanged item's is never looked at.
    compressed: bool = field(default=False, name="z")

    hash: str | None = field(default=None, name="h")
    voop_id: str | None = field(default=None, name="i")
    version: int | None = field(default=None, name="v")
    created_at: int = field(default=0, name="c")
    updated_at: int = field(default=0, name="u")
    # Of the last change of content. None in format 1.
    author: Author | None = field(default=None, name="by")

    # The times of every field that no stamp names. See `Stamp`.
    as_of: int = field(default=0, name="a")
    source_time: int | None = field(default=None, name="s")
    stamps: tuple[Stamp, ...] = field(default=(), name="t")
    # See `listed_at`. None where that is the latest time of any field.
    other_listed_at: int | None = field(default=None, name="l")
    # Kept once a job has written the item. On a tombstone, the one write that deleted it.
    last_writes: LastWrites = field(default=(), name="w")

    # Copied from the document, for what must not open it.
    sku: str | None = field(default=None, name="k")
    status: str | None = field(default=None, name="st")
    has_media: bool = field(default=False, name="m")
    # The fingerprints of its signed URLs.
    signatures: str = field(default="", name="g")
    needs_format_3: bool = field(default=False, name="f")

    # Set while a snapshot has it archived.
    status_before_archive: str | None = field(default=None, name="sb")
    # On a tombstone: what was deleted.
    deleted_voop_id: str | None = field(default=None, name="di")
    deleted_version: int | None = field(default=None, name="dv")

    def json(self) -> bytes:
        return zlib.decompress(self.document) if self.compressed else self.document

    def unpacked(self) -> "Stored":
        return replace(self, document=self.json(), compressed=False) if self.compressed else self

    def content(self) -> Document:
        content: Document = loads_stored(self.json()) if self.hash else {}
        return content

    @property
    def field_stamps(self) -> FieldStamps:
        return stamps_of(self.as_of, self.source_time, self.stamps)

    def with_stamps(self, field_stamps: FieldStamps, listed_at: int) -> "Stored":
        base, stamps = field_stamps.as_stored
        row = replace(self, as_of=base.as_of, source_time=base.source_time, stamps=stamps, other_listed_at=None)
        return row if listed_at == row.latest_as_of else replace(row, other_listed_at=listed_at)

    @property
    def listed_at(self) -> int:
        """The time of the latest data that says that the item exists. A snapshot from before then cannot remove it."""
        return self.latest_as_of if self.other_listed_at is None else self.other_listed_at

    @property
    def latest_as_of(self) -> int:
        if not self.stamps:
            return self.as_of
        return max(self.as_of, *(stamp.as_of for stamp in self.stamps))

    @property
    def latest_source_time(self) -> int | None:
        if not self.stamps:
            return self.source_time
        times = [self.source_time, *(stamp.source_time for stamp in self.stamps)]
        return max((time for time in times if time is not None), default=None)

    @property
    def owners(self) -> dict[str, str]:
        return dict(self.field_stamps.owners) if self.stamps else {}
