"""Runs `sam deploy`, with no more workers than the account's Lambda quota has room for.

python -m scripts.deploy SAM [the options of sam deploy]
"""

import argparse
import re
import subprocess
import sys
import tomllib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import boto3
from botocore.exceptions import BotoCoreError, ClientError
from samtranslator.yaml_helper import yaml_parse  # type: ignore[import-untyped]

TEMPLATE = Path(__file__).parents[1] / "template.yaml"
# The lowest MaximumConcurrency that Lambda takes.
FEWEST_WORKERS = 2
# The rest of the quota is left to the API.
WORKERS_SHARE = 0.75


class Demand(NamedTuple):
    """How many workers the template can run at once."""

    # For each parameter, the number of queues that it limits.
    queues: Counter[str]
    defaults: dict[str, int]
    # Those that no parameter limits.
    others: int

    def total(self, values: Mapping[str, int]) -> int:
        return self.others + sum(values[name] * count for name, count in self.queues.items())


class Target(NamedTuple):
    stack: str
    region: str | None
    profile: str | None
    overrides: list[str]


def demand_of(template: Mapping[str, Any]) -> Demand:
    queues: Counter[str] = Counter()
    others = 1  # The scheduler
    for resource in template["Resources"].values():
        if resource["Type"] == "AWS::Lambda::EventSourceMapping":
            # A stream has one reader a shard, and a new table is counted as one shard.
            limit = resource["Properties"].get("ScalingConfig", {}).get("MaximumConcurrency", 1)
            if isinstance(limit, int):
                others += limit
            else:
                queues[limit["Ref"]] += 1
    return Demand(queues, {name: template["Parameters"][name]["Default"] for name in queues}, others)


def fit(demand: Demand, wanted: Mapping[str, int], chosen: Collection[str], room: int) -> dict[str, int]:
    """Lowers the highest value until all fit, or none can go lower. Those that the user has chosen stay."""
    values = dict(wanted)
    while demand.total(values) > room:
        lowerable = [name for name, value in values.items() if name not in chosen and value > FEWEST_WORKERS]
        if not lowerable:
            break
        values[max(lowerable, key=values.__getitem__)] -= 1
    return values


def read_target(arguments: Sequence[str]) -> tuple[Target, list[str]]:
    """Where `sam deploy` will deploy, and its arguments without the parameter overrides."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--parameter-overrides", nargs="+")
    overrides, rest = parser.parse_known_args(arguments)
    for option in ("--stack-name", "--region", "--profile"):
        parser.add_argument(option)
    parser.add_argument("--config-file", type=Path, default=Path("samconfig.toml"))
    parser.add_argument("--config-env", default="default")
    given, _ = parser.parse_known_args(rest, overrides)
    options = _configured(given.config_file, given.config_env) | {k: v for k, v in vars(given).items() if v}
    words = _as_words(options.get("parameter_overrides", []))
    return Target(options.get("stack_name", ""), options.get("region"), options.get("profile"), words), rest


def _configured(file: Path, environment: str) -> dict[str, Any]:
    parse = tomllib.loads if file.suffix == ".toml" else yaml_parse
    commands = parse(file.read_text(encoding="utf-8")).get(environment, {})
    return {**commands.get("global", {}).get("parameters", {}), **commands.get("deploy", {}).get("parameters", {})}


def _as_words(overrides: object) -> list[str]:
    """A configuration may hold them as text, a list or a table. Those of the command line replace them all."""
    if isinstance(overrides, dict):
        return [f'{name}="{",".join(_as_words(value))}"' for name, value in overrides.items()]
    if isinstance(overrides, list):
        return [word for entry in overrides for word in _as_words(entry)]
    return [str(overrides)]


def _chosen(overrides: Sequence[str], names: Collection[str]) -> dict[str, int]:
    pairs = re.findall(r"""(\w+)(?:=|,ParameterValue=)["']?(\d+)""", " ".join(overrides))
    return {name: int(value) for name, value in pairs if name in names}


def _deployed(session: boto3.Session, stack: str, names: Collection[str]) -> dict[str, int]:
    try:
        parameters = (
            session.client("cloudformation").describe_stacks(StackName=stack)["Stacks"][0].get("Parameters", ())
        )
    except ClientError as error:
        if "does not exist" in str(error):
            return {}
        raise
    return {p["ParameterKey"]: int(p["ParameterValue"]) for p in parameters if p["ParameterKey"] in names}


def lowered_parameters(target: Target, demand: Demand) -> list[str]:
    """The overrides that make the workers fit. Says what it finds."""
    session = boto3.Session(profile_name=target.profile, region_name=target.region)
    quota = session.client("lambda").get_account_settings()["AccountLimit"]["UnreservedConcurrentExecutions"]
    room = int(quota * WORKERS_SHARE)
    chosen = _chosen(target.overrides, demand.queues)
    wanted = demand.defaults | _deployed(session, target.stack, demand.queues) | chosen
    values = fit(demand, wanted, chosen, room)
    lowered = [f"{name}={value}" for name, value in values.items() if value < wanted[name]]
    possible = fit(demand, {name: max(values[name], demand.defaults[name]) for name in values} | chosen, chosen, room)
    higher = [f"{name}={value}" for name, value in possible.items() if value > values[name]]

    print(f"This account can run {quota} functions at once in {session.region_name}.")
    if lowered:
        print(f"To leave room for the API, deploying with {' '.join(lowered)}.")
    if demand.total(values) > room:
        print(
            f"With every queue busy, the workers can use {demand.total(values)}, and requests may then fail. "
            'Raise Lambda\'s "Concurrent executions" in Service Quotas before a large load.'
        )
    elif higher and demand.total(possible) > demand.total(values):
        print(f"There is room for more workers: --parameter-overrides {' '.join(higher)}")
    return lowered


def sam_arguments(arguments: Sequence[str]) -> list[str]:
    try:
        target, rest = read_target(arguments)
        lowered = lowered_parameters(target, demand_of(yaml_parse(TEMPLATE.read_text(encoding="utf-8"))))
    except (BotoCoreError, ClientError, OSError) as error:
        print(f"Lambda's quota could not be checked, so the workers' concurrency stays as it is: {error}")
        return list(arguments)
    # Ours come first, so that any of the user's win.
    return [*rest, "--parameter-overrides", *lowered, *target.overrides] if lowered else list(arguments)


if __name__ == "__main__":
    command = [sys.argv[1], "deploy", *sam_arguments(sys.argv[2:])]
    sys.stdout.flush()
    sys.exit(subprocess.call(command))
