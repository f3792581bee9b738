"""The items as a dry run or a held job sees them. It writes none, but its chunks must agree on who has which SKU."""

from collections.abc import Collection, Iterable, Sequence

from catalog_core.aws.dynamo import Written
from catalog_core.aws.runtime import Runtime
from catalog_core.base.records import Record
from catalog_core.content.canonical import ItemKey
from catalog_core.imports.job import Job
from catalog_core.items.store import ItemStore, RowChange
from catalog_core.storage.record_store import RecordStore, Update


class MovedSku(Record, frozen=True, kw_only=True):
    """A SKU that the job would have freed, or given to an item."""

    kind = "released_sku"

    catalog: str
    job_id: str
    sku: str
    until: int
    holder: ItemKey | None = None

    @property
    def key(self) -> tuple[str, str]:
        return f"{self.catalog}#released#{self.job_id}", f"sku#{self.sku}"

    @property
    def expires_at(self) -> int:
        return self.until


class PretendItems(ItemStore):
    def __init__(self, runtime: Runtime, job: Job) -> None:
        super().__init__(runtime, job.catalog)
        self._job = job
        self._moves = RecordStore(runtime.table("IMPORTS"), MovedSku)
        # Each claim costs a write, and matters only if two lines want one SKU. Only a dry run has looked for those.
        self._keeps_claims = job.findings.repeated_skus > 0 or not job.options.dry_run

    def holders(self, skus: Collection[str]) -> dict[str, ItemKey]:
        holders = super().holders(skus)
        may_have_moved = skus if self._keeps_claims else holders
        for move in self._moves.get_many([self._move(sku).key for sku in may_have_moved]):
            if move.holder:
                holders[move.sku] = move.holder
            else:
                holders.pop(move.sku, None)
        return holders

    def write(self, changes: Iterable[RowChange]) -> dict[ItemKey, Written]:
        changes = list(changes)
        claims = [self._move(change.claims, change.after.key) for change in changes if change.claims]
        refused = self._claim(claims) if self._keeps_claims else set()
        self._release([change.releases for change in changes if change.releases and change.after.key not in refused])
        return {change.after.key: Written.NO if change.after.key in refused else Written.YES for change in changes}

    def _claim(self, claims: Sequence[MovedSku]) -> set[ItemKey | None]:
        """Gives the items whose SKU another has taken first."""
        stored = self._moves.settle_many([_unless_taken(claim) for claim in claims])
        return {claim.holder for claim, row in zip(claims, stored, strict=True) if row and row.holder != claim.holder}

    def _release(self, skus: Sequence[str]) -> None:
        # A task that runs again must not free what another has taken since.
        self._moves.settle_many([_unless_taken(self._move(sku)) for sku in skus])

    def _move(self, sku: str, holder: ItemKey | None = None) -> MovedSku:
        job = self._job
        return MovedSku(catalog=job.catalog, job_id=job.id, sku=sku, until=job.expires_at, holder=holder)


def _unless_taken(move: MovedSku) -> Update[MovedSku]:
    return Update(move.key, None, lambda stored: stored if stored and stored.holder else move)
