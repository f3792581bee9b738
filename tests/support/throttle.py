"""DynamoDB's limits on writes, for moto, on the world's clock."""

import json
import time
from collections import Counter
from math import ceil

from moto.dynamodb.exceptions import ERROR_TYPE_PREFIX, DynamodbException, TransactionCanceledException
from moto.dynamodb.models import DynamoDBBackend
from moto.dynamodb.responses import DynamoHandler

from catalog_core.base.times import SECOND
from tests.support import partiql


class Throttle:
    """From now on a write past the rates is refused, a sleep moves the clock, and a function has only its Timeout.

    The rates are write units a second. Nothing is saved up at the start, so that even a small test meets them.
    """

    def __init__(self, world, monkeypatch, partition_rate=1000, table_rate=4000):
        self.refused = Counter()
        self._world, self._rates = world, (table_rate, partition_rate)
        self._started = world.clock.now()
        self._paid_until = {}
        monkeypatch.setattr(world.clock, "sleep", self._sleep)
        monkeypatch.setattr(world.aws, "limits_time", True)
        for target, name, gate in [
            (DynamoHandler, "put_item", self._one),
            (DynamoHandler, "update_item", self._one),
            (DynamoHandler, "delete_item", self._one),
            (DynamoHandler, "batch_write_item", self._batch),
            (DynamoHandler, "transact_write_items", self._transaction),
            (DynamoDBBackend, "batch_execute_statement", self._statements),
        ]:
            monkeypatch.setattr(target, name, _behind(gate, getattr(target, name)))

    def _sleep(self, seconds):
        """Threads that sleep at the same time share that time."""
        clock = self._world.clock
        wakes_at = clock.now() + round(seconds * SECOND)
        time.sleep(seconds / 100)
        with self._world.aws.lock:
            clock.advance(max(0, wakes_at - clock.now()))

    def _has_room(self, table, row):
        now = self._world.clock.now()
        return all(self._paid_until.get(limit, self._started) <= now for limit in _limits(table, row))

    def _charge(self, table, row, price=1):
        units = price * ceil(len(json.dumps(row, default=str)) / 1024)
        for limit, rate in zip(_limits(table, row), self._rates, strict=True):
            # At most one second's worth is saved up.
            since = max(self._paid_until.get(limit, self._started), self._world.clock.now() - SECOND)
            self._paid_until[limit] = since + units * SECOND // rate

    def _admit(self, table, row):
        if not self._has_room(table, row):
            self.refused[table] += 1
            return False
        self._charge(table, row)
        return True

    def _one(self, serve, handler):
        if not self._admit(handler.body["TableName"], _row_of(handler.body)):
            raise _throttled()
        return serve(handler)

    def _batch(self, serve, handler):
        ((table, requests),) = handler.body["RequestItems"].items()
        taken, left = [], []
        for request in requests:
            (taken if self._admit(table, _row_of(*request.values())) else left).append(request)
        if not taken:
            raise _throttled()
        handler.body["RequestItems"] = {table: taken}
        answer = serve(handler)
        answer.result["UnprocessedItems"] = {table: left} if left else {}
        return answer

    def _transaction(self, serve, handler):
        actions = [action for entry in handler.body["TransactItems"] for action in entry.values()]
        writes = [(action["TableName"], _row_of(action)) for action in actions]
        room = [self._has_room(*write) for write in writes]
        if not all(room):
            self.refused.update(table for table, _ in writes)
            raise TransactionCanceledException([(None if fits else "ThrottlingError", "", None) for fits in room])
        for write in writes:
            self._charge(*write, price=2)
        return serve(handler)

    def _statements(self, serve, backend, statements):
        def answer(statement):
            parsed = partiql.parse(statement)
            if self._admit(parsed.table, parsed.values):
                return serve(backend, [statement])[0]
            return {"Error": {"Code": "ThrottlingError"}}

        return [answer(statement) for statement in statements]


def _behind(gate, serve):
    return lambda *arguments: gate(serve, *arguments)


def _row_of(write):
    return write.get("Item") or write["Key"]


def _limits(table, row):
    return table, (table, row["pk"]["S"])


def _throttled():
    return DynamodbException(ERROR_TYPE_PREFIX + "ThrottlingException", "Throughput exceeds the current capacity")
