"""The one path by which items are written: read, decide, and write on the condition that nothing has moved.

DynamoDB bills a refused write as a write, so reading first is what makes an unchanged item free of them.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from uuid import uuid4

from msgspec.structs import replace

from catalog_core.aws.clients import back_off
from catalog_core.aws.dynamo import Written, new_revision
from catalog_core.base.errors import CatalogError, FieldConflict, Unavailable
from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.items.store import ItemStore, RowChange
from catalog_core.items.write import Decision

Rule = Callable[[Stored | None], Decision]
Result = Decision | CatalogError
Commit = Callable[[Iterable[RowChange]], dict[ItemKey, Written]]

MAX_LOST_RACES = 20
# Each round moves every chain of SKUs on by one item.
MAX_ROUNDS = 25


class SkuTaken(FieldConflict):
    def __init__(self, sku: str, holder: ItemKey) -> None:
        super().__init__(
            "sku", f"'{sku}' is held by item {holder}. Use another, or free it; to swap two, clear one SKU first."
        )
        self.sku = sku
        self.holder = holder


def decide(rule: Rule, stored: Stored | None) -> Result:
    try:
        return rule(stored)
    except CatalogError as error:
        return error.with_traceback(None)


def count_outcomes(results: Iterable[Result]) -> Counter[str]:
    """By outcome, with `failed` for errors."""
    return Counter(result.outcome if isinstance(result, Decision) else "failed" for result in results)


def write_items(
    store: ItemStore,
    rules: Mapping[ItemKey, Rule],
    *,
    known: Mapping[ItemKey, Stored] | None = None,
    commit: Commit | None = None,
    look_first: bool = False,
) -> dict[ItemKey, Result]:
    """`known` are rows that were read earlier, and `commit` takes the place of the store's own write.

    With `look_first`, SKUs are looked up even where they are likely to be free.
    """
    stored = store.read(rules) if known is None else known
    # A single write or a first load expects its SKUs to be free. A re-sync looks, or a lasting conflict
    # would cost a refused transaction every night.
    look_first = look_first or (len(rules) > 1 and bool(stored))
    return _Writer(store, rules, commit or store.write).run(stored, look_first)


class _Writer:
    def __init__(self, store: ItemStore, rules: Mapping[ItemKey, Rule], commit: Commit) -> None:
        self._store = store
        self._rules = rules
        self._commit = commit
        self._results: dict[ItemKey, Result] = {}
        self._waiting: dict[ItemKey, RowChange] = {}
        # Who holds a SKU, as far as is known. None is nobody.
        self._holders: dict[str, ItemKey | None] = {}

    def run(self, stored: Mapping[ItemKey, Stored], look_first: bool) -> dict[ItemKey, Result]:
        keys = list(self._rules)
        with suppress(Unavailable):
            for lost_races in range(MAX_LOST_RACES):
                if self._write_in_rounds(self._first_round(keys, stored, look_first or lost_races > 0)):
                    break
                back_off(self._store.clock, lost_races)
                keys = list(self._waiting)
                stored = self._store.read(keys)
        return self._results | {key: Unavailable() for key in self._waiting}

    def _first_round(self, keys: list[ItemKey], stored: Mapping[ItemKey, Stored], look: bool) -> Iterator[RowChange]:
        """Decides the items. One that claims no SKU is on its way to the store while the next are being decided."""
        tried, self._waiting = self._waiting, {}
        for key in keys:
            before = stored.get(key)
            if before and key in tried and before.rev == tried[key].after.rev:
                continue  # It was written after all, and only the answer was lost.
            if (change := self._decide(key, before)) and not change.claims:
                yield change

        if self._waiting:
            self._holders = {item.sku: key for key, item in stored.items() if item.sku}
        if look:
            wanted = {change.claims for change in self._waiting.values()}
            self._holders |= self._store.holders([sku for sku in wanted if sku and sku not in self._holders])
        yield from (change for change in self._ready() if change.claims)

    def _decide(self, key: ItemKey, before: Stored | None) -> RowChange | None:
        result = decide(self._rules[key], before)
        if isinstance(result, Decision) and result.write and result.row:
            after = _with_new_ids(result.row)
            self._waiting[key] = RowChange(before, after)
            result = Decision(result.outcome, after, write=True, kept=result.kept)
        self._results[key] = result
        return self._waiting.get(key)

    def _write_in_rounds(self, ready: Iterable[RowChange]) -> bool:
        """False where a race was lost, and what still waits must be read again."""
        for _ in range(MAX_ROUNDS):
            written = self._commit(ready)
            for key, outcome in written.items():
                self._note(self._waiting[key], outcome)
            if Written.NO in written.values():
                return False
            if not (ready := self._ready()):
                break

        for key, change in self._waiting.items():
            self._results[key] = self._refusal(change)
        self._waiting = {}
        return True

    def _ready(self) -> list[RowChange]:
        """The changes whose SKU is free, the first only of those that want the same one."""
        ready, wanted = [], set()
        for key, change in self._waiting.items():
            if sku := change.claims:
                if sku in wanted or self._holders.get(sku) not in (None, key):
                    continue
                wanted.add(sku)
            ready.append(change)
        return ready

    def _note(self, change: RowChange, written: Written) -> None:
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

    def _refusal(self, change: RowChange) -> CatalogError:
        sku = change.claims
        holder = self._holders.get(sku) if sku else None
        # Behind a holder that could not be written, the conflict may be a passing one.
        if sku is None or holder is None or isinstance(self._results.get(holder), Unavailable):
            return Unavailable()
        return SkuTaken(sku, holder)


def _with_new_ids(row: Stored) -> Stored:
    voop_id = str(uuid4()) if row.hash and not row.voop_id else row.voop_id
    return replace(row, rev=new_revision(), voop_id=voop_id)
