"""The template's tables, buckets and queues on moto, and clients that hold each function to its IAM policy."""

import json
from threading import RLock, local
from typing import NamedTuple

import boto3
from botocore.exceptions import ClientError
from botocore.paginate import Paginator
from moto.dynamodb.models import DynamoDBBackend

from catalog_core.aws.clients import code_of, make_client
from catalog_core.aws.runtime import Runtime
from tests.support import partiql
from tests.support.moto_dynamo import MotoDynamo
from tests.support.quick_moto import speed_up_moto
from tests.support.template import functions, permissions, properties, target, template

SERVICES = ("dynamodb", "s3", "sqs")
WRITES = {
    "put_item",
    "delete_item",
    "update_item",
    "batch_write_item",
    "batch_execute_statement",
    "transact_write_items",
    "send_message_batch",
    "put_object",
    "delete_objects",
}
_S3_LISTINGS = {"list_objects_v2": "ListBucket", "list_object_versions": "ListBucketVersions"}


class Call(NamedTuple):
    function: str | None
    operation: str
    params: dict
    # Pairs of IAM action and logical resource.
    needs: set

    def touches(self, resource):
        return any(name.partition("/")[0] == resource for _, name in self.needs)


def create_resources(session):
    """Returns the functions' environment. A resource has its logical name, in lower case for a bucket."""
    dynamodb, s3, sqs = (session.client(service) for service in SERVICES)
    values = {name: str(parameter["Default"]) for name, parameter in template()["Parameters"].items()}
    for name, table in properties("AWS::DynamoDB::Table").items():
        options = {
            key: table[key] for key in ("KeySchema", "AttributeDefinitions", "GlobalSecondaryIndexes") if key in table
        }
        if "StreamSpecification" in table:
            options["StreamSpecification"] = table["StreamSpecification"] | {"StreamEnabled": True}
        dynamodb.create_table(TableName=name, BillingMode="PAY_PER_REQUEST", **options)
        values[name] = name
    for name, bucket in properties("AWS::S3::Bucket").items():
        values[name] = name.lower()
        s3.create_bucket(Bucket=values[name])
        if "VersioningConfiguration" in bucket:
            s3.put_bucket_versioning(Bucket=values[name], VersioningConfiguration=bucket["VersioningConfiguration"])
    for name, queue in sorted(properties("AWS::SQS::Queue").items(), key=lambda entry: "RedrivePolicy" in entry[1]):
        attributes = {}
        if redrive := queue.get("RedrivePolicy"):
            arn = f"arn:aws:sqs:us-east-1:123456789012:{target(redrive['deadLetterTargetArn'])}"
            attributes["RedrivePolicy"] = json.dumps(redrive | {"deadLetterTargetArn": arn})
        values[name] = sqs.create_queue(QueueName=name, Attributes=attributes)["QueueUrl"]
    variables = template()["Globals"]["Function"]["Environment"]["Variables"]
    return {name: values.get(target(reference), "catalog-sync") for name, reference in variables.items()}


def _bucket_of(params):
    return next(name for name in properties("AWS::S3::Bucket") if name.lower() == params["Bucket"])


def _s3_needs(operation, params):
    if operation in _S3_LISTINGS:
        return {(f"s3:{_S3_LISTINGS[operation]}", _bucket_of(params))}
    action = {"head_object": "GetObject", "delete_objects": "DeleteObject"}.get(operation) or _action(operation)
    objects = params["Delete"]["Objects"] if operation == "delete_objects" else [params]
    return {(f"s3:{action}" + "Version" * ("VersionId" in entry), f"{_bucket_of(params)}/*") for entry in objects}


def _action(operation):
    return operation.title().replace("_", "")


def needs_of(operation, params):
    action = _action(operation)
    if "Bucket" in params:
        return _s3_needs(operation, params)
    if "Statements" in params:
        return {(f"dynamodb:PartiQL{parsed.verb}", parsed.table) for parsed in map(partiql.parse, params["Statements"])}
    if "QueueUrl" in params:
        return {(f"sqs:{action.removesuffix('Batch')}", params["QueueUrl"].rpartition("/")[2])}
    if "TransactItems" in params:
        steps = (step for entry in params["TransactItems"] for step in entry.items())
        return {(f"dynamodb:{kind}Item", step["TableName"]) for kind, step in steps}
    index = f"/index/{params['IndexName']}" if "IndexName" in params else ""
    return {
        (f"dynamodb:{action}", table + index) for table in params.get("RequestItems") or [params.get("TableName", "")]
    }


class _CallersPatience(local):
    """All functions share the clients here, so their hooks get the patience of the one that this thread serves."""

    def __init__(self, lock):
        self._lock = lock
        self.current = None

    def timeout(self):
        return self.current.timeout()

    def pause(self, failures):
        # Other threads make their calls meanwhile.
        self._lock.release()
        try:
            return self.current.pause(failures)
        finally:
            self._lock.acquire()


class Aws:
    """One set of clients, made as the functions make theirs."""

    def __init__(self):
        DynamoDBBackend.batch_execute_statement = partiql.execute_batch
        speed_up_moto()
        self.session = boto3.Session("test", "test", region_name="us-east-1")
        # moto is not safe for threads. With this, its calls are as atomic as DynamoDB's.
        self.lock = RLock()
        self.patience = _CallersPatience(self.lock)
        self.clients = {service: make_client(self.session, service, self.patience) for service in SERVICES}
        self.clients["dynamodb"] = MotoDynamo(self.patience)
        self.plain = {service: self.session.client(service) for service in SERVICES}
        # Whether a function has only its Timeout, on the world's clock. Most tests move that clock at will.
        self.limits_time = False

    def client(self, service):
        return self.plain[service]


class WatchedRuntime(Runtime):
    def __init__(self, world, function):
        super().__init__(world.settings, None, world.clock)
        self._world, self._function = world, function
        if function and world.aws.limits_time:
            self.patience.limit_to(functions()[function].get("Timeout", template()["Globals"]["Function"]["Timeout"]))

    def client(self, service):
        return _WatchedClient(self._world, self._function, self._world.aws.clients[service], self.patience)


class _WatchedClient:
    def __init__(self, world, function, client, patience):
        self._world, self._function, self._client, self._patience = world, function, client, patience

    def _allow(self, operation, params):
        call = Call(self._function, operation, params, needs_of(operation, params))
        self._require(call.needs)
        return call

    def _require(self, needs):
        if self._function and (denied := needs - permissions(self._function)):
            self._world.denied.append((self._function, denied))

    def generate_presigned_url(self, operation, **options):
        self._allow(operation, options["Params"])
        return self._client.generate_presigned_url(operation, **options)

    def get_paginator(self, operation):
        """Each page is a watched call."""
        real = self._client.get_paginator(operation)
        return Paginator(getattr(self, operation), real._pagination_cfg, real._model)

    def __getattr__(self, operation):
        def call(**params):
            watched = self._allow(operation, params)
            self._world.before_call(watched)
            if operation == "send_message_batch":
                params = params | {"Entries": [self._on_our_clock(entry) for entry in params["Entries"]]}
                self._world.sent_to.add(params["QueueUrl"])
            if operation == "receive_message":
                params = params | {"WaitTimeSeconds": 0}  # Nothing arrives meanwhile.
            with self._world.aws.lock:
                self._world.calls.append(watched)
                self._world.aws.patience.current = self._patience
                try:
                    return getattr(self._client, operation)(**params)
                except ClientError as error:
                    # S3 says that a key is missing only to those who may list the bucket. Others get a 403.
                    if code_of(error) in ("404", "NoSuchKey"):
                        self._require({("s3:ListBucket", _bucket_of(params))})
                    raise

        return call

    def _on_our_clock(self, entry):
        at = self._world.clock.now() + entry["DelaySeconds"] * 1_000_000
        return entry | {"DelaySeconds": 0, "MessageAttributes": {"at": {"DataType": "Number", "StringValue": str(at)}}}
