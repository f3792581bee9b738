"""`catalog-sync serve` in a process of its own, and work that a stop interrupts."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from threading import Thread

import psutil

from tests.support.api import counted, direct, item
from tests.support.live import LiveApi, eventually
from tests.support.origin import file, png, status

COMMAND = str(Path(sys.executable).with_name("catalog-sync"))


def run(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Serving:
    def __init__(self, folder, *options, program=(COMMAND,), **environment):
        self.folder, self.file = folder, folder / "local.json"
        self.file.unlink(missing_ok=True)
        command = [*program, "serve", "--data", str(folder), "--outbound", "127.0.0.1", *options]
        self.process = psutil.Popen(
            command,
            env=os.environ | environment,
            start_new_session=True,
            stderr=subprocess.PIPE,
            text=True,
            # The tests may run under nohup, which `serve` would obey.
            preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
        )
        self.terminal = []
        Thread(target=self.terminal.extend, args=(self.process.stderr,), daemon=True).start()
        eventually(lambda: self.file.exists() or self.process.poll() is not None)
        assert self.file.exists(), self.terminal
        self.address = json.loads(self.file.read_text())
        self.api = LiveApi(self.address["url"], self.address["apiKey"])

    def stop(self, number):
        """Signals the whole group, as a terminal does."""
        family = self.process.children(recursive=True)
        os.killpg(self.process.pid, number)
        exit_status = self.process.wait(120)
        eventually(lambda: all(map(is_gone, family)))
        return exit_status

    def emulator(self):
        (emulator,) = self.process.children()
        return emulator

    def kill_emulator(self):
        family = self.process.children(recursive=True)
        self.emulator().kill()
        assert self.process.wait(120) != 0
        eventually(lambda: all(map(is_gone, family)))

    def has_said(self, text):
        return eventually(lambda: text in " ".join("".join(self.terminal).split()))


def begin_work(api, origin):
    """Leaves an image, an event and an import under way, and one image stored."""
    api.upsert(item("stored", media=[{"url": origin.serve("/stored", file(png(1)))}]))
    eventually(lambda: api.read("stored")["media"][0]["status"] == "stored")
    api.webhook(origin.serve("/hook", origin.hang), ["item.updated"])
    api.upsert(item("slow"))
    api.upsert(item("slow", media=[{"url": origin.serve("/slow", origin.hang)}]))
    eventually(lambda: {"/hook", "/slow"} <= {visit["target"] for visit in origin.visits})
    return api.started([item(n) for n in range(3000)])


def assert_work_is_finished(serve, origin, job_id, was_format_1=False):
    origin.visits.clear()
    origin.serve("/hook", status(200))
    origin.serve("/slow", file(png(2)))
    api = serve("--port", "0").api
    # Sooner than a lease or a visibility timeout would run out.
    eventually(lambda: api.get(f"/imports/{job_id}").data["finishedAt"], seconds=55)
    job = api.finished(job_id)
    if was_format_1 and job["status"] == "failed":
        assert "again" in job["error"]
        job = api.imported([item(n) for n in range(3000)])
    assert (job["status"], sum(counted(job).values())) == ("completed", 3000)
    eventually(lambda: api.read("slow")["media"][0]["status"] == "stored", seconds=55)
    eventually(lambda: "slow" in {event["resourceId"] for event in origin.events()}, seconds=55)
    assert direct().get(api.read("stored")["media"][0]["assetUrl"]).content == png(1)
    assert len(api.items("?limit=200")) == 3002
    return api
