"""An exact limit on how many of something a catalog has at once."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from catalog_core.aws.dynamo import Action, Table
from catalog_core.base.records import Record
from catalog_core.storage.record_store import RecordStore


class Quota(Record, frozen=True, kw_only=True):
    kind = "quota"
    catalog: str
    holders: tuple[str, ...] = ()

    @property
    def key(self) -> tuple[str, str]:
        return f"{self.catalog}#quota", "quota"


def take_slot(
    table: Table, catalog: str, holder: str, limit: int, still_holding: Callable[[tuple[str, ...]], Iterable[str]]
) -> Action | None:
    """The write that takes a slot, for the transaction that creates its holder. None when all are taken.

    Slots are never given back, so none can leak: when they run out, `still_holding` says which are really in use.
    """
    quotas = RecordStore(table, Quota)
    empty = Quota(catalog=catalog)
    quota = quotas.get(empty.key) or empty
    others = tuple(other for other in quota.holders if other != holder)
    if len(others) >= limit:
        others = tuple(still_holding(others))
    return quotas.put_action(replace(quota, holders=(*others, holder))) if len(others) < limit else None


def slot_holders(table: Table, catalog: str) -> tuple[str, ...]:
    """All that hold a slot, and perhaps some that are done with theirs."""
    quota = RecordStore(table, Quota).get(Quota(catalog=catalog).key)
    return quota.holders if quota else ()
