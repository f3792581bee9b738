"""A metered local stack, and how one piece of work on it is measured."""

import json
import os
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from operator import add
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import psutil

from catalog_sync.local.stack import LocalStack, local_stack
from tests.support.api import direct

ROOT = Path(__file__).parents[1]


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

    def plus(self, other: "Measure") -> "Measure":
        return Measure._make(map(add, self, other))._replace(peak_mb=other.peak_mb)


class Rig:
    def __init__(self, stack: LocalStack, folder: Path) -> None:
        self.stack, self.folder, self.url = stack, folder, stack.address.url
        self.http = direct()
        self._emulator = psutil.Process(stack.process.pid)

    def meter(self, **settings: object) -> Any:
        return self.http.get(
            f"{self.stack.address.awsEndpoint}/_meter", headers={"settings": json.dumps(settings)}
        ).json()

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
def new_rig() -> Iterator[Rig]:
    os.environ["PYTHONPATH"] = str(ROOT)
    with (
        TemporaryDirectory() as folder,
        local_stack(Path(folder), 0, {"OutboundAllow": "127.0.0.1"}, "benchmarks.emulator") as stack,
    ):
        yield Rig(stack, Path(folder))


def table(title: str, header: str, rows: list[list[object]]) -> None:
    """As Markdown, for docs/performance.md."""

    def cell(value: object) -> str:
        if isinstance(value, int | float):
            return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.3g}"
        return str(value)

    names = header.split(", ")
    print(f"\n### {title}\n\n| {' | '.join(names)} |\n|{'---|' * len(names)}")
    print("\n".join(f"| {' | '.join(map(cell, row))} |" for row in rows), flush=True)
