"""Sends to an SQS queue."""

import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from catalog_core.aws.clients import busy_as_unavailable, entry_error
from catalog_core.aws.patience import Patience
from catalog_core.aws.threads import in_batches, side_by_side
from catalog_core.base.times import Clock

if TYPE_CHECKING:
    from types_boto3_sqs import SQSClient

# A poll without a wait asks only some of the servers.
_POLL_SECONDS = 1


class Message(NamedTuple):
    catalog: str
    body: str
    delay_seconds: int = 0


class Queue:
    def __init__(self, client: "SQSClient", url: str, clock: Clock, patience: Patience | None = None) -> None:
        self._client = client
        self._url = url
        self._patience = patience or Patience(clock)

    def send(self, messages: Sequence[Message]) -> None:
        side_by_side(lambda batch: self._patience.send_all(self._send_batch, batch), in_batches(messages, 10))

    @busy_as_unavailable()
    def _send_batch(self, messages: Sequence[Message]) -> list[Message]:
        answer = self._client.send_message_batch(
            QueueUrl=self._url,
            # On a standard queue the group makes SQS share the workers fairly between catalogs.
            Entries=[
                {"Id": str(index), "MessageGroupId": catalog, "MessageBody": body, "DelaySeconds": delay}
                for index, (catalog, body, delay) in enumerate(messages)
            ],
        )
        left = []
        for failure in answer.get("Failed", ()):
            if failure["SenderFault"] and failure["Code"] not in ("RequestThrottled", "ThrottlingException"):
                raise entry_error("SendMessageBatch", failure)
            left.append(messages[int(failure["Id"])])
        return left

    @busy_as_unavailable()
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
