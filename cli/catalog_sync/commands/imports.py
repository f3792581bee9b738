"""`catalog-sync imports`."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from catalog_sync import terminal
from catalog_sync.commands.api import AsJson, Data, connected, list_by_default, show

if TYPE_CHECKING:
    from catalog_core.imports.views import CountsView, JobView

app = typer.Typer(help="List, follow and cancel import jobs.\n\nExample: catalog-sync imports list --limit 5")
JobId = Annotated[str, typer.Argument(metavar="JOB", help="The job's ID.")]


@app.command("list")
def list_jobs(
    limit: Annotated[int | None, typer.Option(min=1, max=10**9, metavar="N", help="Only the newest N.")] = None,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """List the jobs, newest first: ID, time, status and counts.

    Example: catalog-sync imports list --limit 5
    """
    with connected(data) as client:
        show(islice(client.imports.list(), limit), as_json, _cells)


@app.command("show")
def show_job(job: JobId, data: Data = None, as_json: AsJson = False) -> None:
    """Show one job.

    Example: catalog-sync imports show JOB --json
    """
    with connected(data) as client:
        show([client.imports.get(job)], as_json, _cells)


@app.command()
def wait(job: JobId, data: Data = None, as_json: AsJson = False) -> None:
    """Wait for a job to end, and show it. The exit status is 1 unless all of it went in.

    Example: catalog-sync imports wait JOB
    """
    with connected(data) as client:
        ended = client.imports.wait(job)
    show([ended], as_json, _cells)
    if ended["status"] != "completed":
        raise SystemExit(int(terminal.Exit.FAILED))


@app.command()
def errors(
    job: JobId,
    error_type: Annotated[
        str | None,
        typer.Option("--type", metavar="NAME", help="validation, conflict, duplicate, database or snapshot."),
    ] = None,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """List a job's errors: line of the upload, externalId, type and message.

    Example: catalog-sync imports errors JOB --type conflict
    """
    with connected(data) as client:
        found = client.imports.errors(job, error_type=error_type)
        show(found, as_json, lambda e: (e["lineNumber"], e["externalId"], e["errorType"], e["errorMessage"]))


@app.command()
def cancel(job: JobId, data: Data = None, as_json: AsJson = False) -> None:
    """Cancel a job. What it has written stays.

    Example: catalog-sync imports cancel JOB
    """
    with connected(data) as client:
        show([client.imports.cancel(job)], as_json, _cells)


list_by_default(app, list_jobs)


def outcomes(counts: "CountsView") -> str:
    names = ("created", "updated", "unchanged", "stale", "failed", "removed")
    figures = {name: count for name, count in counts.items() if name in names and count}
    return ", ".join(f"{count:,} {name}" for name, count in figures.items()) or "no items"


def _cells(job: "JobView") -> Sequence[object]:
    status = f"processing {job['progress']}%" if job["status"] == "processing" else job["status"]
    counts = outcomes(job["counts"]) + (" (dry run)" if job["dryRun"] else "")
    return job["id"], job["createdAt"][:19] + "Z", status, counts, job["error"] or ""
