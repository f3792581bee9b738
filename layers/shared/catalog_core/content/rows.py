"""An item as a DynamoDB row. All of this is stored data.

`head` is a JSON array of the fields of `Stored`, from `as_of` to `signatures`. As one attribute they take less room
and far less time than as eleven.
"""

import zlib
from binascii import a2b_base64

from catalog_core.aws.dynamo import FORMAT, Key, Row, expiry
from catalog_core.base.jsonio import dumps, loads_stored
from catalog_core.base.times import DAY
from catalog_core.content.canonical import ItemKey
from catalog_core.items.rules import Stored

# One partition takes 1,000 writes a second.
SHARDS = 16
TOMBSTONE_LIFE = 30 * DAY
# With the other attributes, a document of this size still fits the 1 KB of one write unit.
_COMPRESS_ABOVE = 720


def sort_key(key: ItemKey) -> str:
    return f"{key.system}#{key.id}"


def item_key(sort_key: str) -> ItemKey:
    return ItemKey._make(sort_key.split("#", 1))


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
    row |= {"fmt": FORMAT, "rev": {"S": item.rev}, "head": {"S": dumps(item[1:-2]).decode()}}
    if item.hash is None:
        row["expires"] = expiry(item.updated_at + TOMBSTONE_LIFE)
    elif len(item.document) > _COMPRESS_ABOVE and item.document.startswith(b"{"):
        row["doc"] = {"B": zlib.compress(item.document, 1)}
    else:
        row["doc"] = {"B": item.document}
    return row


def from_row(row: Row) -> Stored:
    document = a2b_base64(row["doc"]["B"]) if "doc" in row else b""
    return Stored._make((item_key(row["sk"]["S"]), *loads_stored(row["head"]["S"]), document, row["rev"]["S"]))
