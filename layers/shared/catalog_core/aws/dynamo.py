"""A DynamoDB table. Rows are in the wire format, which is also that of stream records."""

import os
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from botocore.exceptions import ClientError

from catalog_core.aws.clients import busy_as_unavailable, code_of, tries
from catalog_core.aws.threads import in_batches, side_by_side
from catalog_core.base.times import SECOND, Clock

Row = dict[str, Any]
Condition = dict[str, Any]
Action = dict[str, Any]

MAX_ACTIONS = 100
_LOST_RACE = {
    "ConditionalCheckFailedException",
    "TransactionCanceledException",
    "TransactionConflictException",
    "TransactionInProgressException",
}


class Key(NamedTuple):
    pk: str
    sk: str

    @classmethod
    def of(cls, row: Row) -> "Key":
        return cls(row["pk"]["S"], row["sk"]["S"])

    def wire(self) -> Row:
        return {"pk": {"S": self.pk}, "sk": {"S": self.sk}}


def new_revision() -> str:
    """Random, so that a writer whose answer was lost can recognise its own write."""
    return os.urandom(8).hex()


def at_revision(revision: str | None) -> Condition:
    """The row is still as it was read. None stands for no row."""
    if revision:
        return {"ConditionExpression": "rev = :rev", "ExpressionAttributeValues": {":rev": {"S": revision}}}
    return {"ConditionExpression": "attribute_not_exists(pk)"}


def expiry(at: int) -> Row:
    return {"N": str(at // SECOND)}


def has_expired(row: Row, now: int) -> bool:
    return "expires" in row and int(row["expires"]["N"]) <= now // SECOND


class Table:
    """Reads are strongly consistent, except those of an index."""

    def __init__(self, client: Any, name: str, clock: Clock) -> None:
        self._client = client
        self.name = name
        self.clock = clock

    def _call(self, operation: str, **params: object) -> dict[str, Any]:
        with busy_as_unavailable():
            answer: dict[str, Any] = getattr(self._client, operation)(**params)
        return answer

    def get(self, key: Key) -> Row | None:
        return self._call("get_item", TableName=self.name, Key=key.wire(), ConsistentRead=True).get("Item")

    def get_many(self, keys: Sequence[Key]) -> list[Row]:
        """The rows that exist, in any order. The keys must be distinct."""
        return [row for rows in side_by_side(self._get_batch, in_batches(keys, 100)) for row in rows]

    def _get_batch(self, keys: Sequence[Key]) -> list[Row]:
        rows: list[Row] = []
        left = [key.wire() for key in keys]
        for _ in tries(self.clock):
            answer = self._call("batch_get_item", RequestItems={self.name: {"Keys": left, "ConsistentRead": True}})
            rows += answer["Responses"].get(self.name, ())
            left = answer.get("UnprocessedKeys", {}).get(self.name, {}).get("Keys")
            if not left:
                break
        return rows

    def put(self, row: Row, condition: Condition) -> bool:
        return self._on_condition("put_item", TableName=self.name, Item=row, **condition)

    def delete(self, key: Key, condition: Condition) -> bool:
        return self._on_condition("delete_item", TableName=self.name, Key=key.wire(), **condition)

    def _on_condition(self, operation: str, **params: object) -> bool:
        try:
            self._call(operation, **params)
        except ClientError as error:
            if code_of(error) in _LOST_RACE:
                return False
            raise
        return True

    def write_many(self, puts: Sequence[Row], deletes: Sequence[Key] = ()) -> None:
        requests: list[Action] = [{"PutRequest": {"Item": row}} for row in puts]
        requests += [{"DeleteRequest": {"Key": key.wire()}} for key in deletes]
        side_by_side(self._write_batch, in_batches(requests, 25))

    def _write_batch(self, left: Sequence[Action]) -> None:
        for _ in tries(self.clock):
            answer = self._call("batch_write_item", RequestItems={self.name: left})
            left = answer.get("UnprocessedItems", {}).get(self.name)
            if not left:
                break

    def add_one(self, key: Key, expires: int) -> int:
        answer = self._call(
            "update_item",
            TableName=self.name,
            Key=key.wire(),
            UpdateExpression="ADD tally :one SET expires = :expires",
            ExpressionAttributeValues={":one": {"N": "1"}, ":expires": expiry(expires)},
            ReturnValues="ALL_NEW",
        )
        return int(answer["Attributes"]["tally"]["N"])

    def put_action(self, row: Row, condition: Condition) -> Action:
        return {"Put": {"TableName": self.name, "Item": row, **condition}}

    def delete_action(self, key: Key) -> Action:
        return {"Delete": {"TableName": self.name, "Key": key.wire()}}

    def transact(self, actions: Sequence[Action]) -> bool:
        """Writes all or none. False where a condition failed or another writer was in the way."""
        return self._on_condition("transact_write_items", TransactItems=actions)

    def query(
        self, pk: str, *, prefix: str = "", after: str | None = None, limit: int | None = None, descending: bool = False
    ) -> tuple[list[Row], str | None]:
        """A page of a partition, and the sort key to go on after."""
        params = _in_partition(pk, prefix) | {"ScanIndexForward": not descending}
        if after:
            params["ExclusiveStartKey"] = Key(pk, after).wire()
        if limit:
            params["Limit"] = limit
        answer = self._call("query", TableName=self.name, **params)
        last = answer.get("LastEvaluatedKey")
        return answer["Items"], last["sk"]["S"] if last else None

    def partition(self, pk: str) -> Iterator[Row]:
        return (row for page in self._pages("query", _in_partition(pk)) for row in page["Items"])

    def count(self, pk: str) -> int:
        return sum(page["Count"] for page in self._pages("query", _in_partition(pk) | {"Select": "COUNT"}))

    def scan(self) -> Iterator[list[Row]]:
        return (page["Items"] for page in self._pages("scan", {"ConsistentRead": True}))

    def due(self, lane: str, until: int, page_size: int) -> Iterator[tuple[Key, int]]:
        """The lane's rows with their due times, earliest first."""
        params = {
            "IndexName": "due",
            "KeyConditions": {"lane": _is("EQ", {"S": lane}), "dueAt": _is("LE", {"N": str(until)})},
            "Limit": page_size,
        }
        return ((Key.of(row), int(row["dueAt"]["N"])) for page in self._pages("query", params) for row in page["Items"])

    def _pages(self, operation: str, params: dict[str, Any]) -> Iterator[dict[str, Any]]:
        while True:
            page = self._call(operation, TableName=self.name, **params)
            yield page
            if not page.get("LastEvaluatedKey"):
                return
            params = params | {"ExclusiveStartKey": page["LastEvaluatedKey"]}


def _in_partition(pk: str, prefix: str = "") -> dict[str, Any]:
    conditions = {"pk": _is("EQ", {"S": pk})} | ({"sk": _is("BEGINS_WITH", {"S": prefix})} if prefix else {})
    return {"KeyConditions": conditions, "ConsistentRead": True}


def _is(operator: str, value: Row) -> Condition:
    """DynamoDB's older form of a key condition. The local stack would parse an expression again for every row."""
    return {"ComparisonOperator": operator, "AttributeValueList": [value]}
