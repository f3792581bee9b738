"""The whole demo runs in test_packaging.py."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from catalog_sync import Client
from catalog_sync.commands.demo import report
from catalog_sync.demo import shop, tour
from catalog_sync.local.folder import running_stack


def test_it_fails_where_it_sees_something_else(live, capsys):
    with shop.image_host() as host, Client(live.url, live.key) as client:
        client.items.upsert(shop.catalog(host.url)[0] | {"media": []})
        with pytest.raises(SystemExit, match="1"):
            report(tour.run(client, host, lambda: None))
    shown = capsys.readouterr()
    assert shown.out.endswith(": 23 created, 1 updated\n")
    assert shown.err == "error: Step 1 should have given: 24 created\n"


def test_ctrl_c_leaves_nothing_behind(tmp_path):
    command = [Path(sys.executable).with_name("catalog-sync"), "demo"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(tmp_path)}, **pipes) as demo:
        assert b"created" in demo.stdout.readline()
        (folder,) = tmp_path.iterdir()
        port = int(running_stack(folder).awsEndpoint.rpartition(":")[2])
        demo.send_signal(signal.SIGINT)
        demo.send_signal(signal.SIGINT)
        errors = demo.communicate()[1]
    assert (demo.returncode, list(tmp_path.iterdir())) == (130, [])
    assert b"Traceback" not in errors
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", port))
