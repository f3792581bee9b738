"""The floor: a handler that only parses, hashes and makes the fewest store calls. It checks and normalises nothing.

It has the product's own tuned client and threads, so the gap to it is the product's logic alone.
"""

import json
import os
import zlib
from base64 import b64decode
from hashlib import sha256
from typing import Any

import boto3
import msgspec

from catalog_core.aws.clients import make_client
from catalog_core.aws.threads import in_batches, side_by_side

ITEMS, SKUS = os.environ["ITEMS"], os.environ["SKUS"]
client = make_client(boto3.Session(), "dynamodb")
canonical = msgspec.json.Encoder(order="sorted").encode


def handler(event: dict[str, Any], context: object) -> dict[str, Any]:
    print("request")  # The emulator waits 50 ms for a handler that logs nothing.
    client.get_item(TableName=SKUS, Key=key("api key"), ConsistentRead=True)
    body = msgspec.json.decode(event["body"])
    answer = upsert(body["items"]) if "items" in body else get(body["get"]) if "get" in body else page(**body)
    return {"statusCode": 200, "body": msgspec.json.encode(answer).decode()}


def key(name: str) -> dict[str, Any]:
    return {"pk": {"S": str(zlib.crc32(name.encode()) % 16)}, "sk": {"S": name}}


def read(items: Any) -> Any:
    request = {ITEMS: {"Keys": [key(item["externalId"]) for item in items], "ConsistentRead": True}}
    return client.batch_get_item(RequestItems=request)["Responses"][ITEMS]


def upsert(items: list[Any]) -> Any:
    stored = {row["sk"]["S"]: row["hash"]["S"] for rows in side_by_side(read, in_batches(items, 100)) for row in rows}
    creates, updates, results = [], [], []
    for item in items:
        document, before = canonical(item), stored.get(item["externalId"])
        digest = sha256(document).hexdigest()
        results.append({"status": "unchanged" if before == digest else "updated" if before else "created"})
        if before == digest:
            continue
        put = {"TableName": ITEMS, "Item": key(item["externalId"]) | {"hash": {"S": digest}, "doc": {"B": document}}}
        if before:
            condition = {"ExpressionAttributeNames": {"#h": "hash"}, "ExpressionAttributeValues": {":h": {"S": before}}}
            updates.append(put | condition | {"ConditionExpression": "#h = :h"})
        else:
            claim = {"TableName": SKUS, "Item": {"pk": {"S": item["sku"]}, "sk": {"S": "sku"}}}
            creates += [{"Put": step | {"ConditionExpression": "attribute_not_exists(pk)"}} for step in (put, claim)]
    side_by_side(lambda actions: client.transact_write_items(TransactItems=actions), in_batches(creates, 100))
    side_by_side(lambda put: client.put_item(**put), updates)
    return {"data": {"results": results}}


def get(name: str) -> Any:
    return json.loads(
        b64decode(client.get_item(TableName=ITEMS, Key=key(name), ConsistentRead=True)["Item"]["doc"]["B"])
    )


def page(shard: int, after: Any) -> Any:
    answer = client.query(
        TableName=ITEMS,
        KeyConditions={"pk": {"ComparisonOperator": "EQ", "AttributeValueList": [{"S": str(shard)}]}},
        ConsistentRead=True,
        Limit=500,
        **{"ExclusiveStartKey": after} if after else {},
    )
    items = [msgspec.Raw(b64decode(row["doc"]["B"])) for row in answer["Items"]]
    return {"items": items, "after": answer.get("LastEvaluatedKey")}
