"""`catalog-sync serve` and `keys`, as a user runs them."""

import json
import signal
import socket
import stat
import subprocess
import sys
from threading import Thread

import psutil
import pytest

from catalog_sync.local.folder import running_stack
from tests.local.power import VolatileDisk
from tests.local.small_stack import no_room
from tests.support.api import direct, item
from tests.support.live import LiveApi, eventually
from tests.support.origin import file, png, status
from tests.support.serving import COMMAND, assert_work_is_finished, begin_work, run

# `serve` passes on only the variables that it names.
ON_A_VOLATILE_DISK = """
from catalog_sync.local import stack
from catalog_sync.main import main
stack._PASSED_ON += ("LD_PRELOAD", "VOLATILE_DISK")
main()
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP], ids=lambda number: number.name)
def test_a_stop_leaves_no_process(serve, number):
    serving = serve("--port", "0")
    assert serving.api.outcome(item(1)) == "created"
    assert (serving.stop(number), serving.file.exists()) == (0, False)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=lambda number: number.name)
def test_a_stop_leaves_no_process_and_a_restart_carries_on(serve, origin, number):
    origin.otherwise = file(png())
    first = serve("--port", "0")
    assert stat.S_IMODE(first.file.stat().st_mode) == 0o600
    assert first.has_said(first.address["awsEndpoint"] + "/console")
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


def test_a_killed_emulator_has_lost_nothing_and_finishes_its_work_even_on_another_port(serve, origin):
    first = serve("--port", "0")
    revoked = run("keys", "create", "--catalog", "local", "--data", first.folder).stdout.strip()
    assert run("keys", "revoke", revoked[9:17], "--data", first.folder).returncode == 0
    job_id = begin_work(first.api, origin)
    first.kill_emulator()
    assert first.has_said("What it acknowledged is kept")

    api = assert_work_is_finished(serve, origin, job_id)
    assert (api.key, LiveApi(api.url, revoked).get("/items").status) == (first.api.key, 401)


def test_a_power_cut_has_lost_nothing_and_the_work_is_finished(serve, origin, tmp_path):
    disk = VolatileDisk(tmp_path)
    first = serve("--port", "0", program=(sys.executable, "-P", "-c", ON_A_VOLATILE_DISK), **disk.environment)
    job_id = begin_work(first.api, origin)
    first.kill_emulator()
    assert disk.has_flushed_name(first.folder)
    disk.lose_what_was_not_flushed(first.folder)

    api = assert_work_is_finished(serve, origin, job_id)
    secret = running_stack(first.folder).awsSecretAccessKey
    assert (api.key, secret) == (first.api.key, first.address["awsSecretAccessKey"])


def test_the_secret_is_only_in_its_owners_files_and_there_is_one_port(serve, origin, tmp_path):
    (tmp_path / "data").mkdir(mode=0o755)
    serving = serve("--port", "0")
    serving.api.imported([item(1, media=[{"url": origin.serve("/a.png", file(png()))}])])
    link = eventually(lambda: serving.api.read(1)["media"][0].get("assetUrl"))
    secret, family = serving.address["awsSecretAccessKey"], [serving.process, *serving.process.children(recursive=True)]

    files = [path for path in serving.folder.rglob("*") if path.is_file()]
    assert {path.name for path in files if secret.encode() in path.read_bytes()} == {"credentials.json", "local.json"}
    assert [path.name for path in serving.folder.iterdir() if path.stat().st_mode & 0o077] == []
    assert secret not in str([link, serving.terminal, [process.cmdline() for process in family]])
    sockets = [connection for process in family for connection in process.net_connections("all")]
    listening = [f"http://{found.laddr[0]}:{found.laddr[1]}" for found in sockets if found.status == psutil.CONN_LISTEN]
    assert listening == [serving.address["awsEndpoint"]]

    assert serving.stop(signal.SIGTERM) == 0
    serve()
    assert direct().get(link).content == png()


def test_a_full_disk_is_a_503_that_says_why_until_there_is_room(serve):
    serving = serve("--port", "0")
    api = serving.api
    assert (api.outcome(item(1)), api.read(1)["name"]) == ("created", "Mug")
    with no_room(serving.emulator()):
        for refused in (api.upsert(item(2)), api.upsert(item(2))):
            assert (refused.status, "cannot write to its disk" in refused.error["message"]) == (503, True)
        assert serving.has_said("Writes get 503 until there is room")
        assert (api.on_item("GET", 1).status, api.on_item("GET", 2).status) == (200, 404)
    assert serving.has_said("There is room")
    assert api.outcome(item(2)) == "created"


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
    (tmp_path / "state.json").rename(tmp_path / "data.sqlite")
    assert "which is left as it is" in refusal(tmp_path, "--port", 0)
    assert (tmp_path / "data.sqlite").read_text() == '{"format": 1, "serv'
    assert "No local stack is running" in run("keys", "list", "--data", tmp_path).stderr


def test_a_restart_leaves_text_that_looks_like_a_queues_url(serve):
    first = serve("--port", "0")
    looks_like_one = first.address["awsEndpoint"] + "/000000000000/catalog-sync-MediaQueue"
    first.api.upsert(item(looks_like_one, sku=looks_like_one))
    assert first.stop(signal.SIGTERM) == 0

    (kept,) = serve("--port", "0").api.get("/items").data["items"]
    assert (kept["externalId"], kept["sku"]) == (looks_like_one, looks_like_one)


def test_following_the_changes_prints_each_as_it_comes(serve):
    serving = serve("--port", "0")
    command = [COMMAND, "changes", "--follow", "--json", "--data", str(serving.folder)]
    printed = []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as following:
        try:
            Thread(target=printed.extend, args=(following.stdout,), daemon=True).start()
            serving.api.upsert(item(1))
            eventually(lambda: len(printed) == 1)
            serving.api.upsert(item(2))
            eventually(lambda: len(printed) == 2)
        finally:
            following.kill()
    assert [json.loads(line)["externalId"] for line in printed] == ["1", "2"]
