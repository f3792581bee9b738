"""The `catalog-sync` command. A command imports what is heavy only when it runs, so that `--help` is quick."""

import gc
import sys
from contextlib import suppress

import typer

from catalog_sync import terminal
from catalog_sync.commands import catalogs, channels, feeds, imports, items, keys, media, profiles, receivers, webhooks
from catalog_sync.commands.alerts import alerts
from catalog_sync.commands.changes import changes
from catalog_sync.commands.console import console
from catalog_sync.commands.convert import convert
from catalog_sync.commands.demo import demo
from catalog_sync.commands.push import push
from catalog_sync.commands.repair import repair
from catalog_sync.commands.search import search
from catalog_sync.commands.serve import serve
from catalog_sync.repeated_options import NoRepeatedOptions

app = typer.Typer(
    cls=NoRepeatedOptions,
    help="Keep a product catalog in sync: the same data sent twice changes nothing.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo)
app.command()(serve)
app.command()(console)
app.command()(push)
app.command()(convert)
app.command()(items.export)
app.command()(search)
app.command()(items.get)
app.command()(items.patch)
app.command()(items.unlock)
app.command()(items.delete)
app.command()(items.history)
app.command()(changes)
app.command()(alerts)
app.add_typer(imports.app, name="imports")
app.add_typer(profiles.app, name="profiles")
app.add_typer(feeds.app, name="feeds")
app.add_typer(receivers.app, name="receivers")
app.add_typer(channels.app, name="channels")
app.add_typer(media.app, name="media")
app.add_typer(webhooks.app, name="webhooks")
app.add_typer(keys.app, name="keys")
app.add_typer(catalogs.app, name="catalogs")
app.command()(repair)


def main() -> None:
    # A product's name may be in a script that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except OSError as error:
        # Such as a full disk. Python would try again at its exit to write what the output still holds.
        with suppress(OSError):
            sys.stdout.close()
        reason = error.strerror or type(error).__name__
        terminal.fail(f"{error.filename}: {reason}" if error.filename else reason)
    finally:
        gc.freeze()  # Or Python would walk every module's objects on its way out.
