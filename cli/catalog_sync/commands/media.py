"""`catalog-sync media`."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Annotated

import typer

from catalog_sync import terminal
from catalog_sync.commands.api import AsJson, Data, connected, list_by_default, show
from catalog_sync.commands.items import item_cells

if TYPE_CHECKING:
    from catalog_sync.client.client import Client
    from catalog_sync.client.models import Medium

_PRODUCTS_NAMED = 3

app = typer.Typer(help="See how images are doing, and fetch them again.\n\nExample: catalog-sync media list --failed")


@app.command("list")
def list_media(
    status: Annotated[
        str | None,
        typer.Option(
            "--status",
            metavar="NAME",
            help="pending, fetching, stored, failed, skipped_oversized or skipped_invalid_type.",
        ),
    ] = None,
    failed: Annotated[
        bool, typer.Option("--failed", help="Those whose last try had an error, and their items.")
    ] = False,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """List the image URLs: source ID, status, references, URL and the reason for a failure.

    Example: catalog-sync media list --failed
    """
    with connected(data) as client:
        media = client.media.list(status=status)
        if failed:
            with_errors = (medium for medium in media if medium["error"])
            show(with_errors, as_json, lambda medium: [*_cells(medium), _products(client, medium)])
        else:
            show(media, as_json, _cells)


@app.command("show")
def show_medium(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="The source's ID.")],
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Show one source. With --json, it has a link to the stored file.

    Example: catalog-sync media show SOURCE --json
    """
    with connected(data) as client:
        show([client.media.get(source)], as_json, _cells)


@app.command("items")
def list_items(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="The source's ID.")],
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """List the items that use a source.

    Example: catalog-sync media items SOURCE
    """
    with connected(data) as client:
        show(client.media.items(source), as_json, item_cells)


@app.command()
def refresh(
    source: Annotated[str | None, typer.Argument(metavar="SOURCE", help="The source's ID.")] = None,
    failed: Annotated[bool, typer.Option("--failed", help="All that items use and whose last try failed.")] = False,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Have one source, or all that failed, checked now. The check runs in the background.

    Example: catalog-sync media refresh --failed
    """
    if bool(source) == failed:
        terminal.fail("Give either a source's ID or --failed.", terminal.Exit.WRONG_USE)
    with connected(data) as client:
        sources = [source] if source else _failed_sources(client)
        count = show(map(client.media.refresh, sources), as_json, _cells)
    terminal.note(f"Asked for a check of {terminal.counted(count, 'source')}.")


list_by_default(app, list_media)


def _failed_sources(client: "Client") -> list[str]:
    return [medium["sourceId"] for medium in client.media.list() if medium["error"] and medium["referenceCount"]]


def _products(client: "Client", medium: "Medium") -> str:
    items = list(islice(client.media.items(medium["sourceId"]), _PRODUCTS_NAMED + 1))
    names = [f"{item['name']} ({item['externalSystem']}/{item['externalId']})" for item in items[:_PRODUCTS_NAMED]]
    others = " and others" if len(items) > _PRODUCTS_NAMED else ""
    return f"used by {', '.join(names)}{others}" if names else ""


def _cells(medium: "Medium") -> Sequence[object]:
    references = terminal.counted(medium["referenceCount"], "reference")
    if medium.get("referenceCountCapped"):
        references = f"over {references}"
    return medium["sourceId"], medium["status"], references, medium["url"], medium["error"] or ""
