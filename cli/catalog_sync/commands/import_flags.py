"""The options that say how a file is imported. `push` and `feeds create` share them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any

import typer

from catalog_sync import terminal
from catalog_sync.commands import file_options

if TYPE_CHECKING:
    from catalog_sync.client.import_options import ImportOptions
    from catalog_sync.client.models import SnapshotRequest

DryRun = Annotated[bool, typer.Option("--dry-run", help="Show what would change, and change nothing.")]


class Missing(StrEnum):
    ARCHIVE = "archive"
    DELETE = "delete"


@dataclass(frozen=True, kw_only=True)
class ImportFlags:
    system: file_options.System = None
    dry_run: DryRun = False
    snapshot: Annotated[
        Missing | None, typer.Option(help="The file is all of --system: archive or delete the items that it lacks.")
    ] = None
    max_missing_percent: Annotated[
        float | None, typer.Option(metavar="N", help="A snapshot removes nothing if more would go. Default: 10.")
    ] = None
    max_suspect_percent: Annotated[
        float | None,
        typer.Option(metavar="N", help="The file is held if more of its rows look like mistakes. Default: 5."),
    ] = None
    only: Annotated[
        list[str] | None, typer.Option(metavar="FIELDS", help="Change only these fields, such as price,stock.")
    ] = None
    by_sku: file_options.BySku = False
    owner: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The file's fields become this source's: others leave them alone."),
    ] = None
    release: Annotated[bool, typer.Option("--release", help="With --owner: only give the fields up.")] = False
    replace: file_options.Replace = False
    overwrite_newer: Annotated[
        bool, typer.Option("--overwrite-newer", help="Apply the file even where the catalog has newer data.")
    ] = False
    label: Annotated[
        str | None, typer.Option(metavar="TEXT", help="What the job is listed as. Default: the file's name.")
    ] = None
    file_format: file_options.Format = None
    currency: file_options.Currency = None
    decimal: file_options.DecimalMark = None
    maps: file_options.Maps = None
    sheet: file_options.Sheet = None
    encoding: file_options.Encoding = None

    def for_client(self) -> "ImportOptions":
        """Checks only what the API could not explain. The server checks the rest, so no reader is loaded here."""
        file = {
            "system": self.system,
            "format": self.file_format,
            "currency": self.currency,
            "decimal": self.decimal,
            "map": file_options.parse_maps(self.maps or []),
            "sheet": self.sheet,
            "encoding": self.encoding,
            "bySku": self.by_sku,
            "replace": self.replace,
        }
        return {
            "dry_run": self.dry_run,
            "snapshot": self._snapshot_request(),
            "fields": [name.strip() for names in self.only for name in names.split(",")] if self.only else None,
            "owner": self.owner,
            "release": self.release,
            "overwrite_newer": self.overwrite_newer,
            "max_suspect_percent": _percent("--max-suspect-percent", self.max_suspect_percent),
            "label": self.label,
            "file": {name: value for name, value in file.items() if value not in (None, False, {})},
        }

    def _snapshot_request(self) -> "SnapshotRequest | None":
        if self.snapshot is None:
            if self.max_missing_percent is not None:
                terminal.fail("--max-missing-percent goes with --snapshot", terminal.Exit.WRONG_USE)
            return None
        if self.system is None:
            message = "--snapshot needs --system NAME: the system that this file is all of"
            terminal.fail(message, terminal.Exit.WRONG_USE)
        request: SnapshotRequest = {"externalSystem": self.system, "missing": self.snapshot.value}
        if (percent := _percent("--max-missing-percent", self.max_missing_percent)) is not None:
            request["maxMissingPercent"] = percent
        return request


# For a field of the API's request, the option that fills it.
OPTION_NAMES = {
    "snapshot.externalSystem": "--system",
    "fields": "--only",
    "owner": "--owner",
    "release": "--release",
    "label": "--label",
    "file.bySku": "--by-sku",
    **{f"file.{name}": f"--{name}" for name in ("system", "format", "currency", "decimal", "map", "sheet", "encoding")},
    "file.replace": "--replace",
}


def with_import_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer each field of ImportFlags as an option, and gives them to the command as its parameter `flags`."""
    flags = inspect.signature(ImportFlags).parameters

    @wraps(command)
    def run(**arguments: Any) -> None:
        given = ImportFlags(**{name: arguments.pop(name) for name in flags})
        command(flags=given, **arguments)

    parameters: list[inspect.Parameter] = []
    for own in inspect.signature(command).parameters.values():
        parameters += flags.values() if own.name == "flags" else [own.replace(kind=own.KEYWORD_ONLY)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _percent(option: str, percent: float | None) -> float | None:
    if percent is not None and not 0 <= percent <= 100:
        terminal.fail(f"{option} must be from 0 to 100", terminal.Exit.WRONG_USE)
    return percent
