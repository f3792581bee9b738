"""Runs the whole application on this machine: starts the emulator, deploys the template to it, and stops it."""

import fcntl
import json
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from catalog_core.api.request import BASE_PATH
from catalog_core.aws.runtime import Runtime
from catalog_core.base.errors import Unauthorized
from catalog_core.base.times import DAY, SECOND
from catalog_core.keys.service import authenticate, create_key
from catalog_core.lanes.service import end_leases
from catalog_sync.deployment import LocalSession, stack_runtime
from catalog_sync.local.deploy import deploy
from catalog_sync.local.folder import RUNNING, STACK, Address, LocalStackError, write_private

DEFAULT_PORT = 4580
CATALOG = "local"
IMPORT_FILE_DAYS = 7
EMULATOR = "catalog_sync.local.emulator"
_PASSED_ON = ("PATH", "LANG", "LC_ALL", "PYTHONPATH", "LD_LIBRARY_PATH", "PYTHONDONTWRITEBYTECODE")


class LocalStack(NamedTuple):
    address: Address
    runtime: Runtime
    process: "subprocess.Popen[str]"


@contextmanager
def local_stack(
    folder: Path, port: int | None = None, parameters: Mapping[str, str] = {}, emulator: str = EMULATOR
) -> Iterator[LocalStack]:
    """Without a port it takes the folder's last one. Port 0 is any that is free. `parameters` are the template's."""
    with _holding(folder):
        remembered = folder / "settings.json"
        last = json.loads(remembered.read_bytes()) if remembered.exists() else {}
        port = last.get("port", DEFAULT_PORT) if port is None else port or free_port()
        with emulator_process(folder, port, emulator) as process:
            endpoint = f"http://127.0.0.1:{port}"
            session = LocalSession(endpoint)
            deploy(session, parameters)
            runtime = stack_runtime(session, STACK)
            end_leases(runtime)
            expire_import_files(runtime)
            key = _working_key(runtime, last.get("apiKey"))
            address = Address(endpoint + BASE_PATH, key, endpoint, f"{endpoint}/console")
            write_private(remembered, {"port": port, "apiKey": address.apiKey})
            write_private(folder / RUNNING, address._asdict())
            yield LocalStack(address, runtime, process)


def expire_import_files(runtime: Runtime) -> None:
    """The emulator does not apply a bucket's lifecycle rules."""
    s3, bucket = runtime.client("s3"), runtime.settings["IMPORTS_BUCKET"]
    pages = list(s3.get_paginator("list_object_versions").paginate(Bucket=bucket))
    for version in (version for page in pages for version in page.get("Versions", ())):
        if version["LastModified"].timestamp() * SECOND + IMPORT_FILE_DAYS * DAY < runtime.clock.now():
            s3.delete_object(Bucket=bucket, Key=version["Key"], VersionId=version["VersionId"])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def _holding(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "serve.lock").open("w")
    except OSError as error:
        raise LocalStackError(f"Cannot use {folder} as the data folder: {error.strerror}.") from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise LocalStackError(f"{folder} is in use by another local stack. Stop it, or use --data.") from None
        (folder / RUNNING).unlink(missing_ok=True)
        try:
            yield
        finally:
            (folder / RUNNING).unlink(missing_ok=True)


@contextmanager
def emulator_process(
    folder: Path, port: int, module: str = EMULATOR, **settings: str
) -> Iterator["subprocess.Popen[str]"]:
    log = folder / "emulator.log"
    with log.open("w") as errors:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(folder.resolve())],
            env=_environment(folder.resolve(), port) | settings,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
            start_new_session=True,
            umask=0o077,
        )
    try:
        if (first := process.stdout and process.stdout.readline().strip()) != "ready":
            raise LocalStackError(first or f"The emulator did not start. See {log}.")
        yield process
    finally:
        last = _stop(process)
    if "saved" not in last:
        raise LocalStackError(f"The emulator ended without saving its latest changes. See {log}.")


def _stop(process: "subprocess.Popen[str]") -> str:
    if process.poll() is not None:
        # It died by itself, and may have left functions running.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    return process.communicate()[0]


def _environment(folder: Path, port: int) -> dict[str, str]:
    """Built from nothing, so that no credential or proxy of the user's reaches the emulator or a function."""
    return {name: os.environ[name] for name in _PASSED_ON if name in os.environ} | {
        "HOME": str(folder),
        "TMPDIR": str(folder / "scratch.tmp"),
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_EC2_METADATA_DISABLED": "true",
        "GATEWAY_PORT": str(port),
        "BIND_HOST": "127.0.0.1",
        "IOT_MTLS_ENABLED": "0",
        "SFTP_ENABLED": "0",
        # With a Docker daemon in reach, ministack would remove the containers of other ministacks.
        "DOCKER_HOST": f"unix://{folder}/no-docker.sock",
        "LOG_LEVEL": "WARNING",
        "POWERTOOLS_LOG_LEVEL": "INFO",
        "STATE_DIR": str(folder / "code"),
        "S3_PERSIST": "1",
        "S3_DATA_DIR": str(folder / "s3"),
    }


def _working_key(runtime: Runtime, last: str | None) -> str:
    with suppress(Unauthorized):
        if last and authenticate(runtime, last):
            return last
    return create_key(runtime, CATALOG)
