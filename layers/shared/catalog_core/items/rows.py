"""An item as a DynamoDB row. All of this is stored data."""

import zlib
from binascii import a2b_base64

from catalog_core.aws.dynamo import FORMAT, Key, Row, expiry
from catalog_core.items.canonical import ItemKey
from catalog_core.items.rules import Stored
from catalog_core.times import DAY

# One partition takes 1,000 writes a second.
SHARDS = 16
TOMBSTONE_LIFE = 30 * DAY
# With the other attributes, a document of this size still fits the 1 KB of one write unit.
_COMPRESS_ABOVE = 600
_NONE: Row = {"S": None}


def sort_key(key: ItemKey) -> str:
    return f"{key.system}#{key.id}"


def item_key(sort_key: str) -> ItemKey:
    return ItemKey(*sort_key.split("#", 1))


def spread(key: ItemKey) -> int:
    return zlib.crc32(sort_key(key).encode())


def partition(catalog: str, shard: int) -> str:
    return f"{catalog}#{shard}"


def row_key(catalog: str, key: ItemKey) -> Key:
    return Key(partition(catalog, spread(key) % SHARDS), sort_key(key))


def catalog_of(row: Row) -> str:
    return str(row["pk"]["S"].partition("#")[0])


def to_row(catalog: str, item: Stored) -> Row:
    row = row_key(catalog, item.key).wire()
    row |= {"fmt": FORMAT, "rev": {"S": item.rev}, "asOf": {"N": str(item.as_of)}, "at": {"N": str(item.updated_at)}}
    if item.source_time is not None:
        row["sourceAt"] = {"N": str(item.source_time)}
    if item.hash is None:
        return row | {"expires": expiry(item.updated_at + TOMBSTONE_LIFE)}
    document = zlib.compress(item.document, 3) if len(item.document) > _COMPRESS_ABOVE else item.document
    row |= {
        "hash": {"S": item.hash},
        "id": {"S": item.voop_id},
        "version": {"N": str(item.version)},
        "since": {"N": str(item.created_at)},
        "doc": {"B": document},
    }
    for name, value in (("sku", item.sku), ("status", item.status), ("signed", item.signatures)):
        if value:
            row[name] = {"S": value}
    if item.has_media:
        row["media"] = {"BOOL": True}
    return row


def from_row(row: Row) -> Stored:
    key, as_of, updated_at = item_key(row["sk"]["S"]), int(row["asOf"]["N"]), int(row["at"]["N"])
    source_time = int(row["sourceAt"]["N"]) if "sourceAt" in row else None
    if "hash" not in row:
        return Stored(key, as_of, updated_at, source_time, rev=row["rev"]["S"])
    document = a2b_base64(row["doc"]["B"])
    return Stored(
        key,
        as_of,
        updated_at,
        source_time,
        row["hash"]["S"],
        row["id"]["S"],
        int(row["version"]["N"]),
        int(row["since"]["N"]),
        row.get("sku", _NONE)["S"],
        row.get("status", _NONE)["S"],
        "media" in row,
        row["signed"]["S"] if "signed" in row else "",
        document if document.startswith(b"{") else zlib.decompress(document),
        row["rev"]["S"],
    )
