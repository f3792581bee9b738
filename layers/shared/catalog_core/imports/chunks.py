"""Upserts the lines of one chunk. A line whose SKU is taken is put off, since another chunk may free it."""

from typing import cast

from catalog_core.aws.runtime import Runtime
from catalog_core.base.errors import CatalogError, Conflict, Unavailable
from catalog_core.content.canonical import Item
from catalog_core.imports.job import MAX_ERRORS_KEPT, Counts, ErrorType, Job, LineError, Report, Task
from catalog_core.imports.lines import RAW_LINE_BYTES, Line, entry_of, key_of, unpack
from catalog_core.imports.snapshot import yield_skus
from catalog_core.imports.store import Workspace
from catalog_core.items.service import Duplicate, error_type, summarise, upsert_entries
from catalog_core.items.store import ItemStore
from catalog_core.items.writer import DryRun


def upsert_chunk(runtime: Runtime, job: Job, task: Task, workspace: Workspace) -> Report:
    lines = unpack(workspace.chunk(task.part))
    if task.round:
        waiting = set(workspace.report(task._replace(round=task.round - 1)).deferred_lines)
        lines = [line for line in lines if line.number in waiting]
    now = runtime.clock.now()
    entries = [entry_of(line, now) for line in lines]
    free: set[str] = set()
    if task.round:
        skus = {entry.sku for entry in entries if isinstance(entry, Item) and entry.sku}
        if job.snapshot and job.may_remove:
            free |= yield_skus(job, job.snapshot, skus, ItemStore(runtime, job.catalog), workspace)
        if job.dry_run:
            free |= workspace.released(skus)
    dry_run = DryRun(free) if job.dry_run else None
    results = upsert_entries(runtime, job.catalog, entries, job.as_of, dry_run, expect_conflicts=task.round > 0)
    if dry_run:
        workspace.put_released(dry_run.released)

    failed = [(line, result) for line, result in zip(lines, results, strict=True) if isinstance(result, CatalogError)]
    deferred = {line.number for line, error in failed if isinstance(error, Conflict | Unavailable) and not job.last_try}
    final = [(line, error) for line, error in failed if line.number not in deferred]
    room = max(0, MAX_ERRORS_KEPT - job.counts.failed)
    return Report(
        Counts(**summarise(results) | {"failed": len(final)}),
        more=bool(deferred),
        errors=tuple(_line_error(line, error, lines) for line, error in final[:room]),
        deferred_lines=tuple(deferred),
    )


def _line_error(line: Line, error: CatalogError, lines: list[Line]) -> LineError:
    key = key_of(line)
    message = error.describe(f"line {lines[error.winner].number}") if isinstance(error, Duplicate) else str(error)
    raw_line = line.text[:RAW_LINE_BYTES].decode(errors="replace").encode()[:RAW_LINE_BYTES].decode(errors="ignore")
    return LineError(line.number, key.id if key else None, cast(ErrorType, error_type(error)), message, raw_line)
