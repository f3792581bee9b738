"""`catalog-sync repair`."""

import json
from typing import Annotated

import typer

from catalog_sync import terminal
from catalog_sync.commands.target import Data, Stack, deployment


def repair(
    data: Data = None,
    stack: Stack = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts as one JSON object.")] = False,
) -> None:
    """Replay dead letters and set-aside changes, and add what the change log or the images of items lack.

    It reads every item, and is safe at any time. Example: catalog-sync repair --stack catalog-sync
    """
    from catalog_core.background import repair as service

    with deployment(data, stack) as runtime:
        counts = service.repair(runtime)._asdict()
    if as_json:
        terminal.result(json.dumps(counts))
    else:
        for name, count in counts.items():
            terminal.result(f"{name.replace('_', ' ')}: {count:,}")
