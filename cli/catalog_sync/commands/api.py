"""What the commands that call the API share: the connection, its errors, and the two forms of output."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from catalog_sync import terminal
from catalog_sync.client.errors import ApiError, ClientError, NotConfigured, Unsendable
from catalog_sync.local.folder import DEFAULT_FOLDER

if TYPE_CHECKING:
    from catalog_sync.client.client import Client

T = TypeVar("T")

Data = Annotated[
    Path | None,
    typer.Option(
        "--data",
        metavar="DIR",
        help=f"A running local stack. Default: CATALOG_SYNC_URL and CATALOG_SYNC_KEY, else {DEFAULT_FOLDER}.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, one object a line.")]

# A bad argument, or the wrong key.
_WRONG_USE = ("validation_error", "unauthorized", "forbidden")


@contextmanager
def connected(data: Path | None) -> Iterator["Client"]:
    from catalog_sync.client.client import Client

    try:
        with Client.from_environment(data) as client:
            yield client
    except (NotConfigured, Unsendable) as error:
        terminal.fail(error, terminal.Exit.WRONG_USE)
    except ApiError as error:
        request = f" (X-Request-Id: {error.request_id})" if error.status >= 500 and error.request_id else ""
        terminal.fail(
            f"{error}{request}", terminal.Exit.WRONG_USE if error.code in _WRONG_USE else terminal.Exit.FAILED
        )
    except ClientError as error:
        terminal.fail(error)


def show(entries: Iterable[T], as_json: bool, cells: Callable[[T], Sequence[object]]) -> int:
    """A line for each entry, as JSON or as its cells. Gives how many there were."""
    count = 0
    for entry in entries:
        count += 1
        if as_json:
            print_json(entry)
        else:
            terminal.result("  ".join("-" if cell is None else str(cell) for cell in cells(entry)).rstrip())
    return count


def print_json(value: object) -> None:
    from catalog_core.base.jsonio import dumps

    terminal.json_lines([dumps(value)])


def list_by_default(app: typer.Typer, list_all: Callable[..., None]) -> None:
    """A group that is called without a command lists. With one, it hands its options on."""

    @app.callback(invoke_without_command=True)
    def group(context: typer.Context, data: Data = None, as_json: AsJson = False) -> None:
        if context.invoked_subcommand is None:
            list_all(data=data, as_json=as_json)
        else:
            context.default_map = {context.invoked_subcommand: {"data": data, "as_json": as_json}}
