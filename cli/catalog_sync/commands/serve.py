"""`catalog-sync serve`."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from catalog_sync import terminal
from catalog_sync.local.folder import DEFAULT_FOLDER, LocalStackError

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def serve(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="By default the folder's last port, or 4580. 0 is any free one."),
    ] = None,
    data: Annotated[Path, typer.Option(help="The folder that keeps the data.")] = DEFAULT_FOLDER,
    outbound: Annotated[
        str, typer.Option(help="What images and webhooks may reach: 'public', names and networks, with commas.")
    ] = "public",
) -> None:
    """Run the whole stack on 127.0.0.1 until Ctrl-C. It needs no Docker and no AWS account.

    Example: catalog-sync serve --outbound public,127.0.0.1
    """
    with _stop_requests() as stops:
        from catalog_core.outbound.guard import Allowed
        from catalog_sync.local.stack import local_stack

        try:
            Allowed.parse(outbound)
        except ValueError as error:
            terminal.fail(f"--outbound: {error}", terminal.Exit.WRONG_USE)
        try:
            with local_stack(data, port, {"OutboundAllow": outbound or ","}) as stack:
                terminal.note(f"Catalog Sync is at {stack.address.url}")
                terminal.note(f"Its API key is in {data / 'local.json'}. Ctrl-C saves and stops.")
                while not stops and stack.process.poll() is None:
                    time.sleep(0.1)
                # The terminal may be gone.
                with suppress(OSError):
                    terminal.note("Saving...")
        except LocalStackError as error:
            terminal.fail(error)


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    """Notes the signals instead of raising, so that none can interrupt a deployment or a save."""
    received: list[int] = []
    # Under nohup, SIGHUP is ignored on purpose.
    numbers = [n for n in STOP_SIGNALS if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN]
    before = {number: signal.signal(number, lambda number, _: received.append(number)) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
