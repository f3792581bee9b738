"""The one path by which items are written: read, decide, and write on the condition that nothing has moved.

DynamoDB bills a refused write as a write, so reading first is what makes an unchanged item free of them.
"""

from collections.abc import Callable, Collection, Mapping

from msgspec.structs import replace

from catalog_core.aws.clients import back_off
from catalog_core.aws.dynamo import new_revision
from catalog_core.base.errors import CatalogError, Conflict, Unavailable
from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.items.rules import Decision
from catalog_core.items.store import Change, ItemStore, Written

Rule = Callable[[Stored | None], Decision]
Result = Decision | CatalogError

MAX_LOST_RACES = 20
# Each round moves every chain of SKUs on by one item.
MAX_ROUNDS = 25


def _sku_taken(sku: str, holder: ItemKey) -> Conflict:
    return Conflict(
        f"sku: '{sku}' is held by item {holder}. Use another, or free it; to swap two, clear one SKU first."
    )


class DryRun:
    """Stands in for the writes of a run that changes nothing."""

    def __init__(self, free: Collection[str] = ()) -> None:
        self.free = free
        self.released: list[str] = []

    def write(self, changes: list[Change]) -> dict[ItemKey, Written]:
        self.released += [sku for change in changes if (sku := change.releases)]
        return {change.after.key: Written.YES for change in changes}


def write_items(
    store: ItemStore, rules: Mapping[ItemKey, Rule], dry_run: DryRun | None = None, expect_conflicts: bool = False
) -> dict[ItemKey, Result]:
    return _Writer(store, rules, dry_run).run(expect_conflicts)


class _Writer:
    def __init__(self, store: ItemStore, rules: Mapping[ItemKey, Rule], dry_run: DryRun | None) -> None:
        self._store = store
        self._rules = rules
        self._dry_run = dry_run
        self._results: dict[ItemKey, Result] = {}
        self._waiting: dict[ItemKey, Change] = {}
        # Who holds a SKU, as far as is known. None is nobody.
        self._holders: dict[str, ItemKey | None] = {}

    def run(self, expect_conflicts: bool) -> dict[ItemKey, Result]:
        stored = self._store.read(self._rules)
        self._decide(self._rules, stored)
        # A single write or a first load expects its SKUs to be free. A re-sync looks, or a lasting conflict
        # would cost a refused transaction every night.
        look_first = expect_conflicts or self._dry_run is not None or (len(self._rules) > 1 and bool(stored))
        try:
            for lost_races in range(MAX_LOST_RACES):
                if self._write_in_rounds(look_first or lost_races > 0):
                    break
                back_off(self._store.clock, lost_races)
                self._decide(list(self._waiting), self._store.read(self._waiting))
        except Unavailable:
            pass
        return self._results | {key: Unavailable() for key in self._waiting}

    def _decide(self, keys: Collection[ItemKey], stored: dict[ItemKey, Stored]) -> None:
        tried, self._waiting = self._waiting, {}
        for key in keys:
            before = stored.get(key)
            if before and key in tried and before.rev == tried[key].after.rev:
                continue  # It was written after all, and only the answer was lost.
            try:
                self._results[key] = decision = self._rules[key](before)
            except CatalogError as error:
                self._results[key] = error
                continue
            if decision.write and decision.row:
                self._waiting[key] = Change(before, replace(decision.row, rev=new_revision()))
        if self._waiting:
            self._holders = {item.sku: key for key, item in stored.items() if item.sku}
            self._holders |= dict.fromkeys(self._dry_run.free if self._dry_run else ())

    def _write_in_rounds(self, look_first: bool) -> bool:
        """False where a race was lost, and what still waits must be read again."""
        if look_first:
            unknown = {sku for change in self._waiting.values() if (sku := change.claims) and sku not in self._holders}
            self._holders |= self._store.holders(unknown)
        for _ in range(MAX_ROUNDS):
            if not (ready := self._ready()):
                break
            written = (self._dry_run or self._store).write(ready)
            for change in ready:
                self._note(change, written[change.after.key])
            if Written.NO in written.values():
                return False
        for key, change in self._waiting.items():
            sku = change.claims
            holder = self._holders.get(sku) if sku else None
            # Behind a holder that could not be written, the conflict may be a passing one.
            passing = holder is None or isinstance(self._results.get(holder), Unavailable)
            self._results[key] = _sku_taken(sku, holder) if sku and holder and not passing else Unavailable()
        self._waiting = {}
        return True

    def _ready(self) -> list[Change]:
        """The changes whose SKU is free, the first only of those that want the same one."""
        ready, wanted = [], set()
        for key, change in self._waiting.items():
            if sku := change.claims:
                if sku in wanted or self._holders.get(sku) not in (None, key):
                    continue
                wanted.add(sku)
            ready.append(change)
        return ready

    def _note(self, change: Change, written: Written) -> None:
        key = change.after.key
        if written is Written.NO:
            return
        del self._waiting[key]
        if written is Written.UNAVAILABLE:
            self._results[key] = Unavailable()
            return
        if sku := change.releases:
            self._holders[sku] = None
        if sku := change.claims:
            self._holders[sku] = key
