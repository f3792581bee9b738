"""`catalog-sync catalogs`."""

import json
from typing import Annotated

import typer

from catalog_sync import terminal
from catalog_sync.commands.target import Data, Stack, deployment

app = typer.Typer(help="List and delete catalogs. `keys create` makes one.", no_args_is_help=True)


@app.command("list")
def list_catalogs(
    data: Data = None,
    stack: Stack = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object for each catalog.")] = False,
) -> None:
    """List the catalogs: name, the date made, and keys.

    Example: catalog-sync catalogs list --stack catalog-sync
    """
    from catalog_core.background import catalogs
    from catalog_core.base.times import format_time

    with deployment(data, stack) as runtime:
        found = catalogs.list_catalogs(runtime)
    for catalog in found:
        made, active, revoked = format_time(catalog.created_at), catalog.active_keys, catalog.revoked_keys
        if as_json:
            fields = {"name": catalog.name, "createdAt": made, "activeKeys": active, "revokedKeys": revoked}
            terminal.result(json.dumps(fields))
        else:
            terminal.result(
                f"{catalog.name}  {made[:10]}  {terminal.counted(active, 'active key')}, {revoked:,} revoked"
            )


@app.command()
def delete(
    name: Annotated[str, typer.Argument(metavar="NAME", help="The catalog's name.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    data: Data = None,
    stack: Stack = None,
) -> None:
    """Delete a catalog and its sandbox twin for good: revoke their keys, and remove every row and file.

    It can be run again. Example: catalog-sync catalogs delete old-shop
    """
    from catalog_core.background.catalogs import delete_catalog

    with deployment(data, stack) as runtime:
        question = f"Delete the catalog {name} and its sandbox, with all items, images and history? There is no undo."
        if not (yes or typer.confirm(terminal.as_text(question), err=True)):
            terminal.fail("Nothing was deleted.")
        removed = delete_catalog(runtime, name)
    keys = terminal.counted(removed.keys_revoked, "key")
    rows, files = terminal.counted(removed.rows, "row"), terminal.counted(removed.files, "file")
    terminal.result(f"Deleted the catalog {name}: {keys} revoked, {rows} and {files} removed.")
