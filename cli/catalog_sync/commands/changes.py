"""`catalog-sync changes`."""

from typing import TYPE_CHECKING, Annotated

import typer

from catalog_sync import terminal
from catalog_sync.commands import change_text
from catalog_sync.commands.api import AsJson, Data, connected, print_json, show

if TYPE_CHECKING:
    from catalog_sync.client.models import FeedChange, FeedPage


def changes(
    cursor: Annotated[
        str | None,
        typer.Option(metavar="C", help="Where an earlier run ended, or `latest` for now. Default: the oldest kept."),
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", help="Go on printing new changes, until Ctrl-C.")] = False,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """List the catalog's changes, oldest first, and say which cursor to go on from.

    Example: catalog-sync changes --cursor latest --follow
    """
    reached = None
    try:
        with connected(data, {"cursor": "--cursor"}) as client:
            for page in client.changes.pages(cursor, follow=follow):
                if as_json:
                    _print_with_cursors(page, reached or cursor or "")
                else:
                    show(page["changes"], False, _cells)
                reached = page["nextCursor"]
    finally:
        if reached:
            terminal.note(f"To go on from here: catalog-sync changes --cursor {reached}")


def _print_with_cursors(page: "FeedPage", page_start: str) -> None:
    """A program can resume from the cursor of any line. It may see a change twice, and misses none."""
    for count, change in enumerate(page["changes"], 1):
        is_last = count == len(page["changes"])
        print_json({**change, "cursor": page["nextCursor"] if is_last else page_start})


def _cells(change: "FeedChange") -> tuple[object, ...]:
    what, by = change_text.what_happened(change), change_text.author(change["by"])
    return terminal.moment(change["at"]), change_text.key_of(change), what, by
