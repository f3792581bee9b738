"""One catalog's item rows and SKU claims. A claim is written in the same transaction as its item."""

from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from msgspec.structs import replace

from catalog_core.aws.dynamo import MAX_ACTIONS, Action, Key, Row, at_revision, has_expired
from catalog_core.aws.runtime import Runtime
from catalog_core.aws.threads import side_by_side
from catalog_core.base.errors import Unavailable
from catalog_core.content import rows
from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.storage.formats import FORMAT
from catalog_core.storage.paging import Page, PageQuery, read_page

# A transaction holds 4 MB.
_MAX_TRANSACTION_BYTES = 3_000_000


class Change(NamedTuple):
    before: Stored | None
    after: Stored

    @property
    def claims(self) -> str | None:
        return None if self.before and self.before.sku == self.after.sku else self.after.sku

    @property
    def releases(self) -> str | None:
        return self.before.sku if self.before and self.before.sku != self.after.sku else None


class Written(Enum):
    YES = auto()
    # Its row or its SKU was not as expected, or it shared a transaction with one that was not.
    NO = auto()
    UNAVAILABLE = auto()


class ItemStore:
    def __init__(self, runtime: Runtime, catalog: str) -> None:
        self.clock = runtime.clock
        self._catalog = catalog
        self._items = runtime.table("ITEMS")
        self._claims = runtime.table("SKUS")

    def read(self, keys: Collection[ItemKey]) -> dict[ItemKey, Stored]:
        """Tombstones too."""
        found = self._items.get_many([rows.row_key(self._catalog, key) for key in keys])
        now = self.clock.now()
        items = [_unless_expired(row, now) if "expires" in row else rows.from_row(row) for row in found]
        return {item.key: item for item in items}

    def holders(self, skus: Collection[str]) -> dict[str, ItemKey]:
        claims = self._claims.get_many([self._claim_key(sku) for sku in skus])
        return {claim["pk"]["S"].partition("#")[2]: rows.item_key(claim["holder"]["S"]) for claim in claims}

    def page(self, query: PageQuery, system: str | None, status: str | None) -> Page[Stored]:
        def keep(row: Row) -> Stored | None:
            item = rows.from_row(row)
            return (
                replace(item, document=item.json(), compressed=False)
                if item.hash and has_status(item, status)
                else None
            )

        return read_page(
            self._items,
            [rows.partition(self._catalog, shard) for shard in range(rows.SHARDS)],
            query,
            keep,
            size=lambda item: len(item.document),
            prefix=f"{system}#" if system else "",
        )

    def in_shard(self, shard: int, system: str, after: str | None) -> tuple[list[Stored], str | None]:
        """A page of a system's items, and where the next one starts."""
        found, more = self._items.query(rows.partition(self._catalog, shard), prefix=f"{system}#", after=after)
        return [rows.from_row(row) for row in found if "doc" in row], more

    def write(self, changes: Sequence[Change]) -> dict[ItemKey, Written]:
        """No two of the changes may touch the same SKU."""
        groups = list(_groups(changes))
        results = side_by_side(self._write_group, groups)
        return {change.after.key: result for group, result in zip(groups, results, strict=True) for change in group}

    def _write_group(self, group: Sequence[Change]) -> Written:
        puts = [(rows.to_row(self._catalog, after), at_revision(before and before.rev)) for before, after in group]
        claims = [action for change in group for action in self._claim_actions(change)]
        try:
            if claims:
                written = self._items.transact([self._items.put_action(*put) for put in puts] + claims)
            else:
                written = self._items.put(*puts[0])
        except Unavailable:
            return Written.UNAVAILABLE
        return Written.YES if written else Written.NO

    def _claim_actions(self, change: Change) -> Iterator[Action]:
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


def _groups(changes: Sequence[Change]) -> Iterator[list[Change]]:
    """A transaction costs double, so only changes of a SKU go into one. Each of the rest is a put of its own."""
    group: list[Change] = []
    actions = size = 0
    for change in changes:
        claims = bool(change.claims) + bool(change.releases)
        if not claims:
            yield [change]
            continue
        if actions + 1 + claims > MAX_ACTIONS or size > _MAX_TRANSACTION_BYTES:
            yield group
            group, actions, size = [], 0, 0
        group.append(change)
        actions += 1 + claims
        size += len(change.after.document)
    if group:
        yield group
