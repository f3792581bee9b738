"""ministack's SQS. The journal has each message as it was sent, so after a restart one in flight is due again."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ministack.services import sqs

from catalog_sync.local.asgi import Answer, unavailable
from catalog_sync.local.disk import DiskError
from catalog_sync.local.internals.resources import Reader
from catalog_sync.local.journal import Journal

Event = dict[str, Any]


class Queues:
    def __init__(self, journal: Journal) -> None:
        self.news: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._journal = journal
        self._saved: defaultdict[str, set[str]] = defaultdict(set)
        self._ministack = sqs.handle_request
        sqs.handle_request = self._handle_request

    def load(self) -> None:
        for name, queue in _queues().items():
            queue["messages"] = self._journal.messages(name)
            self._saved[name] = {message["id"] for message in queue["messages"]}

    def receive(self, reader: Reader) -> Event | None:
        messages = sqs._receive_messages_for_esm(sqs._queue_url(reader.source), reader.batch_size)
        # Some may have become dead letters.
        self._save_if_possible()
        return {"Records": [_record(message, reader) for message in messages]} if messages else None

    def seconds_to_next(self, reader: Reader) -> float | None:
        times = [message["visible_at"] for message in _queues()[reader.source]["messages"]]
        return max(0.0, float(min(times)) - time.time()) if times else None

    def delete(self, reader: Reader, event: Event) -> None:
        handles = {record["receiptHandle"] for record in event["Records"]}
        sqs._delete_messages_for_esm(sqs._queue_url(reader.source), handles)
        self._save_if_possible()

    def give_back(self, reader: Reader, event: Event, delay: Callable[[int], float], is_counted: bool) -> None:
        """`delay` gets the number of times that the message has been received."""
        handles = {record["receiptHandle"] for record in event["Records"]}
        for message in _queues()[reader.source]["messages"]:
            if message["receipt_handle"] in handles:
                message["receive_count"] -= not is_counted
                message["visible_at"] = time.time() + delay(message["receive_count"])

    async def _handle_request(self, method: str, path: str, headers: dict[str, str], body: bytes, query: Any) -> Answer:
        answer: Answer = await self._ministack(method, path, headers, body, query)
        try:
            self._save()
        except DiskError as error:
            # Take back what this request sent.
            for name, queue in _queues().items():
                saved = self._saved[name]
                queue["messages"] = [kept for kept in queue["messages"] if kept["id"] in saved or kept["receive_count"]]
            return unavailable(error)
        return answer

    def _save(self) -> None:
        now = {name: {message["id"]: message for message in queue["messages"]} for name, queue in _queues().items()}
        changed = {name: messages for name, messages in now.items() if messages.keys() != self._saved[name]}
        if not changed:
            return
        with self._journal.transaction():
            for name, messages in changed.items():
                added = [message for id, message in messages.items() if id not in self._saved[name]]
                self._journal.write_messages(name, added, removed=self._saved[name] - messages.keys())
        for name, messages in changed.items():
            self._saved[name] = set(messages)
            self.news[name].set()

    def _save_if_possible(self) -> None:
        """The next save catches up. Until then, a restart would only deliver a message again."""
        with suppress(DiskError):
            self._save()


def _queues() -> dict[str, dict[str, Any]]:
    return {queue["name"]: queue for queue in sqs._queues.values()}


def _record(message: dict[str, Any], reader: Reader) -> dict[str, Any]:
    attributes = {
        "ApproximateReceiveCount": str(message["receive_count"]),
        "SentTimestamp": str(int(message["sent_at"] * 1000)),
    }
    return {
        "messageId": message["id"],
        "receiptHandle": message["receipt_handle"],
        "body": message["body"],
        "attributes": attributes,
        "messageAttributes": {},
        "eventSource": "aws:sqs",
        "eventSourceARN": reader.source_arn,
    }
