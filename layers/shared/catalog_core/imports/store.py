"""The rows that jobs keep in the imports table."""

from collections.abc import Iterable
from typing import Any

from catalog_core.aws.runtime import Runtime
from catalog_core.base.records import Record
from catalog_core.content.stamps import Stamp
from catalog_core.imports import format_1
from catalog_core.imports.job import Job, LineError
from catalog_core.storage.record_store import RecordStore


class ErrorRow(Record, frozen=True, kw_only=True):
    kind = "line_error"

    catalog: str
    job_id: str
    error: LineError
    until: int
    # Tells it from other errors of the same line, or of none.
    suffix: str = ""

    @classmethod
    def from_format_1(cls, data: dict[str, Any]) -> dict[str, Any]:
        return format_1.error_row(data)

    @property
    def key(self) -> tuple[str, str]:
        return errors_partition(self.catalog, self.job_id), f"{self.error.line_number or 0:08}{self.suffix}"

    @property
    def expires_at(self) -> int:
        return self.until


class SnapshotTimes(Record, frozen=True, kw_only=True):
    """For the fields of one system, the asOf of the latest snapshot that covered them."""

    kind = "snapshot_times"

    catalog: str
    system: str
    stamps: tuple[Stamp, ...] = ()

    @property
    def key(self) -> tuple[str, str]:
        return _snapshots_partition(self.catalog), self.system


def jobs_of(runtime: Runtime) -> RecordStore[Job]:
    return RecordStore(runtime.table("IMPORTS"), Job)


def errors_of(runtime: Runtime) -> RecordStore[ErrorRow]:
    return RecordStore(runtime.table("IMPORTS"), ErrorRow)


def errors_partition(catalog: str, job_id: str) -> str:
    return f"{catalog}#errors#{job_id}"


def put_errors(runtime: Runtime, job: Job, errors: Iterable[LineError]) -> None:
    rows = {}
    for error in errors:
        # The variants of a product share its number, and what is removed or undone has none.
        shares_its_number = error.line_number is None or job.reading.unit == "product"
        suffix = f"#{error.external_system}#{error.external_id}" if shares_its_number and error.external_id else ""
        row = ErrorRow(catalog=job.catalog, job_id=job.id, error=error, until=job.expires_at, suffix=suffix)
        rows[row.key] = row
    errors_of(runtime).put_many(list(rows.values()))


def snapshot_times(runtime: Runtime, catalog: str) -> dict[str, tuple[Stamp, ...]]:
    found = RecordStore(runtime.table("IMPORTS"), SnapshotTimes).partition(_snapshots_partition(catalog))
    return {times.system: times.stamps for times in found}


def note_snapshot(runtime: Runtime, catalog: str, system: str, spoken: Stamp) -> None:
    """`spoken` has the fields that the snapshot covers, and its asOf."""

    def with_snapshot(known: SnapshotTimes | None) -> SnapshotTimes:
        newest_first = sorted([*(known.stamps if known else ()), spoken], key=lambda stamp: -stamp.as_of)
        labels_by_time: dict[int, set[str]] = {}
        seen: set[str] = set()
        for stamp in newest_first:
            # The newest stays even without a field, since it also speaks for which items exist.
            if not labels_by_time or stamp.labels - seen:
                labels_by_time.setdefault(stamp.as_of, set()).update(stamp.labels - seen)
            seen |= stamp.labels
        stamps = tuple(Stamp(as_of=as_of).over(labels) for as_of, labels in labels_by_time.items())
        return SnapshotTimes(catalog=catalog, system=system, stamps=stamps, rev=known.rev if known else "")

    times = RecordStore(runtime.table("IMPORTS"), SnapshotTimes)
    key = _snapshots_partition(catalog), system
    times.settle(key, times.get(key), with_snapshot)


def _snapshots_partition(catalog: str) -> str:
    return f"{catalog}#snapshots"
