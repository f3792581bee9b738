"""Sources, and the references that say which items use them."""

from collections.abc import Mapping
from typing import TypeVar

from catalog_core.aws.dynamo import Key
from catalog_core.aws.runtime import Runtime
from catalog_core.base.records import Record
from catalog_core.base.times import DAY
from catalog_core.media.rules import Source
from catalog_core.storage.paging import Page, PageQuery, read_page
from catalog_core.storage.record_store import RecordStore, to_row

R = TypeVar("R", bound=Record)


class Reference(Record, frozen=True, kw_only=True):
    """A row, not a counter, so that a replayed change cannot count twice."""

    kind = "reference"
    catalog: str
    source_id: str
    item: str

    @property
    def key(self) -> tuple[str, str]:
        return _references_to(self.catalog, self.source_id), self.item


def _references_to(catalog: str, source_id: str) -> str:
    return f"{catalog}#refs#{source_id}"


def sources_of(runtime: Runtime) -> RecordStore[Source]:
    return RecordStore(runtime.table("MEDIA"), Source)


def recheck_interval(runtime: Runtime) -> int:
    return int(float(runtime.settings["MEDIA_RECHECK_DAYS"]) * DAY)


def put_or_delete(runtime: Runtime, exists: Mapping[R, bool]) -> None:
    """For records that say all they have to say by existing, such as references."""
    runtime.table("MEDIA").write_many(
        [to_row(record) for record, wanted in exists.items() if wanted],
        [Key(*record.key) for record, wanted in exists.items() if not wanted],
    )


def page_of_references(runtime: Runtime, source: Source, query: PageQuery) -> Page[Reference]:
    references = RecordStore(runtime.table("MEDIA"), Reference)
    return read_page(references.table, [_references_to(source.catalog, source.id)], query, references.read)


def count_references(runtime: Runtime, source: Source) -> int:
    return runtime.table("MEDIA").count(_references_to(source.catalog, source.id))


def count_references_up_to(runtime: Runtime, source: Source, limit: int) -> int:
    table, partition = runtime.table("MEDIA"), _references_to(source.catalog, source.id)
    count, after = 0, None
    while count < limit:
        rows, after = table.query(partition, after=after, limit=limit - count)
        count += len(rows)
        if after is None:
            break
    return count


def is_referenced(runtime: Runtime, source: Source) -> bool:
    return count_references_up_to(runtime, source, 1) > 0
