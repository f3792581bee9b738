"""One catalog's item rows and SKU claims. A claim is written in the same transaction as its item."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from catalog_core.aws.dynamo import MAX_ACTIONS, Action, ConditionalPut, Key, Row, Written, at_revision, has_expired
from catalog_core.aws.runtime import Runtime
from catalog_core.aws.threads import as_they_come, side_by_side
from catalog_core.base.errors import Unavailable
from catalog_core.content import rows
from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.media.states import STATE_BYTES
from catalog_core.storage.formats import FORMAT
from catalog_core.storage.paging import Page, PageQuery, read_page

# A transaction holds 4 MB.
_MAX_TRANSACTION_BYTES = 3_000_000


class RowChange(NamedTuple):
    before: Stored | None
    after: Stored

    @property
    def claims(self) -> str | None:
        return None if self.before and self.before.sku == self.after.sku else self.after.sku

    @property
    def releases(self) -> str | None:
        return self.before.sku if self.before and self.before.sku != self.after.sku else None


class KeyRange(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The items of one system in one shard, between two IDs. None is no bound."""

    shard: int
    system: str
    after: str | None = None
    through: str | None = None


class ItemStore:
    def __init__(self, runtime: Runtime, catalog: str) -> None:
        self.clock = runtime.clock
        self._catalog = catalog
        self._items = runtime.table("ITEMS")
        self._claims = runtime.table("SKUS")

    def read(self, keys: Collection[ItemKey]) -> dict[ItemKey, Stored]:
        """Tombstones too."""
        found = self._items.get_many([rows.row_key(self._catalog, key) for key in keys])
        return {item.key: item for item in self._from_rows(found)}

    def in_range(self, keys: KeyRange) -> Iterator[Stored]:
        """Tombstones too. A query pays by the 4 KB, so it costs a fifth of reading the same items by key."""
        partition, prefix = rows.partition(self._catalog, keys.shard), rows.sort_key(ItemKey(keys.system, ""))
        after = None if keys.after is None else prefix + keys.after
        through = None if keys.through is None else prefix + keys.through
        while True:
            found, after = self._items.query(partition, prefix=prefix, after=after, through=through)
            yield from self._from_rows(found)
            if after is None or after == through:
                return

    def scan(self) -> Iterator[list[Stored]]:
        """Every item, and no tombstone, in pages of at most 1 MB of rows. The partitions are read side by side."""
        left: dict[str, str | None] = {rows.partition(self._catalog, shard): None for shard in range(rows.SHARDS)}
        while left:
            starts, left = left, {}
            pages = as_they_come(lambda start: self._items.query(start[0], after=start[1]), starts.items())
            for partition, (page, more) in zip(starts, pages, strict=True):
                if more:
                    left[partition] = more
                yield [rows.from_row(row) for row in page if "doc" in row]

    def _from_rows(self, found: Sequence[Row]) -> list[Stored]:
        now = self.clock.now()
        return [_unless_expired(row, now) if "expires" in row else rows.from_row(row) for row in found]

    def holders(self, skus: Collection[str]) -> dict[str, ItemKey]:
        claims = self._claims.get_many([self._claim_key(sku) for sku in skus])
        return {claim["pk"]["S"].partition("#")[2]: rows.item_key(claim["holder"]["S"]) for claim in claims}

    def page(self, query: PageQuery, system: str | None, status: str | None, with_media: bool) -> Page[Stored]:
        def keep(row: Row) -> Stored | None:
            item = rows.from_row(row)
            return item.unpacked() if item.hash and has_status(item, status) else None

        def size(item: Stored) -> int:
            media = item.document.count(b'"url":') if with_media else 0
            return len(item.document) + media * STATE_BYTES

        return read_page(
            self._items,
            [rows.partition(self._catalog, shard) for shard in range(rows.SHARDS)],
            query,
            keep,
            size=size,
            prefix=f"{system}#" if system else "",
        )

    def write(self, changes: Iterable[RowChange]) -> dict[ItemKey, Written]:
        """No two of the changes may touch the same SKU. A transaction costs double, so only those that do go in one."""
        plain: list[ItemKey] = []
        of_skus: list[RowChange] = []

        def plain_puts() -> Iterator[ConditionalPut]:
            for change in changes:
                if change.claims or change.releases:
                    of_skus.append(change)
                else:
                    plain.append(change.after.key)
                    yield self._put(change)

        results = self._items.put_each(plain_puts(), rows.ATTRIBUTES)
        written = dict(zip(plain, results, strict=True))

        groups = list(_transactions(of_skus))
        for group, result in zip(groups, side_by_side(self._transact, groups), strict=True):
            written |= {change.after.key: result for change in group}
        return written

    def _put(self, change: RowChange) -> ConditionalPut:
        return ConditionalPut(rows.to_row(self._catalog, change.after), change.before.rev if change.before else None)

    def _transact(self, group: Sequence[RowChange]) -> Written:
        puts = [self._items.put_action(row, at_revision(revision)) for row, revision in map(self._put, group)]
        claims = [action for change in group for action in self._claim_actions(change)]
        try:
            return Written.YES if self._items.transact(puts + claims) else Written.NO
        except Unavailable:
            return Written.UNAVAILABLE

    def _claim_actions(self, change: RowChange) -> Iterator[Action]:
        if sku := change.claims:
            claim = self._claim_key(sku).wire() | {"fmt": FORMAT, "holder": {"S": rows.sort_key(change.after.key)}}
            yield self._claims.put_action(claim, at_revision(None))
        if sku := change.releases:
            yield self._claims.delete_action(self._claim_key(sku))

    def _claim_key(self, sku: str) -> Key:
        return Key(f"{self._catalog}#{sku}", "sku")


def _unless_expired(row: Row, now: int) -> Stored:
    """DynamoDB keeps an expired row for days. It remembers nothing, but a write must still name its revision."""
    item = rows.from_row(row)
    return Stored(key=item.key, rev=item.rev) if has_expired(row, now) else item


def has_status(item: Stored, status: str | None) -> bool:
    return status is None or status == (item.status or "active")


def _transactions(changes: Sequence[RowChange]) -> Iterator[list[RowChange]]:
    group: list[RowChange] = []
    actions = size = 0
    for change in changes:
        claims = bool(change.claims) + bool(change.releases)
        if actions + 1 + claims > MAX_ACTIONS or size > _MAX_TRANSACTION_BYTES:
            yield group
            group, actions, size = [], 0, 0
        group.append(change)
        actions += 1 + claims
        size += len(change.after.document)
    if group:
        yield group
