"""`catalog-sync export`, `get` and `delete`."""

from typing import Annotated

import typer

from catalog_sync import terminal
from catalog_sync.commands.api import AsJson, Data, connected, print_json

System = Annotated[str, typer.Argument(metavar="SYSTEM", help="The item's externalSystem.")]
ExternalId = Annotated[str, typer.Argument(metavar="ID", help="Its externalId.")]


def export(
    system: Annotated[str | None, typer.Option("--system", metavar="NAME", help="Only this system's items.")] = None,
    status: Annotated[str | None, typer.Option("--status", metavar="NAME", help="active, draft or archived.")] = None,
    sku: Annotated[str | None, typer.Option("--sku", metavar="CODE", help="Only the item with this SKU.")] = None,
    data: Data = None,
    as_json: Annotated[bool, typer.Option("--json", help="The output is JSON Lines with or without this.")] = False,
) -> None:
    """Print the catalog's items as JSON Lines. Pushing them back changes nothing.

    Example: catalog-sync export --system shopify > items.jsonl
    """
    from catalog_core.base.jsonio import dumps

    with connected(data) as client:
        terminal.json_lines(map(dumps, client.items.list(system=system, status=status, sku=sku)))


def get(system: System, external_id: ExternalId, data: Data = None, as_json: AsJson = False) -> None:
    """Print one item, with the state of its images.

    Example: catalog-sync get shopify blue-mug/Large
    """
    import msgspec

    from catalog_core.base.jsonio import dumps

    with connected(data) as client:
        item = dumps(client.items.get(system, external_id))
    terminal.json_lines([item if as_json else msgspec.json.format(item)])


def delete(
    system: System,
    external_id: ExternalId,
    voop_id: Annotated[
        str | None, typer.Option("--voop-id", metavar="UUID", help="Only if the item still has this voopId.")
    ] = None,
    source_updated_at: Annotated[
        str | None,
        typer.Option("--source-updated-at", metavar="TIME", help="When the source deleted it. A later item stays."),
    ] = None,
    data: Data = None,
    as_json: AsJson = False,
) -> None:
    """Delete one item, and free its SKU.

    Example: catalog-sync delete shopify blue-mug/Large
    """
    with connected(data) as client:
        answer = client.items.delete(system, external_id, voop_id=voop_id, source_updated_at=source_updated_at)
    if as_json:
        print_json(answer)
    else:
        terminal.result(answer["outcome"])
