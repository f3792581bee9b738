"""Deploys the bare handler beside the product, behind the same gateway and on tables of the same shape."""

import json
from pathlib import Path

import catalog_core
from catalog_sync.deployment import LocalSession
from catalog_sync.local.deploy import zipped


def deploy_floor(endpoint: str) -> str:
    """Returns its URL."""
    session = LocalSession(endpoint)
    s3, cloudformation = session.client("s3"), session.client("cloudformation")
    s3.create_bucket(Bucket="floor")
    s3.put_object(Bucket="floor", Key="code", Body=zipped(Path(__file__).parent, ""))
    s3.put_object(Bucket="floor", Key="layer", Body=zipped(Path(catalog_core.__file__).parent, "python/catalog_core/"))
    table = {
        "BillingMode": "PAY_PER_REQUEST",
        "KeySchema": [{"AttributeName": "pk", "KeyType": "HASH"}, {"AttributeName": "sk", "KeyType": "RANGE"}],
        "AttributeDefinitions": [{"AttributeName": name, "AttributeType": "S"} for name in ("pk", "sk")],
    }
    function = {
        "Runtime": "python3.13",
        "CodeUri": "s3://floor/code",
        "Handler": "bare.handler",
        "Timeout": 60,
        "Layers": [{"Ref": "Layer"}],
        "Environment": {"Variables": {"ITEMS": {"Ref": "Items"}, "SKUS": {"Ref": "Skus"}}},
        "Events": {"Route": {"Type": "Api", "Properties": {"Method": "POST", "Path": "/bare"}}},
    }
    stream = {"StreamSpecification": {"StreamViewType": "NEW_AND_OLD_IMAGES"}}
    template = {
        "Transform": "AWS::Serverless-2016-10-31",
        "Resources": {
            "Items": {"Type": "AWS::DynamoDB::Table", "Properties": table | stream},
            "Skus": {"Type": "AWS::DynamoDB::Table", "Properties": table},
            "Layer": {"Type": "AWS::Serverless::LayerVersion", "Properties": {"ContentUri": "s3://floor/layer"}},
            "Bare": {"Type": "AWS::Serverless::Function", "Properties": function},
        },
        "Outputs": {"Api": {"Value": {"Ref": "ServerlessRestApi"}}},
    }
    cloudformation.create_stack(StackName="floor", TemplateBody=json.dumps(template), Capabilities=["CAPABILITY_IAM"])
    cloudformation.get_waiter("stack_create_complete").wait(StackName="floor", WaiterConfig={"Delay": 0.1})
    api = cloudformation.describe_stacks(StackName="floor")["Stacks"][0]["Outputs"][0]["OutputValue"]
    return f"{endpoint}/_aws/execute-api/{api}/Prod/bare"
