import re
import shlex
from pathlib import Path

from typer.main import get_command

from catalog_sync.main import app

PAGE = (Path(__file__).parents[2] / "docs/cli.md").read_text(encoding="utf-8")


def test_the_sessions_in_the_docs(cli):
    steps = re.split(r"^\$ ", "".join(re.findall(r"```console\n(.*?)```", PAGE, re.S)), flags=re.M)[1:]
    assert steps
    for step in steps:
        line, _, shown = step.partition("\n")
        command, _, target = line.partition(" > ")
        program, *arguments = shlex.split(command)
        if program == "cat":
            Path(arguments[0]).write_text(shown, encoding="utf-8")
            continue
        result = cli(*arguments)
        if target:
            Path(target).write_bytes(result.stdout_bytes)
        printed = result.stderr + ("" if target else result.stdout)
        assert re.fullmatch(re.escape(shown).replace("…", ".*"), printed), printed


def test_every_command_is_on_the_page():
    for name, command in get_command(app).commands.items():
        assert f"`{name}`" in PAGE
        for inner in getattr(command, "commands", ()):
            assert re.search(rf"`{name} (\S+\|)?{inner}\b", PAGE), f"{name} {inner}"
