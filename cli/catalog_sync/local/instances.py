"""The functions' processes. As on Lambda, each serves one call at a time and stays warm for a while."""

import io
import json
import os
import selectors
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from typing import Any, NamedTuple
from zipfile import ZipFile

import msgspec

from catalog_sync.local.disk import Disk

WARM_SECONDS = 600
# On Lambda, loading the code has a time limit of its own.
_LOADING_SECONDS = 10
_BOOTSTRAP = Path(__file__).with_name("bootstrap.py")


class Function(NamedTuple):
    arn: str
    handler: str
    timeout: int
    code: bytes
    layers: tuple[bytes, ...]
    environment: tuple[tuple[str, str], ...]


class Result(NamedTuple):
    result: Any = None
    error: str | None = None
    log: str = ""


class Instance:
    def __init__(self, function: Function, code: Path, layers: list[Path]) -> None:
        self.used_at = time.monotonic()
        self._function = function
        self._loading_seconds = _LOADING_SECONDS
        self._scratch = mkdtemp(prefix="function-")
        self._process = subprocess.Popen(
            [sys.executable, "-P", _BOOTSTRAP, function.handler, code, *(layer / "python" for layer in layers)],
            cwd=code,
            env=os.environ | dict(function.environment) | {"TMPDIR": self._scratch, "LAMBDA_TASK_ROOT": str(code)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def call(self, event: object, request_id: str) -> Result:
        calls, answers = self._process.stdin, self._process.stdout
        assert calls is not None
        assert answers is not None
        timeout, self._loading_seconds = self._function.timeout + self._loading_seconds, 0
        deadline = time.time() + self._function.timeout
        call = {"event": event, "requestId": request_id, "arn": self._function.arn, "deadline": deadline}
        with suppress(BrokenPipeError), selectors.DefaultSelector() as selector:
            calls.write(msgspec.json.encode(call) + b"\n")
            calls.flush()
            selector.register(answers, selectors.EVENT_READ)
            if not selector.select(timeout):
                self.end()
                return Result(error=f"The function timed out after {self._function.timeout} s.")
            if (line := answers.readline()).endswith(b"\n"):
                self.used_at = time.monotonic()
                return Result(**json.loads(line))
        self.end()
        return Result(error="The function's process died.")

    def end(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()
        self._process.wait()
        shutil.rmtree(self._scratch, ignore_errors=True)


class Instances:
    """For use from any thread."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._lock = Lock()
        self._idle: defaultdict[Function, list[Instance]] = defaultdict(list)
        # Functions share their unpacked code, so that Python compiles it once.
        self._unpacked: dict[bytes, Path] = {}

    def call(self, function: Function, event: object, request_id: str) -> Result:
        instance = self._take_idle(function) or self._start(function)
        result = instance.call(event, request_id)
        if instance.is_alive:
            with self._lock:
                self._idle[function].append(instance)
        return result

    def end_unused(self) -> None:
        unused = []
        with self._lock:
            for idle in self._idle.values():
                while idle and time.monotonic() - idle[0].used_at > WARM_SECONDS:
                    unused.append(idle.pop(0))
        for instance in unused:
            instance.end()

    def _take_idle(self, function: Function) -> Instance | None:
        with self._lock:
            while self._idle[function]:
                instance = self._idle[function].pop()
                if instance.is_alive:
                    return instance
                instance.end()
        return None

    def _start(self, function: Function) -> Instance:
        with self._disk.writing():
            with self._lock:
                code, *layers = map(self._unpack, (function.code, *function.layers))
            return Instance(function, code, layers)

    def _unpack(self, archive: bytes) -> Path:
        if archive not in self._unpacked:
            folder = Path(os.environ["TMPDIR"], f"code-{len(self._unpacked)}")
            ZipFile(io.BytesIO(archive)).extractall(folder)
            self._unpacked[archive] = folder
        return self._unpacked[archive]
