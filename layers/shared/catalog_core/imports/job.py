"""An import job, and the reports of its tasks."""

from typing import Literal, NamedTuple

from catalog_core.base.records import Due, Record
from catalog_core.base.times import DAY, MINUTE

JobStatus = Literal["pending", "queued", "processing", "completed", "completed_with_errors", "failed", "cancelled"]
Phase = Literal["split", "scan", "upsert", "remove"]
ErrorType = Literal["validation", "conflict", "duplicate", "database", "snapshot"]

MAX_FILE_BYTES = 2 * 1024**3
MAX_LINES = 2_000_000
MAX_RUNNING = 5
MAX_ERRORS_KEPT = 10_000
JOB_LIFE = 30 * DAY
SCHEDULE = "jobs"
# Longer than any one task may run.
STALLED_AFTER = 20 * MINUTE


class Counts(NamedTuple):
    total: int = 0
    created: int = 0
    updated: int = 0
    unchanged: int = 0
    stale: int = 0
    failed: int = 0
    removed: int = 0

    @property
    def processed(self) -> int:
        return self.created + self.updated + self.unchanged + self.stale + self.failed


class Census(NamedTuple):
    """What a snapshot's guards decide on."""

    lines_of_system: int = 0
    lines_without_key: int = 0
    items: int = 0
    missing: int = 0


class Snapshot(NamedTuple):
    system: str
    missing: Literal["archive", "delete"]
    max_missing_percent: float


class Task(NamedTuple):
    """A queue message. `part` is a chunk of the file or, for a scan or a removal, a shard of the catalog."""

    catalog: str
    job_id: str
    phase: Phase
    round: int
    part: int


class LineError(NamedTuple):
    line_number: int | None
    external_id: str | None
    type: ErrorType
    message: str
    raw_line: str | None


class Report(NamedTuple):
    """What a task did. Of a task that ran twice, the report that was stored first counts."""

    counts: Counts = Counts()
    census: Census = Census()
    # This part needs another round.
    more: bool = False
    refusal: str | None = None
    chunks: int = 0
    errors: tuple[LineError, ...] = ()
    deferred_lines: tuple[int, ...] = ()
    missing_ids: tuple[str, ...] = ()
    scanned_to: str | None = None


class Job(Record, frozen=True, kw_only=True):
    kind = "job"
    catalog: str
    id: str
    created_at: int
    as_of: int
    dry_run: bool = False
    snapshot: Snapshot | None = None
    file_size: int | None = None
    file_version: str = ""
    status: JobStatus = "pending"
    error: str | None = None
    started_at: int | None = None
    finished_at: int | None = None
    counts: Counts = Counts()
    census: Census = Census()
    snapshot_error: str | None = None
    chunks: int = 0
    phase: Phase = "split"
    round: int = 0
    # Sets of parts, as bits: those that this round waits for, those that need another, and chunks with lines put off.
    pending: int = 0
    again: int = 0
    deferred: int = 0
    # Whether this round has settled a line, and whether it is the last in which lines are put off.
    moved: bool = False
    last_try: bool = False
    heard_at: int = 0
    nudges: int = 0

    @property
    def key(self) -> tuple[str, str]:
        return job_key(self.catalog, self.id)

    @property
    def due(self) -> Due | None:
        return Due(SCHEDULE, self.heard_at + STALLED_AFTER) if self.is_running else None

    @property
    def expires_at(self) -> int:
        return (self.started_at or self.created_at) + JOB_LIFE

    @property
    def is_running(self) -> bool:
        return self.status in ("queued", "processing")

    @property
    def may_remove(self) -> bool:
        return self.snapshot is not None and self.snapshot_error is None


def job_key(catalog: str, job_id: str) -> tuple[str, str]:
    return f"{catalog}#jobs", job_id
