"""Runs one task of an import, and adds its report to the job. The job's stream record queues what comes next."""

from catalog_core.aws.runtime import Runtime
from catalog_core.aws.telemetry import count
from catalog_core.content.rows import SHARDS
from catalog_core.imports import rules
from catalog_core.imports.chunks import upsert_chunk
from catalog_core.imports.job import Job, LineError, Report, Task, job_key
from catalog_core.imports.snapshot import remove, scan
from catalog_core.imports.split import split
from catalog_core.imports.store import Workspace, jobs_of
from catalog_core.items.store import ItemStore

# Below the queues' maxReceiveCount, so that the job ends before its message is a dead letter. And no lower, since a
# message that Lambda had no room for counts as received too.
MAX_RUNS = 6


def run_task(runtime: Runtime, task: Task, times_received: int) -> None:
    jobs, clock = jobs_of(runtime), runtime.clock
    job = jobs.get(job_key(task.catalog, task.job_id))
    if not (job and job.is_running and rules.awaits(job, task)):
        return
    workspace = Workspace(runtime, job)
    if times_received > MAX_RUNS:
        report = Report(
            refusal=f"A {task.phase} step failed {MAX_RUNS} times. What was written stays; import it again."
        )
    else:
        report = workspace.keep_report(task, _work(runtime, job, task, workspace))
        workspace.put_errors(report.errors)
    if job.snapshot_error and task[2:] == ("upsert", 0, 0):
        workspace.put_errors([LineError(None, None, "snapshot", job.snapshot_error, None)])
    # Read again: other tasks have reported meanwhile, and a refused write is billed.
    jobs.change(jobs.get(job.key) or job, lambda current: rules.reported(current, task, report, SHARDS, clock.now()))
    if not job.dry_run:
        count("Items", report.counts._replace(total=0)._asdict())


def _work(runtime: Runtime, job: Job, task: Task, workspace: Workspace) -> Report:
    if task.phase == "split":
        return split(job, workspace)
    if task.phase == "upsert" or job.snapshot is None:
        return upsert_chunk(runtime, job, task, workspace)
    step = scan if task.phase == "scan" else remove
    return step(job, job.snapshot, task, ItemStore(runtime, job.catalog), workspace)
