"""One line of progress on standard error, which is gone afterwards. Off a terminal it prints nothing."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from catalog_sync import terminal
from catalog_sync.client.errors import ClientError

if TYPE_CHECKING:
    from catalog_sync.client.client import Client
    from catalog_sync.client.models import JobView

Stage = Callable[[str], None]


@contextmanager
def progress() -> Iterator[Stage]:
    if not sys.stderr.isatty():
        yield lambda description: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as display:
        task = display.add_task("", total=None)
        yield lambda description: display.update(task, description=description)


def follow(client: "Client", job_id: str, stage: Stage, *, start: bool = False) -> "JobView":
    """The job, once it has ended."""

    def on_progress(job: "JobView") -> None:
        is_waiting = job["status"] == "pending"
        stage("Waiting for one of the running imports to end" if is_waiting else f"Importing: {job['progress']}%")

    try:
        return client.imports.wait(job_id, start=start, on_progress=on_progress)
    except (KeyboardInterrupt, ClientError):
        terminal.note(f"The import may still be running. To stop it: catalog-sync imports cancel {job_id}")
        raise
