"""The `catalog-sync` command. A command imports what is heavy only when it runs, so that `--help` is quick."""

import typer

from catalog_sync.commands.convert import convert

app = typer.Typer(
    help="Keep a product catalog in sync: the same data sent twice changes nothing.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(convert)


@app.callback()
def _commands() -> None:
    """Without a callback, typer runs a lone command with no name."""


def main() -> None:
    app()
