"""The tables' streams. A record is committed with its row, and kept until its reader has finished with it."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import msgspec

from catalog_sync.local.dynamo.table import TableChange, key_of
from catalog_sync.local.internals.resources import Reader
from catalog_sync.local.journal import Batch, Journal

Record = dict[str, Any]
RowKey = tuple[str, str]

_MAX_EVENT_BYTES = 6_000_000
_EVENTS_AT_A_TIME = 3
_BY_TTL = {"userIdentity": {"type": "Service", "principalId": "dynamodb.amazonaws.com"}}


class Streams:
    def __init__(self, journal: Journal) -> None:
        self.readers: Sequence[Reader] = ()
        self.news: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._journal = journal
        self._sequence = 0
        self._rows_of_batch: dict[int, list[RowKey]] = {}

    def commit(self, changes: Sequence[TableChange], by_ttl: bool = False) -> None:
        with self._journal.transaction():
            self._journal.write_rows(changes)
            for reader in self.readers:
                records = [self._record(change, reader) for change in changes if change.table.name == reader.source]
                self.add(reader, [record | _BY_TTL for record in records] if by_ttl else records)

    def add(self, reader: Reader, records: list[Record]) -> None:
        wanted = reader.wanted(records) if records else []
        for start in range(0, len(wanted), reader.batch_size):
            batch = wanted[start : start + reader.batch_size]
            batch_id = self._journal.add_batch(reader.name, batch)
            self._rows_of_batch[batch_id] = [key_of(record["dynamodb"]["Keys"]) for record in batch]
            self.news[reader.name].set()

    def waiting(self, reader: Reader) -> list[list[Batch]]:
        """The batches of each event that may be read now.

        As on AWS, where a stream has several shards, a backlog is read side by side. One row's changes stay in order.
        """
        events: list[list[Batch]] = []
        rows_taken: set[RowKey] = set()
        for batches in islice(self._events(reader), _EVENTS_AT_A_TIME):
            if any(batch.id not in self._rows_of_batch for batch in batches):
                return events or [batches]  # It is from before the last start, so it is read alone.
            rows = {row for batch in batches for row in self._rows_of_batch[batch.id]}
            if not rows.isdisjoint(rows_taken):
                break
            events.append(batches)
            rows_taken |= rows
        return events

    def finish(self, batches: Sequence[Batch]) -> None:
        with self._journal.transaction():
            self._journal.remove_batches(batches)
        for batch in batches:
            self._rows_of_batch.pop(batch.id, None)

    def _events(self, reader: Reader) -> Iterator[list[Batch]]:
        """Each has as many batches as one event holds."""
        batches: list[Batch] = []
        count = length = 0
        for batch in self._journal.batches(reader.name):
            if batches and (count + batch.size > reader.batch_size or length + len(batch.records) > _MAX_EVENT_BYTES):
                yield batches
                batches, count, length = [], 0, 0
            batches.append(batch)
            count += batch.size
            length += len(batch.records)
        if batches:
            yield batches

    def _record(self, change: TableChange, reader: Reader) -> Record:
        # From the clock, so that the numbers go on rising after a restart.
        self._sequence = max(self._sequence + 1, time.time_ns())
        content: Record = {
            "ApproximateCreationDateTime": self._sequence // 10**9,
            "Keys": {"pk": {"S": change.pk}, "sk": {"S": change.sk}},
            "SequenceNumber": f"{self._sequence:030}",
            "SizeBytes": 0,
            "StreamViewType": "NEW_AND_OLD_IMAGES",
        }
        if change.old:
            content["OldImage"] = change.old
        if change.new:
            content["NewImage"] = change.new
        return {
            "eventID": f"{self._sequence:032x}",
            "eventName": "REMOVE" if not change.new else "MODIFY" if change.old else "INSERT",
            "eventVersion": "1.1",
            "eventSource": "aws:dynamodb",
            "eventSourceARN": reader.source_arn,
            "awsRegion": "us-east-1",
            "dynamodb": content,
        }


def event_of(batches: Sequence[Batch]) -> dict[str, Any]:
    return {"Records": [msgspec.Raw(batch.records) for batch in batches]}
