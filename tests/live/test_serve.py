"""`catalog-sync serve` and `keys`, as a user runs them."""

import json
import os
import signal
import socket
import stat
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from catalog_core.aws.runtime import Runtime
from catalog_core.base.times import DAY
from catalog_sync.deployment import LocalSession
from catalog_sync.local.stack import IMPORT_FILE_DAYS, expire_import_files
from tests.support.api import direct, item
from tests.support.live import LiveApi, eventually
from tests.support.origin import file, png, status
from tests.support.template import properties
from tests.support.world import MovableClock

COMMAND = str(Path(sys.executable).with_name("catalog-sync"))


def run(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Serving:
    def __init__(self, folder, *options, **environment):
        self.folder, self.file = folder, folder / "local.json"
        self.file.unlink(missing_ok=True)
        command = [COMMAND, "serve", "--data", str(folder), "--outbound", "127.0.0.1", *options]
        self.process = psutil.Popen(command, env=os.environ | environment, start_new_session=True)
        eventually(lambda: self.file.exists() or self.process.poll() is not None)
        self.address = json.loads(self.file.read_text())
        self.api = LiveApi(self.address["url"], self.address["apiKey"])

    def stop(self, number):
        """Signals the whole group, as a terminal does."""
        family = self.process.children(recursive=True)
        os.killpg(self.process.pid, number)
        exit_status = self.process.wait(120)
        eventually(lambda: all(map(is_gone, family)))
        return exit_status


@pytest.fixture
def serve(tmp_path):
    started = []

    def start(*options, **environment):
        started.append(Serving(tmp_path / "data", *options, **environment))
        return started[-1]

    yield start
    for serving in started:
        with suppress(psutil.NoSuchProcess):
            serving.stop(signal.SIGTERM)


@pytest.mark.parametrize(
    "number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL], ids=lambda number: number.name
)
def test_a_stop_saves_and_leaves_nothing_and_a_restart_carries_on(serve, origin, number):
    origin.otherwise = file(png())
    first = serve("--port", "0")
    assert stat.S_IMODE(first.file.stat().st_mode) == 0o600
    first.api.webhook(origin.serve("/hook", status(200)), ["item.created"])
    first.api.upsert(item(1, sku="A", media=[{"url": origin.url + "/a"}]))
    assert first.stop(number) == (-number if number == signal.SIGKILL else 0)
    assert not first.file.exists()

    second = serve()
    assert second.address == first.address
    assert second.api.statuses([item(2, sku="A"), item(3, media=[{"url": origin.url + "/b"}])]) == [
        "conflict",
        "created",
    ]
    eventually(lambda: [second.api.read(n)["media"][0]["status"] for n in (1, 3)] == ["stored", "stored"])
    eventually(lambda: {event["resourceId"] for event in origin.events()} == {"1", "3"})


def test_killed_outright_when_idle_it_restarts_with_everything_even_on_another_port(serve, origin):
    first = serve("--port", "0")
    lines = [item(n, media=[{"url": origin.serve("/a", file(png()))}]) for n in range(3)]
    job_id = first.api.uploaded(lines)
    first.api.bulk(lines)
    asset_id = eventually(lambda: first.api.read()["media"][0].get("assetId"))
    eventually(lambda: (saved := first.folder / "state.json").exists() and asset_id in saved.read_text())
    for process in [*first.process.children(recursive=True), first.process]:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    first.process.wait()

    api = serve("--port", "0", "--outbound", "127.0.0.1,files.internal").api
    assert api.post(f"/imports/{job_id}/start").status == 202
    assert api.finished(job_id)["counts"]["unchanged"] == 3
    assert api.send("GET", "/items", None, {"X-API-Key": first.api.key}).status == 200
    assert direct().get(api.read()["media"][0]["assetUrl"]).content == png()


def test_it_never_touches_the_users_aws_settings(serve, origin, tmp_path):
    (tmp_path / "config").write_text("not a configuration [")
    theirs = {
        "AWS_PROFILE": "work",
        "AWS_SECRET_ACCESS_KEY": "their-secret",
        "AWS_CONFIG_FILE": str(tmp_path / "config"),
    }
    theirs |= {"AWS_REGION": "sa-east-1", "AWS_ENDPOINT_URL": origin.url, "HTTP_PROXY": origin.url, "NO_PROXY": ""}
    serving = serve("--port", "0", **theirs)
    assert serving.api.outcome(item()) == "created"
    inherited = {value for child in serving.process.children(recursive=True) for value in child.environ().values()}
    assert (inherited & {"work", "their-secret", origin.url}, origin.visits) == (set(), [])


def test_the_template_expires_import_files_when_the_local_stack_does():
    (rule,) = properties("AWS::S3::Bucket")["ImportsBucket"]["LifecycleConfiguration"]["Rules"]
    assert (rule["Status"], rule["ExpirationInDays"]) == ("Enabled", IMPORT_FILE_DAYS)
    assert rule["NoncurrentVersionExpiration"] == {"NoncurrentDays": 1}


def test_import_files_expire(stack, live):
    def can_start_after(days):
        job_id, clock = live.uploaded([item()]), MovableClock()
        clock.advance(stack.runtime.clock.now() - clock.now() + days * DAY)
        expire_import_files(Runtime(stack.runtime.settings, LocalSession(stack.address.awsEndpoint), clock))
        return live.post(f"/imports/{job_id}/start").status == 202 and bool(live.finished(job_id))

    assert [can_start_after(days) for days in (6, 8)] == [True, False]


def test_keys_and_repair(stack_folder, stack):
    created = run(
        "keys", "create", "--catalog", "cli-shop", "--scope", "catalog:read", "--test", "--data", stack_folder
    )
    api = LiveApi(stack.address.url, created.stdout.removesuffix("\n"))
    assert (api.key[:9], api.get("/items").status, api.upsert(item()).status) == ("vpk_test_", 200, 403)
    assert run("keys", "revoke", api.key[9:17], "--data", stack_folder).returncode == 0
    assert api.get("/items").status == 401
    listing = run("keys", "list", "--data", stack_folder).stdout
    assert f"{api.key[9:17]}  cli-shop  test  -  revoked  catalog:read" in listing
    wrong = run("keys", "create", "--catalog", "shop", "--tier", "gold", "--data", stack_folder)
    assert (wrong.returncode, wrong.stdout, "--tier: must be one of" in wrong.stderr) == (2, "", True)
    assert json.loads(run("repair", "--json", "--data", stack_folder).stdout)["dead_letters_replayed"] == 0


def test_what_keeps_it_from_starting_is_named(stack_folder, stack, tmp_path):
    def refusal(folder, *options):
        result = run("serve", "--data", folder, *options)
        assert (result.returncode != 0, "Traceback" in result.stderr) == (True, False)
        return result.stderr

    assert "in use by another local stack" in refusal(stack_folder, "--port", 0)
    assert (stack_folder / "local.json").exists()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use. Choose another with --port" in refusal(tmp_path, "--port", taken.getsockname()[1])
    assert "--outbound" in refusal(tmp_path, "--outbound", "https://a.example")
    (tmp_path / "state.json").write_text('{"format": 1, "serv')
    assert "which is left as it is" in refusal(tmp_path, "--port", 0)
    assert (tmp_path / "state.json").read_text() == '{"format": 1, "serv'
    assert "No local stack is running" in run("keys", "list", "--data", tmp_path).stderr
