"""`catalog-sync demo`."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from catalog_sync import terminal
from catalog_sync.client.errors import ClientError
from catalog_sync.commands.stopping import stop_requests
from catalog_sync.local.folder import LocalStackError

if TYPE_CHECKING:
    from catalog_sync.demo.tour import Step
    from catalog_sync.local.stack import LocalStack

Keep = Annotated[bool, typer.Option("--keep", help="Fill it with a sample shop, and serve its console until Ctrl-C.")]


def demo(keep: Keep = False) -> None:
    """Show the main job on a throw-away local stack. It needs no network, and leaves nothing behind.

    Example: catalog-sync demo --keep
    """
    with stop_requests() as stops:
        from tempfile import TemporaryDirectory

        from catalog_sync.local.stack import local_stack

        def check_for_stop() -> None:
            if stops:
                raise SystemExit(128 + stops[0])

        terminal.note("Deploying template.yaml to a throw-away local stack...")
        try:
            with (
                TemporaryDirectory(prefix="catalog-sync-demo-") as folder,
                local_stack(Path(folder), 0, {"OutboundAllow": "127.0.0.1"}) as stack,
            ):
                check_for_stop()
                if keep:
                    return _serve_sample_shop(stack, folder, check_for_stop, stops)
                _take_tour(stack, check_for_stop)
        except (LocalStackError, ClientError, TimeoutError) as error:
            terminal.fail(error)
        check_for_stop()
    terminal.note("All as it should be. For a stack that keeps its data, run: catalog-sync serve")
    return None


def report(steps: Iterable["Step"]) -> None:
    for number, step in enumerate(steps, 1):
        terminal.result(f"{number}. {step.title}: {step.observed}")
        if step.observed != step.expected:
            terminal.fail(f"Step {number} should have given: {step.expected}")


def _take_tour(stack: "LocalStack", check_for_stop: Callable[[], None]) -> None:
    from catalog_sync.client.client import Client
    from catalog_sync.demo import shop, tour

    with shop.image_host() as host, Client(stack.address.url, stack.address.apiKey) as client:
        report(tour.run(client, host, check_for_stop))


def _serve_sample_shop(stack: "LocalStack", folder: str, check_for_stop: Callable[[], None], stops: list[int]) -> None:
    from catalog_sync.demo.sample import host, story
    from catalog_sync.local.stack import CATALOG

    terminal.note("Filling it with a sample shop...")
    with host.shop_host() as site:
        link = story.fill(stack, CATALOG, site, check_for_stop)
        terminal.note("Open the console with this link:")
        terminal.result(link)
        terminal.note(f"It works once. For another, run: catalog-sync console --data {folder}")
        terminal.note("Ctrl-C stops the stack, and removes its data.")
        while not stops and stack.process.poll() is None:
            time.sleep(0.1)
