"""`catalog-sync push`."""

from collections.abc import Iterator
from datetime import UTC, datetime
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from catalog_sync import terminal
from catalog_sync.client.errors import ClientError
from catalog_sync.commands import file_options
from catalog_sync.commands.api import Data, connected, print_json
from catalog_sync.commands.imports import outcomes
from catalog_sync.commands.progress import Stage, progress

if TYPE_CHECKING:
    from catalog_core.files.reader import CatalogFile
    from catalog_core.imports.views import ErrorView, JobView, SnapshotRequest
    from catalog_sync.client.client import Client
    from catalog_sync.commands.pushed_rows import PushedRows


class Missing(StrEnum):
    ARCHIVE = "archive"
    DELETE = "delete"


def push(
    file: file_options.File,
    system: file_options.System = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")] = False,
    snapshot: Annotated[
        Missing | None, typer.Option(help="The file is all of --system: archive or delete the items that it lacks.")
    ] = None,
    max_missing_percent: Annotated[
        float | None, typer.Option(metavar="N", help="A snapshot removes nothing if more would go. Default: 10.")
    ] = None,
    as_of: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="When the file was exported. Items changed since stay. Default: now."),
    ] = None,
    file_format: file_options.Format = None,
    currency: file_options.Currency = None,
    decimal: file_options.DecimalMark = None,
    maps: file_options.Maps = None,
    sheet: file_options.Sheet = None,
    encoding: file_options.Encoding = None,
    data: Data = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the job's counts as one JSON object.")] = False,
) -> None:
    """Sync a file of products. Only what differs is written, so it is safe to run again.

    Example: catalog-sync push products_export.csv --system shopify --currency USD
    """
    # Before the file is read, so that it cannot undo a write that comes meanwhile.
    data_time = datetime.now(UTC) if as_of is None else _checked_time(as_of)
    snapshot_request = _snapshot_request(snapshot, system, max_missing_percent)

    from tempfile import TemporaryFile

    from catalog_core.files.options import FileError, ReadOptions
    from catalog_core.files.reader import read_file
    from catalog_sync.commands.pushed_rows import PushedRows

    options = ReadOptions(system, file_format, currency, decimal, maps or (), sheet, encoding)
    with connected(data) as client, TemporaryFile(buffering=1024 * 1024) as spool:
        rows = PushedRows(spool)
        try:
            with progress() as stage:
                stage("Reading")
                catalog = read_file(file, options)
                lines = _lines(catalog, rows, stage)
                job_id = client.imports.submit(lines, as_of=data_time, dry_run=dry_run, snapshot=snapshot_request)
                job = _follow(client, job_id, stage)
        except FileError as error:
            file_options.refuse_file(file, error)
        errors = list(client.imports.errors(job_id)) if job["errorCount"] else []
        failures = rows.failures(errors)
    for warning in catalog.warnings.messages():
        terminal.warn(warning)
    _report_problems(job, failures, errors)
    if as_json:
        print_json(job["counts"])
    else:
        terminal.result(_summary(job, catalog.format, snapshot))
    if job["status"] != "completed":
        raise SystemExit(int(terminal.Exit.FAILED))


def _checked_time(text: str) -> str:
    from catalog_core.base.times import parse_time

    try:
        parse_time(text)
    except ValueError:
        terminal.fail("--as-of must be a time with a UTC offset, such as 2027-01-31T09:30:00Z", terminal.Exit.WRONG_USE)
    return text


def _snapshot_request(missing: Missing | None, system: str | None, percent: float | None) -> "SnapshotRequest | None":
    if missing is None:
        if percent is not None:
            terminal.fail("--max-missing-percent goes with --snapshot", terminal.Exit.WRONG_USE)
        return None
    if system is None:
        terminal.fail("--snapshot needs --system NAME: the system that this file is all of", terminal.Exit.WRONG_USE)
    request: SnapshotRequest = {"externalSystem": system, "missing": missing.value}
    if percent is not None:
        if not 0 <= percent <= 100:
            terminal.fail("--max-missing-percent must be from 0 to 100", terminal.Exit.WRONG_USE)
        request["maxMissingPercent"] = percent
    return request


def _lines(catalog: "CatalogFile", rows: "PushedRows", stage: Stage) -> Iterator[bytes]:
    for entry in catalog.entries:
        if (count := rows.add(entry)) % 1000 == 0:
            stage(f"Reading: {count:,} items")
        # A failed row is sent too: its key keeps a snapshot from removing the item.
        yield entry.line
    stage("Uploading")


def _follow(client: "Client", job_id: str, stage: Stage) -> "JobView":
    def on_progress(job: "JobView") -> None:
        is_waiting = job["status"] == "pending"
        stage("Waiting for one of the running imports to end" if is_waiting else f"Importing: {job['progress']}%")

    try:
        return client.imports.wait(job_id, start=True, on_progress=on_progress)
    except (KeyboardInterrupt, ClientError):
        terminal.note(f"The import may still be running. Push again, or stop it: catalog-sync imports cancel {job_id}")
        raise


def _report_problems(job: "JobView", failures: list[str], errors: list["ErrorView"]) -> None:
    for failure in failures:
        terminal.error(failure)
    if (unlisted := job["counts"]["failed"] - len(failures)) > 0:
        terminal.error(f"{unlisted:,} more failed. The server lists only the first {len(errors):,} errors of a job.")
    for error in errors:
        if error["errorType"] == "snapshot":
            terminal.error("snapshot: " + error["errorMessage"].replace("maxMissingPercent", "--max-missing-percent"))
    if stale := job["counts"]["stale"]:
        terminal.warn(f"left alone, as the catalog has newer data than this file: {terminal.counted(stale, 'item')}")
    if job["status"] == "failed":
        terminal.error(f"The import {job['id']} failed: {job['error']}")
    elif job["status"] == "cancelled":
        terminal.error(f"The import {job['id']} was cancelled. What it had written stays.")


def _summary(job: "JobView", file_format: str, snapshot: Missing | None) -> str:
    read = f"{terminal.counted(job['counts']['total'], 'item')}, read as {file_format}"
    figures = outcomes(job["counts"]).replace("removed", f"{snapshot}d")
    return f"Dry run of {read}. It would give: {figures}." if job["dryRun"] else f"Pushed {read}: {figures}."
