"""The CPU that the built upsert function takes up to its first answer, against boto3 with one DynamoDB client.

Run `make build .venv/lambda.ok`, then `python -m benchmarks.cold_start`.
"""

import json
import subprocess
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from catalog_sync.local.stack import local_stack
from scripts.sample_events import gateway_event

ROOT = Path(__file__).parents[1]
BUILD = ROOT / ".aws-sam/build"
LAMBDA_PYTHON = ROOT / ".venv/lambda/bin/python"

_BASELINE = "import boto3; boto3.client('dynamodb')"
_UPSERT = """
import json, sys
from items.upsert_item import handler
answer = handler(json.load(sys.stdin), None)
assert json.loads(answer["body"])["data"]["outcome"] == "created", answer
"""
_PRINT_CPU = "\nimport time; print(time.process_time())"


class ColdStart(NamedTuple):
    """Medians, in milliseconds of CPU, the interpreter's own start included."""

    baseline_ms: float
    upsert_ms: float
    upsert_with_media_ms: float
    # Of one run with media, by package: the time in its own modules.
    import_ms: dict[str, float]


def measure(runs: int = 21) -> ColdStart:
    with TemporaryDirectory() as folder, local_stack(Path(folder), 0, {"OutboundAllow": "127.0.0.1"}) as stack:
        environment = dict(stack.runtime.settings) | {
            "PYTHONPATH": str(BUILD / "SharedLayer/python"),
            "HOME": folder,
            "AWS_LAMBDA_FUNCTION_NAME": "UpsertItem",
            "AWS_ACCESS_KEY_ID": "test",
            "AWS_SECRET_ACCESS_KEY": "test",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ENDPOINT_URL": stack.address.awsEndpoint,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

        def upsert(external_id: str, media: bool, *flags: str) -> "subprocess.CompletedProcess[str]":
            item = {"externalSystem": "erp", "externalId": external_id, "name": "Mug", "sku": external_id, "price": 9}
            item["media"] = [{"url": "https://cdn.example/mug.jpg"}] if media else []
            event = gateway_event(
                "POST", "/items/upsert", {"X-API-Key": stack.address.apiKey}, json.dumps(item).encode()
            )
            return _start(_UPSERT, environment, json.dumps(event), *flags)

        # In turns, so that a busy machine slows all three alike.
        rounds = [(_start(_BASELINE, environment), upsert(f"a{n}", False), upsert(f"b{n}", True)) for n in range(runs)]
        traced = upsert("traced", True, "-X", "importtime")
    baseline, plain, pictured = (median(map(_cpu_ms, starts)) for starts in zip(*rounds, strict=True))
    return ColdStart(baseline, plain, pictured, _by_package(traced.stderr))


def _start(code: str, env: Mapping[str, str], event: str = "", *flags: str) -> "subprocess.CompletedProcess[str]":
    # -B, since Lambda's file system is read-only.
    command = [str(LAMBDA_PYTHON), "-B", *flags, "-c", code + _PRINT_CPU]
    folder = BUILD / "UpsertItem"
    return subprocess.run(command, cwd=folder, env=env, input=event, capture_output=True, text=True, check=True)


def _cpu_ms(start: "subprocess.CompletedProcess[str]") -> float:
    return 1000 * float(start.stdout.splitlines()[-1])


def _by_package(trace: str) -> dict[str, float]:
    microseconds = Counter[str]()
    for line in trace.splitlines()[1:]:
        if line.startswith("import time:"):
            own, _, module = line.removeprefix("import time:").split("|")
            microseconds[module.strip().partition(".")[0]] += int(own)
    return {package: spent / 1000 for package, spent in microseconds.most_common()}


def main() -> None:
    figures = measure()
    print(f"boto3 and one client  {figures.baseline_ms:4.0f} ms of CPU")
    for name, spent in (("first upsert", figures.upsert_ms), ("with an image URL", figures.upsert_with_media_ms)):
        print(f"{name:21} {spent:4.0f} ms, {spent / figures.baseline_ms:.2f} times")
    print("imports:", ", ".join(f"{package} {ms:.0f}" for package, ms in list(figures.import_ms.items())[:12]))


if __name__ == "__main__":
    main()
