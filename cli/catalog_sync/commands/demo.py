"""`catalog-sync demo`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from catalog_sync import terminal
from catalog_sync.client.errors import ClientError
from catalog_sync.commands.stopping import stop_requests
from catalog_sync.local.folder import LocalStackError

if TYPE_CHECKING:
    from catalog_sync.demo.tour import Step


def demo() -> None:
    """Show the main job on a throw-away local stack. It needs no network, and leaves nothing behind.

    Example: catalog-sync demo
    """
    with stop_requests() as stops:
        from tempfile import TemporaryDirectory

        from catalog_sync.client.client import Client
        from catalog_sync.demo import shop, tour
        from catalog_sync.local.stack import local_stack

        def check_for_stop() -> None:
            if stops:
                raise SystemExit(128 + stops[0])

        terminal.note("Deploying template.yaml to a throw-away local stack...")
        try:
            with (
                TemporaryDirectory(prefix="catalog-sync-demo-") as folder,
                shop.image_host() as host,
                local_stack(Path(folder), 0, {"OutboundAllow": "127.0.0.1"}) as stack,
                Client(stack.address.url, stack.address.apiKey) as client,
            ):
                check_for_stop()
                report(tour.run(client, host, check_for_stop))
        except (LocalStackError, ClientError) as error:
            terminal.fail(error)
        check_for_stop()
    terminal.note("All as it should be. For a stack that keeps its data, run: catalog-sync serve")


def report(steps: Iterable["Step"]) -> None:
    for number, step in enumerate(steps, 1):
        terminal.result(f"{number}. {step.title}: {step.observed}")
        if step.observed != step.expected:
            terminal.fail(f"Step {number} should have given: {step.expected}")
