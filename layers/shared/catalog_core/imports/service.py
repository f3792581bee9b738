"""Creates, starts, reads and cancels import jobs."""

from itertools import islice

from catalog_core.aws.bucket import LINK_SECONDS
from catalog_core.aws.clients import tries
from catalog_core.aws.dynamo import Row
from catalog_core.aws.runtime import Runtime
from catalog_core.base.errors import Conflict, InvalidInput, NotFound, Unprocessable
from catalog_core.base.ids import is_id, timed_id
from catalog_core.base.times import MINUTE
from catalog_core.imports import rules
from catalog_core.imports.job import (
    MAX_ERRORS_KEPT,
    MAX_FILE_BYTES,
    MAX_RUNNING,
    SCHEDULE,
    Job,
    LineError,
    Snapshot,
    job_key,
)
from catalog_core.imports.store import errors_of, errors_partition, jobs_of, upload_key
from catalog_core.imports.views import TOO_LARGE, ErrorQuery, ImportRequest, Upload
from catalog_core.storage.idempotency import Attempt, create_once
from catalog_core.storage.paging import Page, PageQuery, read_page
from catalog_core.storage.quota import take_slot

_CLOCK_SKEW = 5 * MINUTE
_MAX_NUDGES_A_TICK = 100


def create_import(runtime: Runtime, catalog: str, request: ImportRequest, attempt: Attempt | None) -> Upload:
    now = runtime.clock.now()
    as_of, wanted = request.get("asOf"), request.get("snapshot")
    if as_of is not None and as_of > now + _CLOCK_SKEW:
        raise InvalidInput.at("asOf", "must not be in the future: it is when the file's data was exported")
    job = Job(
        catalog=catalog,
        id=timed_id(now),
        created_at=now,
        as_of=now if as_of is None else max(0, min(as_of, now)),
        dry_run=bool(request.get("dryRun")),
        snapshot=Snapshot(
            wanted["externalSystem"], wanted.get("missing", "archive"), wanted.get("maxMissingPercent", 10)
        )
        if wanted
        else None,
        file_size=request.get("fileSizeBytes"),
    )
    job = create_once(runtime.table("IMPORTS"), catalog, attempt, job)
    return {
        "jobId": job.id,
        "uploadUrl": runtime.bucket("IMPORTS").link("put_object", upload_key(job)),
        "uploadMethod": "PUT",
        "contentType": "application/x-ndjson",
        "storagePath": upload_key(job),
        "expiresIn": LINK_SECONDS,
    }


def start_import(runtime: Runtime, catalog: str, job_id: str) -> Job:
    jobs = jobs_of(runtime)

    def running(ids: tuple[str, ...]) -> list[str]:
        return [job.id for job in jobs.get_many([job_key(catalog, id) for id in ids]) if job.is_running]

    for _ in tries(runtime.clock, 20):
        job = _not_ended(get_import(runtime, catalog, job_id))
        if job.is_running:
            break
        # The version is pinned, so that a second PUT cannot change the file under the job.
        upload = runtime.bucket("IMPORTS").latest(upload_key(job))
        if upload is None:
            raise Unprocessable("Nothing has been uploaded for this job. PUT the file to its uploadUrl first.")
        if upload.size > MAX_FILE_BYTES:
            raise InvalidInput.at("", f"the file {TOO_LARGE}, and has {upload.size:,}")
        slot = take_slot(jobs.table, catalog, job.id, MAX_RUNNING, running)
        if slot is None:
            raise Conflict(f"{MAX_RUNNING} imports are running in this catalog. Start this one when one has ended.")
        job = rules.started(job, upload.id, upload.size, runtime.clock.now())
        if jobs.table.transact([jobs.put_action(job), slot]):
            break
    return job


def cancel_import(runtime: Runtime, catalog: str, job_id: str) -> Job:
    job, now = get_import(runtime, catalog, job_id), runtime.clock.now()
    return jobs_of(runtime).change(job, lambda current: rules.ended(_not_ended(current), "cancelled", now)) or job


def get_import(runtime: Runtime, catalog: str, job_id: str) -> Job:
    if is_id(job_id) and (job := jobs_of(runtime).get(job_key(catalog, job_id))):
        return job
    raise NotFound("There is no import with that ID in this catalog.")


def list_imports(runtime: Runtime, catalog: str, query: PageQuery) -> Page[Job]:
    jobs = jobs_of(runtime)
    return read_page(jobs.table, [job_key(catalog, "")[0]], query, jobs.read, descending=True)


def list_errors(runtime: Runtime, catalog: str, job_id: str, query: ErrorQuery) -> Page[LineError]:
    job, errors = get_import(runtime, catalog, job_id), errors_of(runtime)

    def keep(row: Row) -> LineError | None:
        found = errors.read(row)
        return found.error if found and query.get("errorType", found.error.type) == found.error.type else None

    # Chunks that ran at the same time may have stored more than are promised.
    return read_page(
        errors.table,
        [errors_partition(catalog, job.id)],
        query,
        keep,
        size=lambda error: 2 * len(f"{error.raw_line}{error.message}".encode()),
        max_rows=MAX_ERRORS_KEPT,
    )


def nudge_stalled(runtime: Runtime) -> int:
    jobs, now = jobs_of(runtime), runtime.clock.now()
    stalled = list(islice(jobs.due(SCHEDULE), _MAX_NUDGES_A_TICK))
    for job in stalled:
        jobs.change(job, lambda current: rules.nudged(current, now))
    return len(stalled)


def _not_ended(job: Job) -> Job:
    if job.finished_at:
        raise Conflict(f"This import has ended: it is {job.status}.")
    return job
