"""template.yaml as plain data."""

from functools import cache
from pathlib import Path

from samtranslator.yaml_helper import yaml_parse

ROOT = Path(__file__).parents[2]


@cache
def template():
    return yaml_parse((ROOT / "template.yaml").read_text())


def resources(kind):
    return {name: resource for name, resource in template()["Resources"].items() if resource["Type"] == kind}


def properties(kind):
    return {name: resource.get("Properties", {}) for name, resource in resources(kind).items()}


def functions():
    return properties("AWS::Serverless::Function")


def as_list(value):
    return value if isinstance(value, list) else [value]


def target(reference):
    """The logical name that a Ref, GetAtt or Sub points at, with whatever path a Sub adds."""
    if "Ref" in reference:
        return reference["Ref"]
    if "Fn::GetAtt" in reference:
        name, attribute = reference["Fn::GetAtt"]
        return name + "/stream" * (attribute == "StreamArn")
    return reference["Fn::Sub"].removeprefix("${").replace(".Arn}", "")


def statements(function):
    managed = properties("AWS::IAM::ManagedPolicy")
    for policy in functions()[function].get("Policies", ()):
        yield from (managed[policy["Ref"]]["PolicyDocument"] if "Ref" in policy else policy)["Statement"]


@cache
def permissions(function):
    return {
        (action, target(resource))
        for statement in statements(function)
        for action in as_list(statement["Action"])
        for resource in as_list(statement["Resource"])
    }
