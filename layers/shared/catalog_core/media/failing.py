"""The sources whose last check failed. Each has a row, so that they are found without reading all the others."""

from collections.abc import Iterable
from typing import NamedTuple

from catalog_core.aws.runtime import Runtime
from catalog_core.aws.threads import side_by_side
from catalog_core.base.records import Record
from catalog_core.media.rules import Source, source_key
from catalog_core.media.store import count_references_up_to, put_or_delete, sources_of
from catalog_core.storage.paging import Page, PageQuery, read_page
from catalog_core.storage.record_store import RecordStore
from catalog_core.stream.batch import RecordChange


class FailingMark(Record, frozen=True, kw_only=True):
    kind = "failing_source"
    catalog: str
    source_id: str

    @property
    def key(self) -> tuple[str, str]:
        return _partition(self.catalog), self.source_id


class Failing(NamedTuple):
    source: Source
    # How many use it, as far as they were counted.
    items: int


def mark_failing(runtime: Runtime, changes: Iterable[RecordChange[Source]]) -> None:
    """Every failed check writes its mark, so a source that failed before there were marks gets one at its next."""
    exists = {
        FailingMark(catalog=new.catalog, source_id=new.id): _is_failing(new)
        for old, new in changes
        if _is_failing(new) or (old and _is_failing(old))
    }
    put_or_delete(runtime, exists)


def list_failing(runtime: Runtime, catalog: str, query: PageQuery, most_counted: int = 1) -> Page[Failing]:
    """Without those that no item uses any more, so a page may be short."""
    marks = RecordStore(runtime.table("MEDIA"), FailingMark)
    page = read_page(marks.table, [_partition(catalog)], query, marks.read)
    sources = sources_of(runtime).get_many([source_key(catalog, mark.source_id) for mark in page.entries])
    failing = sorted(filter(_is_failing, sources), key=lambda source: source.url)
    counts = side_by_side(lambda source: count_references_up_to(runtime, source, most_counted), failing)
    return Page([Failing(source, count) for source, count in zip(failing, counts, strict=True) if count], page.cursor)


def _is_failing(source: Source) -> bool:
    # One that no item uses is taken off the schedule.
    return source.error is not None and source.due_at is not None


def _partition(catalog: str) -> str:
    return f"{catalog}#failing"
