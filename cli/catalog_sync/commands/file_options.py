"""The options of the commands that read a file. Each is a field of `files.options.ReadOptions`."""

from pathlib import Path
from typing import Annotated, NoReturn

import typer

from catalog_sync import terminal

File = Annotated[Path, typer.Argument(metavar="FILE", help="A CSV, TSV, Excel, JSON or JSON Lines file of products.")]
System = Annotated[
    str | None,
    typer.Option("--system", metavar="NAME", help="The shop or ERP it comes from. Needed unless the file names it."),
]
Format = Annotated[
    str | None,
    typer.Option(
        "--format", metavar="NAME", help="plain, shopify, woocommerce, bling, json or jsonl. Default: recognised."
    ),
]
Currency = Annotated[
    str | None, typer.Option("--currency", metavar="CODE", help="Such as USD, for items that name no currency.")
]
DecimalMark = Annotated[
    str | None,
    typer.Option("--decimal", metavar="MARK", help="point or comma: how to read 1,800 where its column does not say."),
]
Maps = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="COLUMN=FIELD", help='Assigns a column, or ignores it with "Column=". Repeatable.'),
]
Sheet = Annotated[
    str | None, typer.Option("--sheet", metavar="NAME", help="A workbook's sheet. Default: the one with the products.")
]
Encoding = Annotated[
    str | None,
    typer.Option("--encoding", metavar="NAME", help="For text that is not UTF-8, UTF-16 or Windows-1252."),
]


def refuse_file(file: Path, error: Exception) -> NoReturn:
    """Ends the command for a FileError."""
    from catalog_core.files.options import WrongOption

    terminal.fail(
        f"{file}: {error}", terminal.Exit.WRONG_USE if isinstance(error, WrongOption) else terminal.Exit.FAILED
    )
