"""A DynamoDB table. Rows are in the wire format, which is also that of stream records."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Any, NamedTuple

from botocore.exceptions import ClientError

from catalog_core.aws import partiql
from catalog_core.aws.clients import busy_as_unavailable, code_of, send_all, tries
from catalog_core.aws.threads import in_batches, side_by_side
from catalog_core.base.errors import Unavailable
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
# How one statement of a batch fails.
_LOST = {"ConditionalCheckFailed", "DuplicateItem", "TransactionConflict"}
_BUSY = {"ThrottlingError", "ProvisionedThroughputExceeded", "RequestLimitExceeded", "InternalServerError"}
_LOWEST_KEY = "\x00"


class Written(Enum):
    YES = auto()
    # The condition failed, or another writer was in the way.
    NO = auto()
    # The store was busy or did not answer. The write may have happened.
    UNAVAILABLE = auto()


class ConditionalPut(NamedTuple):
    row: Row
    # That of the stored row. None stands for no row.
    revision: str | None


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

    def put_each(self, puts: Sequence[ConditionalPut], attributes: Collection[str]) -> list[Written]:
        """Writes each row on its own condition. Their keys must be distinct.

        `attributes` names all that such a row may have besides its key. A write whose answer was lost can give NO,
        so the writer reads again and looks for its own revision.
        """
        if unknown := {name for put in puts for name in put.row} - {"pk", "sk", *attributes}:
            raise ValueError(f"a later write would not remove {sorted(unknown)}: add them to the attributes")
        if len(puts) == 1:
            return [self._put_one(puts[0])]
        statements = [
            partiql.replace(self.name, row, revision, attributes) if revision else partiql.insert(self.name, row)
            for row, revision in puts
        ]
        return [result for batch in side_by_side(self._execute, list(partiql.batches(statements))) for result in batch]

    def _put_one(self, put: ConditionalPut) -> Written:
        try:
            return Written.YES if self.put(put.row, at_revision(put.revision)) else Written.NO
        except Unavailable:
            return Written.UNAVAILABLE

    def _execute(self, statements: Sequence[partiql.Statement]) -> list[Written]:
        results = [Written.UNAVAILABLE] * len(statements)

        def send(positions: Sequence[int]) -> list[int]:
            answer = self._call("batch_execute_statement", Statements=[statements[at] for at in positions])
            for at, response in zip(positions, answer["Responses"], strict=True):
                results[at] = _outcome(response.get("Error"))
            return [at for at in positions if results[at] is Written.UNAVAILABLE]

        with suppress(Unavailable):
            send_all(self.clock, send, range(len(statements)))
        return results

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
        self,
        pk: str,
        *,
        prefix: str = "",
        after: str | None = None,
        through: str | None = None,
        limit: int | None = None,
        descending: bool = False,
    ) -> tuple[list[Row], str | None]:
        """A page of a partition, and the sort key to go on after. `through` is the highest sort key to give."""
        # DynamoDB refuses bounds that cross, and a start outside them.
        if through is not None and through < (prefix or _LOWEST_KEY):
            return [], None
        params = _in_partition(pk, prefix, through) | {"ScanIndexForward": not descending}
        if after:
            below = after < prefix
            above = (after > prefix and not after.startswith(prefix)) or (through is not None and after > through)
            if below if descending else (above or after == through):
                return [], None
            if not below and not above:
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
            "KeyConditionExpression": "lane = :lane AND dueAt <= :until",
            "ExpressionAttributeValues": {":lane": {"S": lane}, ":until": {"N": str(until)}},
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


def _in_partition(pk: str, prefix: str = "", through: str | None = None) -> dict[str, Any]:
    expression, values = "pk = :pk", {":pk": pk}
    if through is not None and through.startswith(prefix):
        expression += " AND sk BETWEEN :a AND :b"
        values |= {":a": prefix or _LOWEST_KEY, ":b": through}
    elif prefix:
        expression += " AND begins_with(sk, :x)"
        values |= {":x": prefix}
    return {
        "KeyConditionExpression": expression,
        "ExpressionAttributeValues": {name: {"S": value} for name, value in values.items()},
        "ConsistentRead": True,
    }


def _outcome(error: dict[str, Any] | None) -> Written:
    if not error:
        return Written.YES
    if error["Code"] in _LOST:
        return Written.NO
    if error["Code"] in _BUSY:
        return Written.UNAVAILABLE
    raise ClientError({"Error": {"Code": error["Code"], "Message": error.get("Message", "")}}, "BatchExecuteStatement")
