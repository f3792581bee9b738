"""When a feed is fetched, when a file needs a job, and what a fetch or a job makes of the feed."""

from typing import NamedTuple

from msgspec.structs import replace

from catalog_core.base.times import HOUR, MINUTE
from catalog_core.feeds.feed import Feed, FeedJob, FeedStatus, Outcome, Run, Validators
from catalog_core.imports.job import Job

RETRIES = (MINUTE, 2 * MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR)
MAX_UNFINISHED_RUNS = 3
_CHECK_JOB_EVERY = 2 * MINUTE


class Failure(NamedTuple):
    message: str
    passing: bool = False
    retry_after: int = 0


def with_status(feed: Feed, status: FeedStatus) -> Feed:
    if status == "paused" and feed.status == "active":
        return replace(feed, status=status, requested_at=None, retry_at=None)
    return replace(feed, status=status)


def with_interval(feed: Feed, every_minutes: int) -> Feed:
    """The next run follows the last by the new interval. A first run stays where it is."""
    has_run = feed.last_run is not None or feed.last_job is not None
    shift = (every_minutes - feed.every_minutes) * MINUTE if has_run else 0
    return replace(feed, every_minutes=every_minutes, scheduled_at=feed.scheduled_at + shift)


def with_source(feed: Feed, url: str, headers: dict[str, str]) -> Feed:
    """Validators mean nothing to another URL, or to another account at the same one."""
    if (url, headers) == (feed.url, feed.headers):
        return feed
    last_job = replace(feed.last_job, validators=Validators()) if feed.last_job else None
    return replace(feed, url=url, headers=headers, last_job=last_job)


def is_to_be_fetched(feed: Feed, now: int) -> bool:
    return not feed.is_importing and feed.next_run_at is not None and feed.next_run_at <= now


def wants_same_fetch(feed: Feed, before: Feed, now: int) -> bool:
    """Whether a fetch that began when the feed was as `before` is still wanted."""
    same_request = (feed.url, feed.headers, feed.import_options) == (before.url, before.headers, before.import_options)
    return same_request and feed.last_job == before.last_job and is_to_be_fetched(feed, now)


def settled_job(feed: Feed, options_digest: str, now: int) -> FeedJob | None:
    """The last job, unless its file would have to be imported again even if it has not changed."""
    job = feed.last_job
    if job is None or job.options_digest != options_digest:
        return None
    has_failed = job.failure is not None and not job.held
    # The items that its rows did not find may have come since.
    may_match_now = job.has_unmatched_rows and now - job.fetched_at >= HOUR
    return None if has_failed or may_match_now else job


def run_begun(feed: Feed) -> Feed:
    return replace(feed, unfinished_runs=feed.unfinished_runs + 1)


def fetch_ended(feed: Feed, before: Feed, now: int) -> Feed:
    """Moves the schedule on. A run that was requested during the fetch is still to come."""
    if feed.requested_at == before.requested_at:
        feed = replace(feed, requested_at=None)
    if feed.scheduled_at <= now:
        interval = feed.every_minutes * MINUTE
        slots_passed = (now - feed.scheduled_at) // interval + 1
        feed = replace(feed, scheduled_at=feed.scheduled_at + slots_passed * interval, retries=0)
    return replace(feed, retry_at=None)


def failed(feed: Feed, failure: Failure, at: int, now: int) -> Feed:
    feed = _with_run(feed, Run(at=at, outcome="failed", error=failure.message))
    if not failure.passing or feed.retries >= len(RETRIES):
        return feed
    return replace(feed, retry_at=now + max(RETRIES[feed.retries], failure.retry_after), retries=feed.retries + 1)


def unchanged(feed: Feed, job: FeedJob, at: int) -> Feed:
    """The file is still that of `job`. If that was held, the feed is still failing."""
    if job.failure:
        run = Run(at=at, outcome="failed", job_id=job.id, error=job.failure)
    else:
        run = Run(at=at, outcome="unchanged")
    return _with_run(replace(feed, last_job=job, retries=0), run)


def job_begun(feed: Feed, job: FeedJob, now: int) -> Feed:
    return replace(feed, last_job=replace(job, check_at=now + _CHECK_JOB_EVERY), retries=0)


def job_not_made(feed: Feed, fetch_again_at: int) -> Feed:
    return replace(feed, last_job=None, requested_at=fetch_again_at)


def waiting_for_slot(feed: Feed, now: int) -> Feed:
    """The catalog runs as many imports as it may, which is no failure of this feed."""
    return replace(job_not_made(feed, now + MINUTE), unfinished_runs=0)


def followed(feed: Feed, job: Job, now: int) -> Feed:
    """The feed once it knows how `job` stands. News that is old, or of a replaced file, changes nothing."""
    ours = feed.last_job
    if ours is None:
        return feed
    applies_ours = job.apply_of == ours.id
    if not applies_ours and not (job.id == ours.id and feed.is_importing):
        return feed
    ours = replace(ours, id=job.id)
    if job.finished_at is None:
        return job_begun(feed, ours, now)
    failure = _failure_of(job)
    is_held = job.held and job.status == "failed"
    ours = replace(ours, check_at=None, failure=failure, held=is_held, has_unmatched_rows=job.not_found > 0)
    outcome: Outcome = "failed" if failure else "imported"
    run = Run(at=ours.fetched_at, outcome=outcome, job_id=job.id, error=failure or job.snapshot_error)
    return _with_run(replace(feed, last_job=ours), run)


def _failure_of(job: Job) -> str | None:
    if not job.is_completed:
        return job.error or f"the import was {job.status}"
    # An error page that reads as JSON, or as a table, gives a job that completes with nothing but errors.
    usable_rows = job.counts.processed - job.counts.failed + job.not_found
    if usable_rows:
        return None
    return "no row of the file could be imported: see the job's errors" if job.counts.failed else job.snapshot_error


def _with_run(feed: Feed, run: Run) -> Feed:
    return replace(feed, last_run=run, unfinished_runs=0)
