import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from benchmarks.convert import write_csv
from catalog_sync.main import app
from tests.files.reading import SAMPLES, read_path

PAGE = (Path(__file__).parents[2] / "docs/files.md").read_text(encoding="utf-8")


def convert(*arguments):
    return CliRunner().invoke(app, ["convert", *map(str, arguments)], catch_exceptions=False)


def test_items_go_to_standard_output_and_the_rest_to_standard_error():
    result = convert(SAMPLES / "bling.csv", "--system", "bling")
    assert (result.exit_code, len(result.stdout.splitlines()), result.stderr) == (0, 3, "Read as bling: 3 items.\n")


def test_a_failed_row_is_not_printed_and_its_text_is_not_obeyed(tmp_path):
    (tmp_path / "a.csv").write_text("id,name,price\n1,A,\x1b[2J\n2,B,1\n")
    result = convert(tmp_path / "a.csv", "--system", "shop")
    assert (result.exit_code, len(result.stdout.splitlines())) == (1, 1)
    assert 'error: row 2, column "price": "\\x1b[2J" is not a number' in result.stderr


def test_exit_status_tells_wrong_use_from_a_bad_file(tmp_path):
    (tmp_path / "empty.csv").touch()
    assert convert(tmp_path / "empty.csv", "--system", "shop").exit_code == 1
    assert convert(tmp_path / "missing.csv", "--system", "shop").exit_code == 2
    assert convert(SAMPLES / "plain.csv").exit_code == 2


def test_help_imports_nothing_heavy():
    program = "from catalog_sync.main import main; main()"
    run = subprocess.run([sys.executable, "-X", "importtime", "-c", program, "--help"], capture_output=True, text=True)
    assert "convert" in run.stdout
    assert not re.findall(r"\| +(boto3|pydantic|python_calamine|bs4|lxml)\b", run.stderr)


@pytest.mark.parametrize("layout", ["short", "plain", "shopify"])
def test_the_benchmark_writes_the_items_that_it_is_asked_for(tmp_path, layout):
    write_csv(tmp_path / "a.csv", 20, layout=layout, image_base="https://img.example.com")
    result = read_path(tmp_path / "a.csv")
    assert (result.format, len(result.hashes)) == (layout.replace("short", "plain"), 20)


@pytest.mark.parametrize("session", re.findall(r"```console\n(.*?)```", PAGE, re.S), ids=lambda text: text.split()[2])
def test_the_sessions_in_the_docs(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for step in re.split(r"^\$ ", session, flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        program, *arguments = shlex.split(command)
        if program == "cat":
            Path(arguments[0]).write_text(shown, encoding="utf-8")
        else:
            result = CliRunner().invoke(app, arguments)
            assert sorted((result.stdout + result.stderr).splitlines()) == sorted(shown.splitlines())


def test_the_python_in_the_docs():
    (example,) = re.findall(r"```python\n(.*?)```", PAGE, re.S)
    names = {}
    exec(example, names)
    assert [(item["externalId"], item["price"]) for item in names["items"]] == [("808950810", "9.00")]


def test_the_options_and_the_export_load_no_reader():
    program = "import sys, catalog_core.files.options, catalog_core.files.export; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"bs4", "lxml", "python_calamine", "catalog_core.files.reader"} & set(loaded)
