"""What the template has deployed."""

import json
from collections import Counter
from typing import Any, NamedTuple

from ministack import app
from ministack.services import cloudformation, lambda_svc
from ministack.services.cloudformation import provisioners

from catalog_sync.local.asgi import App
from catalog_sync.local.folder import DEPLOYED, STACK

ministack_app: App = app.app
IAM_IS_ENFORCED: bool = app.AUTH
_DEFAULT_CONCURRENCY = 5


class Reader(NamedTuple):
    """An event source mapping."""

    # The journal keeps a stream's records under this, so it must not depend on a deployment.
    name: str
    # The name of a table or a queue.
    source: str
    source_arn: str
    function: str
    batch_size: int
    concurrency: int
    filters: str

    def wanted(self, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
        return list(lambda_svc._apply_filter_criteria(records, {"FilterCriteria": json.loads(self.filters)}))


def use_lasting_names() -> None:
    """ministack would draw a new name for a bucket at each deployment. Buckets are what it names in lower case."""
    name_of = provisioners._physical_name

    def lasting_name(stack_name: str, logical_id: str, **options: Any) -> Any:
        if options.get("lowercase"):
            options["seeded"] = False
        return name_of(stack_name, logical_id, **options)

    provisioners._physical_name = lasting_name


def is_deployed() -> bool:
    return cloudformation._stacks.get(STACK, {}).get("StackStatus") in DEPLOYED


def properties(kind: str) -> dict[str, dict[str, Any]]:
    """Of each resource of this type, by its deployed name."""
    resources = cloudformation._stacks[STACK]["_resources"].values()
    return {found["PhysicalResourceId"]: found["Properties"] for found in resources if found["ResourceType"] == kind}


def readers(service: str) -> list[Reader]:
    found, earlier = [], Counter[str]()
    for mapping in sorted(lambda_svc._esms.values(), key=lambda mapping: str(mapping["FunctionName"])):
        arn = mapping["EventSourceArn"]
        if arn.split(":")[2] == service and mapping["Enabled"]:
            source = arn.split("/")[1] if service == "dynamodb" else arn.rpartition(":")[2]
            reader = Reader(
                name=f"{source}/{earlier[source]}",
                source=source,
                source_arn=arn,
                function=mapping["FunctionName"],
                batch_size=mapping["BatchSize"],
                concurrency=int(mapping.get("ScalingConfig", {}).get("MaximumConcurrency", _DEFAULT_CONCURRENCY)),
                filters=json.dumps(mapping.get("FilterCriteria")),
            )
            found.append(reader)
            earlier[source] += 1
    return found
