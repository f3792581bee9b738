"""Sends to an SQS queue."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from catalog_core.aws.clients import tries
from catalog_core.aws.threads import in_batches, side_by_side
from catalog_core.base.times import Clock

# A poll without a wait asks only some of the servers.
_POLL_SECONDS = 1


class Message(NamedTuple):
    catalog: str
    body: str
    delay_seconds: int = 0


class Queue:
    def __init__(self, client: Any, url: str, clock: Clock) -> None:
        self._client = client
        self._url = url
        self._clock = clock

    def send(self, messages: Sequence[Message]) -> None:
        side_by_side(self._send_batch, in_batches(messages, 10))

    def _send_batch(self, messages: Sequence[Message]) -> None:
        # On a standard queue the group makes SQS share the workers fairly between catalogs.
        left = [
            {"Id": str(index), "MessageGroupId": catalog, "MessageBody": body, "DelaySeconds": delay}
            for index, (catalog, body, delay) in enumerate(messages)
        ]
        for _ in tries(self._clock):
            answer = self._client.send_message_batch(QueueUrl=self._url, Entries=left)
            failed = {entry["Id"] for entry in answer.get("Failed", ())}
            left = [entry for entry in left if entry["Id"] in failed]
            if not left:
                break

    def replay_dead_letters(self) -> int:
        attributes = self._client.get_queue_attributes(QueueUrl=self._url, AttributeNames=["RedrivePolicy"])
        name = json.loads(attributes["Attributes"]["RedrivePolicy"])["deadLetterTargetArn"].rpartition(":")[2]
        url, replayed = self._client.get_queue_url(QueueName=name)["QueueUrl"], 0
        while letters := self._client.receive_message(
            QueueUrl=url,
            MaxNumberOfMessages=10,
            WaitTimeSeconds=_POLL_SECONDS,
            MessageSystemAttributeNames=["MessageGroupId"],
        ).get("Messages"):
            for letter in letters:
                self.send([Message(letter.get("Attributes", {}).get("MessageGroupId", "replayed"), letter["Body"])])
                self._client.delete_message(QueueUrl=url, ReceiptHandle=letter["ReceiptHandle"])
            replayed += len(letters)
        return replayed
