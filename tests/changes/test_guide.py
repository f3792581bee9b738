"""Runs the program in docs/history.md on the local stack."""

import json
import re
import sqlite3
import subprocess
import sys
from contextlib import closing

from catalog_core.keys.service import authenticate
from catalog_core.storage.cursors import encode_cursor
from tests.changes.following import follow
from tests.support.api import item
from tests.support.template import ROOT

(PROGRAM,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/history.md").read_text(), re.DOTALL)


def test_keep_a_copy_in_step(stack, live, tmp_path):
    def copy_after(changes):
        live.eventually(lambda: len(follow(live)[0]) == changes)
        environment = {"CATALOG_SYNC_URL": live.url, "CATALOG_SYNC_KEY": live.key}
        subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment, check=True, timeout=120)
        with closing(sqlite3.connect(tmp_path / "copy.db")) as db:
            return {key: json.loads(text) for key, text in db.execute("SELECT id, item FROM items")}

    live.bulk([item(1), item(2)])
    assert copy_after(2) == live.items()
    live.bulk([item(1, price=5), item(3)])
    live.on_item("DELETE", 2)
    assert copy_after(5) == live.items()

    # A cursor of a log that is no more.
    gone = encode_cursor([1, 0, 0], f"{authenticate(stack.runtime, live.key).catalog} changes")
    assert live.get(f"/changes?cursor={gone}").status == 410
    with closing(sqlite3.connect(tmp_path / "copy.db")) as db, db:
        db.execute("UPDATE feed SET cursor = ?", (gone,))
    live.on_item("DELETE", 3)
    assert copy_after(6) == live.items()
