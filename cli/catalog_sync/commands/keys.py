"""`catalog-sync keys`."""

import json
from typing import Annotated

import typer

from catalog_sync import terminal
from catalog_sync.commands.target import Data, Stack, deployment

app = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)


@app.command()
def create(
    catalog: Annotated[str, typer.Option(help="The catalog that the key opens. A new name makes a new catalog.")],
    name: Annotated[str | None, typer.Option(help="Who or what uses it. An item's history shows it.")] = None,
    scope: Annotated[
        list[str] | None,
        typer.Option(help="catalog:read, catalog:write, bulk_import:manage or webhook:manage. By default all."),
    ] = None,
    tier: Annotated[str | None, typer.Option(help="free, pro or enterprise: 100, 1,000 or 10,000 a minute.")] = None,
    test: Annotated[bool, typer.Option("--test", help="A key to the catalog's sandbox twin.")] = False,
    data: Data = None,
    stack: Stack = None,
) -> None:
    """Create a key, and print it. It cannot be shown again.

    Example: catalog-sync keys create --catalog shop --name storefront --scope catalog:read
    """
    from catalog_core.background.catalogs import list_catalogs
    from catalog_core.keys.service import create_key

    with deployment(data, stack) as runtime:
        known = [found.name for found in list_catalogs(runtime)]
        terminal.result(create_key(runtime, catalog, scope or (), tier, test, name))
    if catalog not in known:
        terminal.note(f"Made the new, empty catalog {catalog}. `catalog-sync catalogs list` shows the others.")


@app.command("list")
def list_keys(
    data: Data = None,
    stack: Stack = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object for each key.")] = False,
) -> None:
    """List the keys: prefix, catalog, live or test, tier, state, scopes, the date made and name.

    Example: catalog-sync keys list --stack catalog-sync
    """
    from catalog_core.base.times import format_time
    from catalog_core.keys import service

    with deployment(data, stack) as runtime:
        keys = service.list_keys(runtime)
    for key in keys:
        fields = {
            "prefix": key.prefix,
            "catalog": key.catalog_name,
            "mode": "test" if key.test else "live",
            "tier": key.tier,
            "status": "revoked" if key.revoked_at else "active",
        }
        made = format_time(key.created_at)
        if as_json:
            terminal.result(json.dumps(fields | {"scopes": key.scopes, "createdAt": made, "name": key.name}))
        else:
            cells = [*fields.values(), ",".join(key.scopes), made[:10], key.name]
            terminal.result("  ".join(cell or "-" for cell in cells))


@app.command()
def revoke(
    prefix: Annotated[str, typer.Argument(help="The 8 digits that `keys list` shows.")],
    data: Data = None,
    stack: Stack = None,
) -> None:
    """Revoke a key. Its next request fails.

    Example: catalog-sync keys revoke 3f9a1c07
    """
    from catalog_core.keys.service import revoke_key

    with deployment(data, stack) as runtime:
        key = revoke_key(runtime, prefix)
    terminal.note(f"Revoked the key {key.prefix} of the catalog {key.catalog_name}.")
