"""How a job moves on: split, scan for what a snapshot lacks, upsert, remove, then the lines that waited for a SKU.

The scan comes first so that the guards measure the file against the catalog as it was.
"""

from fractions import Fraction
from itertools import islice
from operator import add

from msgspec.structs import replace

from catalog_core.content.canonical import ItemKey
from catalog_core.content.stored import Stored
from catalog_core.imports.job import Census, Counts, Job, JobStatus, Phase, Report, Snapshot, Task
from catalog_core.items.rules import Decision, Moment, delete, patched, upsert

# At most this many of a job's tasks are queued, so that a large job never stands in front of a small one.
WINDOW = 16
SKU_ROUNDS = 10
MAX_NUDGES = 5


def started(job: Job, version: str, size: int, now: int) -> Job:
    return replace(job, status="queued", file_version=version, file_size=size, started_at=now, heard_at=now, pending=1)


def ended(job: Job, status: JobStatus, now: int, error: str | None = None) -> Job:
    return job if job.finished_at else replace(job, status=status, error=error, finished_at=now)


def nudged(job: Job, now: int) -> Job:
    """Nothing has been heard of the job for too long, so its tasks are queued again."""
    if not job.due or job.due.at > now:
        return job
    if job.nudges >= MAX_NUDGES:
        return ended(job, "failed", now, "The job stopped making progress. What was written stays; import it again.")
    return replace(job, nudges=job.nudges + 1, heard_at=now)


def tasks_to_queue(old: Job | None, new: Job) -> list[Task]:
    queued = _window(old) if old and new.nudges <= old.nudges else []
    return [task for task in _window(new) if task not in queued]


def _window(job: Job) -> list[Task]:
    parts = (part for part in range(job.pending.bit_length()) if job.is_running and job.pending >> part & 1)
    return [Task(job.catalog, job.id, job.phase, job.round, part) for part in islice(parts, WINDOW)]


def awaits(job: Job, task: Task) -> bool:
    return (job.phase, job.round) == (task.phase, task.round) and bool(job.pending >> task.part & 1)


def reported(job: Job, task: Task, report: Report, shards: int, now: int) -> Job:
    """Counts a task once. One that was under way when its job ended still counts, since what it wrote stays."""
    if not awaits(job, task):
        return job
    if report.refusal:
        return ended(job, "failed", now, report.refusal)
    job = replace(
        job,
        status="processing" if job.is_running else job.status,
        counts=Counts(*map(add, job.counts, report.counts)),
        census=Census(*map(add, job.census, report.census)),
        chunks=job.chunks + report.chunks,
        pending=job.pending & ~(1 << task.part),
        again=job.again | report.more << task.part,
        moved=job.moved or report.counts.processed > 0,
        heard_at=now,
        nudges=0,
    )
    return job if job.pending or not job.is_running else _next_round(job, (1 << shards) - 1, now)


def _next_round(job: Job, all_shards: int, now: int) -> Job:
    if job.phase == "upsert" and job.round == 0:
        job = replace(job, deferred=job.again)
        if job.may_remove and job.census.missing:
            return _enter(job, "remove", 0, all_shards)
    if job.again:
        last_try = job.phase == "upsert" and job.round > 0 and (not job.moved or job.round + 1 >= SKU_ROUNDS)
        return _enter(replace(job, last_try=last_try), job.phase, job.round + 1, job.again)
    if job.phase == "split" and job.snapshot:
        return _enter(job, "scan", 0, all_shards)
    if job.phase in ("split", "scan"):
        refusal = job.snapshot and snapshot_refusal(job.snapshot, job.census)
        return _enter(replace(job, snapshot_error=refusal), "upsert", 0, (1 << job.chunks) - 1)
    if job.phase == "remove" and job.deferred:
        return _enter(job, "upsert", 1, job.deferred)
    return ended(job, "completed_with_errors" if job.counts.failed or job.snapshot_error else "completed", now)


def _enter(job: Job, phase: Phase, round: int, parts: int) -> Job:
    return replace(job, phase=phase, round=round, pending=parts, again=0, moved=False)


def snapshot_refusal(snapshot: Snapshot, census: Census) -> str | None:
    percent = Fraction(100 * census.missing, census.items or 1)
    if census.lines_without_key:
        cause = f"the key of {census.lines_without_key:,} of its lines cannot be read, so any item could be meant"
    elif not census.lines_of_system:
        cause = "it has no item of that system"
    elif percent > Fraction(str(snapshot.max_missing_percent)):
        cause = f"that is over maxMissingPercent ({snapshot.max_missing_percent:g}). If they are really gone, raise it"
    else:
        return None
    return (
        f"Nothing was removed. The file lacks {census.missing:,} of the {census.items:,} items of "
        f"'{snapshot.system}' ({float(percent):.4g}%), and {cause}."
    )


def is_removed(stored: Stored, snapshot: Snapshot) -> bool:
    return stored.hash is None or (snapshot.missing == "archive" and stored.status == "archived")


def removal(key: ItemKey, snapshot: Snapshot, moment: Moment, stored: Stored | None) -> Decision:
    """For an item that the scan found missing from the file."""
    if stored is None or moment.is_before(stored):
        return Decision("stale", stored)
    if is_removed(stored, snapshot):
        # With this job's asOf, it was removed by an earlier run of this very task.
        return Decision("deleted" if stored.as_of == moment.as_of else "stale", stored)
    if snapshot.missing == "delete":
        return delete(key, moment, stored)
    return upsert(patched(key, {"status": "archived"}, moment.now, stored), moment, stored)


def without_sku(key: ItemKey, moment: Moment, stored: Stored | None) -> Decision:
    """For an item that is missing from the file, while a line asks for its SKU."""
    if stored is None or moment.is_before(stored) or stored.status != "archived":
        return Decision("stale", stored)
    return upsert(patched(key, {"sku": None}, moment.now, stored), moment, stored)
