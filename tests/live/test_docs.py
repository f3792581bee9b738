"""Runs the examples in the README and in the pages on imports and webhooks."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from catalog_sync.local.stack import free_port
from tests.support.api import item, jsonl
from tests.support.live import eventually
from tests.support.template import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]
needs_curl = pytest.mark.skipif(not shutil.which("curl"), reason="the examples use curl")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def shell(script, folder, **environment):
    environment["PATH"] = os.environ["PATH"]
    return subprocess.run(
        ["sh", "-c", script], cwd=folder, env=environment, capture_output=True, text=True, timeout=120
    )


@needs_curl
def test_the_readme_gets_to_unchanged(stack, live, tmp_path):
    (tmp_path / ".venv").symlink_to(sys.prefix)
    (tmp_path / ".catalog-sync").mkdir()
    (tmp_path / ".catalog-sync/local.json").write_text(json.dumps(stack.address._replace(apiKey=live.key)._asdict()))
    lines = "".join(blocks("README.md", "console")).splitlines()
    result = shell("\n".join(line[2:] for line in lines if line.startswith("$ ")), tmp_path)
    shown = "\n".join(line for line in lines if not line.startswith("$ "))
    assert re.fullmatch(re.escape(shown).replace("…", ".*"), result.stdout), result


@needs_curl
def test_the_nightly_recipe(live, tmp_path):
    def night(ids):
        (tmp_path / "items.jsonl").write_bytes(jsonl(map(item, ids)))
        return shell(*blocks("docs/imports.md", "sh"), tmp_path, CATALOG_SYNC_URL=live.url, CATALOG_SYNC_KEY=live.key)

    first, second, truncated = night(range(10)), night(range(9)), night(range(3))
    assert (first.returncode, "'created': 10" in first.stdout) == (0, True), first
    assert (second.returncode, "'removed': 1" in second.stdout) == (0, True), second
    assert (truncated.returncode, "Nothing was removed" in truncated.stdout) == (1, True), truncated


def test_the_receiver(live):
    def listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    port = free_port()
    webhook, impostor = (live.webhook(f"http://127.0.0.1:{port}/") for _ in range(2))
    command = [sys.executable, "-c", *blocks("docs/webhooks.md", "python")]
    environment = {"PORT": str(port), "WEBHOOK_SECRET": webhook["secret"]}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as receiver:
        try:
            eventually(listening)
            live.upsert(item("1001"))
            eventually(lambda: live.deliveries(webhook, "?status=delivered"))
            eventually(lambda: [delivery["lastStatusCode"] for delivery in live.deliveries(impostor)] == [401])
        finally:
            receiver.terminate()
        assert receiver.stdout.read() == "item.created 1001\n"
    live.call("DELETE", f"/webhooks/{impostor['id']}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = Path(page.parent, path) if path else page
        assert linked.is_file(), path
        headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], (
            anchor
        )
