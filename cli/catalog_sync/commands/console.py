"""`catalog-sync console`."""

from typing import Annotated

import typer

from catalog_sync import terminal
from catalog_sync.commands.api import Data, connected


def console(
    open_browser: Annotated[bool, typer.Option("--open/--no-open", help="Whether to start a browser.")] = True,
    data: Data = None,
) -> None:
    """Open the console in a browser, signed in with your key. The link that it prints works once.

    Example: catalog-sync console
    """
    import webbrowser

    with connected(data) as client:
        link = client.console.link()["url"]
    terminal.result(link)
    if not (open_browser and webbrowser.open(link)):
        terminal.note("Open this link within 15 minutes. It signs in whoever uses it first.")
