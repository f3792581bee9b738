"""A change of an item as the log keeps it, and how changes are packed. All of this is stored data."""

import struct
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2s
from typing import NamedTuple

import msgspec
from msgspec import Raw, field

from catalog_core.base.jsonio import dumps
from catalog_core.content.canonical import ItemKey
from catalog_core.content.differences import ChangeType, change_type, field_changes
from catalog_core.content.stored import Author, Stored

# A reader unpacks a whole segment for one change, so a segment ends at either of these.
SEGMENT_CHANGES = 1000
SEGMENT_BYTES = 500_000
NO_FIELDS = Raw(b"{}")
# Says that a segment has a change of an item: the fingerprint of its key, and the time of the change.
MARK = struct.Struct("<Iq")


class Change(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    type: ChangeType = field(name="t")
    system: str = field(name="s")
    external_id: str = field(name="e")
    voop_id: str = field(name="i")
    # A delete has the version that it deleted.
    version: int = field(name="v")
    at: int = field(name="a")
    author: Author | None = field(default=None, name="by")
    # The JSON of `field_changes`.
    fields: Raw = field(default=NO_FIELDS, name="f")
    # Added by `repair`, which cannot know the fields.
    repaired: bool = field(default=False, name="r")

    @property
    def key(self) -> ItemKey:
        return ItemKey(self.system, self.external_id)


class Packed(NamedTuple):
    """The changes of one segment, before it has its number."""

    digest: str
    body: bytes
    marks: bytes
    counts: dict[ChangeType, int]


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(list[Change]).decode


def change_of(old: Stored | None, new: Stored) -> Change | None:
    """None for a write that left the content as it was."""
    kind = change_type(old, new)
    if kind is None:
        return None
    subject = old if old and kind == "item.deleted" else new
    fields = NO_FIELDS
    if old and kind != "item.created":
        fields = Raw(dumps(field_changes(old.content(), new.content())))
    return Change(
        type=kind,
        system=new.key.system,
        external_id=new.key.id,
        voop_id=subject.voop_id or "",
        version=subject.version or 0,
        at=new.updated_at,
        author=new.author,
        fields=fields,
    )


def fingerprint(system: str, external_id: str) -> int:
    """Two keys may share one, so a reader checks the key of each change that it finds."""
    return zlib.crc32(f"{system}/{external_id}".encode())


def in_segments(changes: Iterable[Change]) -> Iterator[Packed]:
    waiting: list[Change] = []
    size = 0
    for change in changes:
        waiting.append(change)
        size += len(change.fields)
        if len(waiting) == SEGMENT_CHANGES or size >= SEGMENT_BYTES:
            yield _pack(waiting)
            waiting, size = [], 0
    if waiting:
        yield _pack(waiting)


def _pack(changes: Sequence[Change]) -> Packed:
    body = zlib.compress(_encode(changes), 1)
    marks = [MARK.pack(fingerprint(change.system, change.external_id), change.at) for change in changes]
    counts = Counter(change.type for change in changes)
    return Packed(blake2s(body, digest_size=8).hexdigest(), body, b"".join(marks), dict(counts))


def unpack(body: bytes) -> list[Change]:
    return _decode(zlib.decompress(body))
