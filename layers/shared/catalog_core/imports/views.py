"""What the import endpoints take and answer."""

from typing import Annotated, Literal, NotRequired

from pydantic import AfterValidator, Field, StrictBool, with_config
from typing_extensions import TypedDict

from catalog_core.base.times import format_optional, format_time
from catalog_core.base.validation import CLOSED, Time
from catalog_core.content.payload import ExternalSystem
from catalog_core.imports.job import MAX_FILE_BYTES, Counts, ErrorType, Job, JobStatus, LineError
from catalog_core.storage.paging import PageQuery

TOO_LARGE = f"must be at most 2 GiB ({MAX_FILE_BYTES:,} bytes)"


def _file_size(size: int) -> int:
    if size > MAX_FILE_BYTES:
        raise ValueError(TOO_LARGE)
    return size


@with_config(CLOSED)
class SnapshotRequest(TypedDict):
    externalSystem: ExternalSystem
    missing: NotRequired[Literal["archive", "delete"]]
    maxMissingPercent: NotRequired[Annotated[float, Field(ge=0, le=100, strict=True, description="10 by default.")]]


@with_config(CLOSED)
class ImportRequest(TypedDict, total=False):
    fileSizeBytes: Annotated[int, Field(ge=0, strict=True), AfterValidator(_file_size)] | None
    asOf: Annotated[Time, Field(description="How old the file's data is. By default, now.")]
    dryRun: StrictBool | None
    snapshot: SnapshotRequest | None


@with_config(CLOSED)
class ErrorQuery(PageQuery, total=False):
    errorType: ErrorType


class Upload(TypedDict):
    jobId: str
    uploadUrl: str
    uploadMethod: Literal["PUT"]
    contentType: Literal["application/x-ndjson"]
    storagePath: str
    expiresIn: int


class CountsView(TypedDict):
    total: int
    processed: int
    succeeded: int
    created: int
    updated: int
    unchanged: int
    stale: int
    failed: int
    removed: int


class JobView(TypedDict):
    id: str
    status: JobStatus
    progress: int
    counts: CountsView
    errorCount: int
    error: str | None
    fileSizeBytes: int | None
    dryRun: bool
    asOf: str
    createdAt: str
    startedAt: str | None
    finishedAt: str | None


class JobList(TypedDict):
    imports: list[JobView]
    nextCursor: str | None


class ErrorView(TypedDict):
    lineNumber: int | None
    externalId: str | None
    errorType: ErrorType
    errorMessage: str
    rawLine: str | None


class ErrorList(TypedDict):
    errors: list[ErrorView]
    nextCursor: str | None


def counts_view(counts: Counts) -> CountsView:
    return {
        "total": counts.total,
        "processed": counts.processed,
        "succeeded": counts.created + counts.updated,
        "created": counts.created,
        "updated": counts.updated,
        "unchanged": counts.unchanged,
        "stale": counts.stale,
        "failed": counts.failed,
        "removed": counts.removed,
    }


def job_view(job: Job) -> JobView:
    completed = job.status in ("completed", "completed_with_errors")
    return {
        "id": job.id,
        "status": job.status,
        "progress": 100 if completed else 99 * job.counts.processed // (job.counts.total or 1),
        "counts": counts_view(job.counts),
        "errorCount": job.counts.failed + bool(job.snapshot_error),
        "error": job.error,
        "fileSizeBytes": job.file_size,
        "dryRun": job.dry_run,
        "asOf": format_time(job.as_of),
        "createdAt": format_time(job.created_at),
        "startedAt": format_optional(job.started_at),
        "finishedAt": format_optional(job.finished_at),
    }


def error_view(error: LineError) -> ErrorView:
    return {
        "lineNumber": error.line_number,
        "externalId": error.external_id,
        "errorType": error.type,
        "errorMessage": error.message,
        "rawLine": error.raw_line,
    }
