import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from catalog_sync.main import app


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, typed=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), input=typed, catch_exceptions=False)
        result.objects = lambda: [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


@pytest.fixture
def cli(run, live, monkeypatch):
    """Runs a command on a new catalog."""
    monkeypatch.setenv("CATALOG_SYNC_URL", live.url)
    monkeypatch.setenv("CATALOG_SYNC_KEY", live.key)
    return run


@pytest.fixture
def push(cli):
    def push(content, *options, name="products.csv"):
        Path(name).write_text(content, encoding="utf-8")
        return cli("push", name, "--system", "erp", *options)

    return push
