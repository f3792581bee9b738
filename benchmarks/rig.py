"""A metered local stack, and how one piece of work on it is measured."""

import json
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

from benchmarks.release import TODAY, Release
from catalog_sync import Client
from catalog_sync.local.folder import Address
from catalog_sync.local.stack import LocalStack, local_stack
from tests.support.api import direct

# Run by the Python of another release, whose own emulator has the meter.
_HOST = """
import json, pathlib, sys
from catalog_sync.local.stack import local_stack
with local_stack(pathlib.Path(sys.argv[1]), 0, {"OutboundAllow": "127.0.0.1"}, "benchmarks.emulator") as stack:
    print(json.dumps([stack.address._asdict(), stack.process.pid]), flush=True)
    sys.stdin.read()
"""


class Scale(NamedTuple):
    """The conditions of one run of a part."""

    size: int
    seed: int
    # Seconds that are added to each AWS call.
    latency: float = 0

    def __str__(self) -> str:
        return f"{self.size:,} items" + (
            f", with {self.latency * 1000:g} ms added to each AWS call" if self.latency else ""
        )


class Measure(NamedTuple):
    units: int
    seconds: float
    function_cpu: float
    emulator_cpu: float
    # Of the largest function so far.
    peak_mb: float
    counts: Counter[str]

    @property
    def rate(self) -> float:
        return self.units / self.seconds

    def followed_by(self, later: "Measure") -> "Measure":
        return Measure(
            units=self.units + later.units,
            seconds=self.seconds + later.seconds,
            function_cpu=self.function_cpu + later.function_cpu,
            emulator_cpu=self.emulator_cpu + later.emulator_cpu,
            peak_mb=later.peak_mb,
            counts=self.counts + later.counts,
        )


class Rig:
    # Only of today's release.
    stack: LocalStack

    def __init__(self, release: Release, address: Address, process_id: int, folder: Path) -> None:
        self.release, self.folder = release, folder
        self.address, self.url, self.key = address, address.url, address.apiKey
        self.http = direct()
        self._emulator = psutil.Process(process_id)

    def client(self) -> Client:
        return Client(self.url, self.key)

    def run(self, *arguments: object) -> bytes:
        """The release's own command line, and what it prints."""
        environment = {
            "CATALOG_SYNC_URL": self.url,
            "CATALOG_SYNC_KEY": self.key,
            "PYTHONPATH": self.release.python_path,
        }
        return subprocess.run(self.release.command(*arguments), env=environment, capture_output=True, check=True).stdout

    def meter(self, **settings: object) -> Any:
        return self.http.get(f"{self.address.awsEndpoint}/_meter", headers={"settings": json.dumps(settings)}).json()

    def drain(self) -> None:
        while not self.meter()["drained"]:
            time.sleep(0.02)

    def measure(self, units: int, work: Callable[[], object]) -> Measure:
        """Until the work returns and the streams are drained."""
        counts, cpu, start = Counter(self.meter()["counts"]), self._cpu(), time.perf_counter()
        work()
        self.drain()
        seconds = time.perf_counter() - start
        functions, emulator = (after - before for after, before in zip(self._cpu(), cpu, strict=True))
        return Measure(units, seconds, functions, emulator, self._peak_mb(), Counter(self.meter()["counts"]) - counts)

    def _cpu(self) -> tuple[float, float]:
        own = self._emulator.cpu_times()
        functions = own.children_user + own.children_system
        for child in self._emulator.children():
            with suppress(psutil.NoSuchProcess):
                functions += sum(child.cpu_times()[:2])
        return functions, own.user + own.system

    def _peak_mb(self) -> float:
        statuses = [Path(f"/proc/{child.pid}/status").read_text() for child in self._emulator.children()]
        return max((int(text.split("VmHWM:")[1].split()[0]) / 1024 for text in statuses if "VmHWM" in text), default=0)


@contextmanager
def new_rig(latency: float = 0) -> Iterator[Rig]:
    os.environ["PYTHONPATH"] = TODAY.python_path
    with (
        TemporaryDirectory() as folder,
        local_stack(Path(folder), 0, {"OutboundAllow": "127.0.0.1"}, "benchmarks.emulator") as stack,
    ):
        rig = Rig(TODAY, stack.address, stack.process.pid, Path(folder))
        rig.stack = stack
        rig.meter(latency=latency)
        yield rig


@contextmanager
def rig_of(release: Release, latency: float = 0) -> Iterator[Rig]:
    environment = os.environ | {"PYTHONPATH": release.python_path}
    with (
        TemporaryDirectory() as folder,
        subprocess.Popen([sys.executable, "-P", "-c", _HOST, folder], env=environment, stdin=PIPE, stdout=PIPE) as host,
    ):
        address, process_id = json.loads(host.stdout.readline())
        try:
            rig = Rig(release, Address(**address), process_id, Path(folder))
            rig.meter(latency=latency)
            yield rig
        finally:
            host.communicate()


def table(title: str, header: str, rows: list[list[object]]) -> None:
    """As Markdown, for docs/performance.md."""

    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"
        return str(value)

    names = header.split(", ")
    print(f"\n### {title}\n\n| {' | '.join(names)} |\n|{'---|' * len(names)}")
    print("\n".join(f"| {' | '.join(map(cell, row))} |" for row in rows), flush=True)
