"""A DynamoDB table. Rows are in the wire format, which is also that of stream records."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum, auto
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, NamedTuple
from uuid import uuid4

from botocore.exceptions import ClientError

from catalog_core.aws import partiql
from catalog_core.aws.clients import busy_as_unavailable, code_of, entry_error
from catalog_core.aws.dynamo_client import DynamoClient
from catalog_core.aws.key_range import KeyRange
from catalog_core.aws.patience import Patience
from catalog_core.aws.threads import in_batches, side_by_side
from catalog_core.base.errors import Unavailable
from catalog_core.base.times import SECOND, Clock

if TYPE_CHECKING:
    from types_boto3_dynamodb.type_defs import BatchStatementRequestTypeDef as Statement

Row = dict[str, Any]
Condition = dict[str, Any]
Action = dict[str, Any]

MAX_ACTIONS = 100
_LOST_RACE = {"ConditionalCheckFailedException", "TransactionConflictException"}
# How one statement of a batch, or one action of a transaction, fails.
_LOST = {"ConditionalCheckFailed", "DuplicateItem", "TransactionConflict"}
_BUSY = {"ThrottlingError", "ProvisionedThroughputExceeded", "RequestLimitExceeded", "InternalServerError"}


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

    def __init__(self, client: DynamoClient, name: str, clock: Clock, patience: Patience | None = None) -> None:
        self._client = client
        self._patience = patience or Patience(clock)
        self.name = name
        self.clock = clock

    @busy_as_unavailable()
    def get(self, key: Key) -> Row | None:
        row: Row | None = self._client.get_item(TableName=self.name, Key=key.wire(), ConsistentRead=True).get("Item")
        return row

    def get_many(self, keys: Sequence[Key]) -> list[Row]:
        """The rows that exist, in any order. The keys must be distinct."""
        return [row for rows in side_by_side(self._get_batch, in_batches(keys, 100)) for row in rows]

    @busy_as_unavailable()
    def _get_batch(self, keys: Sequence[Key]) -> list[Row]:
        rows: list[Row] = []

        def send(left: Sequence[Row]) -> Sequence[Row]:
            answer = self._client.batch_get_item(RequestItems={self.name: {"Keys": left, "ConsistentRead": True}})
            rows.extend(answer["Responses"].get(self.name, ()))
            unread = answer.get("UnprocessedKeys", {}).get(self.name)
            return unread["Keys"] if unread else []

        self._patience.send_all(send, [key.wire() for key in keys])
        return rows

    def put(self, row: Row, condition: Condition) -> bool:
        return _on_condition(lambda: self._client.put_item(TableName=self.name, Item=row, **condition))

    def put_each(self, puts: Iterable[ConditionalPut], attributes: tuple[str, ...]) -> list[Written]:
        """Writes each row on its own condition. Their keys must be distinct.

        `attributes` names all that such a row may have besides its key. A write whose answer was lost can give NO,
        so the writer reads again and looks for its own revision.
        """
        puts = iter(puts)
        first_two = list(islice(puts, 2))
        if len(first_two) < 2:
            return [self._put_one(put, attributes) for put in first_two]
        statements = (partiql.put(self.name, row, revision, attributes) for row, revision in chain(first_two, puts))
        return [result for batch in side_by_side(self._execute, partiql.batches(statements)) for result in batch]

    def _put_one(self, put: ConditionalPut, attributes: tuple[str, ...]) -> Written:
        partiql.check_names(put.row, attributes)
        try:
            return Written.YES if self.put(put.row, at_revision(put.revision)) else Written.NO
        except Unavailable:
            return Written.UNAVAILABLE

    def _execute(self, statements: Sequence["Statement"]) -> list[Written]:
        results = [Written.UNAVAILABLE] * len(statements)

        @busy_as_unavailable()
        def send(positions: Sequence[int]) -> list[int]:
            answer = self._client.batch_execute_statement(Statements=[statements[at] for at in positions])
            for at, response in zip(positions, answer["Responses"], strict=True):
                results[at] = _outcome("BatchExecuteStatement", response.get("Error"))
            return [at for at in positions if results[at] is Written.UNAVAILABLE]

        with suppress(Unavailable):
            self._patience.send_all(send, range(len(statements)))
        return results

    def delete(self, key: Key, condition: Condition) -> bool:
        return _on_condition(lambda: self._client.delete_item(TableName=self.name, Key=key.wire(), **condition))

    def write_many(self, puts: Sequence[Row], deletes: Sequence[Key] = ()) -> None:
        requests: list[Action] = [{"PutRequest": {"Item": row}} for row in puts]
        requests += [{"DeleteRequest": {"Key": key.wire()}} for key in deletes]
        side_by_side(lambda batch: self._patience.send_all(self._write_batch, batch), in_batches(requests, 25))

    @busy_as_unavailable()
    def _write_batch(self, requests: Sequence[Any]) -> Sequence[Any]:
        answer = self._client.batch_write_item(RequestItems={self.name: requests})
        return list(answer.get("UnprocessedItems", {}).get(self.name, ()))

    @busy_as_unavailable()
    def add_one(self, key: Key, expires: int) -> int:
        answer = self._client.update_item(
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
        for _ in self._patience.attempts():
            if (written := self._transact_once(actions)) is not Written.UNAVAILABLE:
                break
        return written is Written.YES

    @busy_as_unavailable()
    def _transact_once(self, actions: Sequence[Any]) -> Written:
        try:
            # With the token, DynamoDB knows a call that is sent again after a lost answer.
            self._client.transact_write_items(TransactItems=actions, ClientRequestToken=str(uuid4()))
        except ClientError as error:
            reasons = error.response.get("CancellationReasons", ())
            outcomes = {_outcome("TransactWriteItems", reason) for reason in reasons}
            # With a failed condition, it would be in vain to wait for the throttled actions.
            for outcome in (Written.NO, Written.UNAVAILABLE):
                if outcome in outcomes:
                    return outcome
            raise
        return Written.YES

    @busy_as_unavailable()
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
        keys = KeyRange(pk, prefix, through)
        if not keys.has_more(after, descending):
            return [], None
        params: dict[str, Any] = keys.params() | {"ScanIndexForward": not descending}
        if after and keys.has(after):
            params["ExclusiveStartKey"] = Key(pk, after).wire()
        if limit:
            params["Limit"] = limit
        answer = self._client.query(TableName=self.name, **params)
        last = answer.get("LastEvaluatedKey")
        return answer["Items"], last["sk"]["S"] if last else None

    def partition(self, pk: str) -> Iterator[Row]:
        return (row for page in self._pages(self._client.query, KeyRange(pk).params()) for row in page["Items"])

    def count(self, pk: str) -> int:
        pages = self._pages(self._client.query, KeyRange(pk).params() | {"Select": "COUNT"})
        return sum(page["Count"] for page in pages)

    def scan(self) -> Iterator[list[Row]]:
        return (page["Items"] for page in self._pages(self._client.scan, {"ConsistentRead": True}))

    def due(self, lane: str, until: int, page_size: int) -> Iterator[tuple[Key, int]]:
        """The lane's rows with their due times, earliest first."""
        params = {
            "IndexName": "due",
            "KeyConditionExpression": "lane = :lane AND dueAt <= :until",
            "ExpressionAttributeValues": {":lane": {"S": lane}, ":until": {"N": str(until)}},
            "Limit": page_size,
        }
        pages = self._pages(self._client.query, params)
        return ((Key.of(row), int(row["dueAt"]["N"])) for page in pages for row in page["Items"])

    def _pages(self, read: Callable[..., Mapping[str, Any]], params: dict[str, Any]) -> Iterator[Mapping[str, Any]]:
        while True:
            with busy_as_unavailable():
                page = read(TableName=self.name, **params)
            yield page
            if not page.get("LastEvaluatedKey"):
                return
            params = params | {"ExclusiveStartKey": page["LastEvaluatedKey"]}


@busy_as_unavailable()
def _on_condition(write: Callable[[], object]) -> bool:
    try:
        write()
    except ClientError as error:
        if code_of(error) in _LOST_RACE:
            return False
        raise
    return True


def _outcome(operation: str, error: Mapping[str, Any] | None) -> Written:
    if not error or error["Code"] == "None":
        return Written.YES
    if error["Code"] in _LOST:
        return Written.NO
    if error["Code"] in _BUSY:
        return Written.UNAVAILABLE
    raise entry_error(operation, error)
