"""`Idempotency-Key`: a repeated request gets what the first one created."""

from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple, TypeVar

import msgspec

from catalog_core.aws.clients import tries
from catalog_core.aws.dynamo import Action, Table
from catalog_core.base.errors import Conflict, Unprocessable
from catalog_core.base.jsonio import dumps_sorted
from catalog_core.base.records import Record
from catalog_core.base.times import DAY
from catalog_core.storage import formats
from catalog_core.storage.record_store import RecordStore, from_json

R = TypeVar("R", bound=Record)


class Attempt(NamedTuple):
    idempotency_key: str
    body: object


class Receipt(Record, frozen=True, kw_only=True):
    kind = "receipt"
    catalog: str
    key_digest: str
    body_digest: str
    created_at: int
    resource: str = ""
    resource_format: int = 1

    @property
    def key(self) -> tuple[str, str]:
        return f"{self.catalog}#receipt#{self.key_digest}", "receipt"

    @property
    def expires_at(self) -> int:
        return self.created_at + DAY


def create_once(
    table: Table, catalog: str, attempt: Attempt | None, resource: R, also_write: Callable[[], list[Action]] = list
) -> R:
    """Stores `resource`, or returns the one that an earlier request with this key created, as it was then."""
    receipts = RecordStore(table, Receipt)
    receipt = attempt and Receipt(
        catalog=catalog,
        key_digest=sha256(dumps_sorted(attempt.idempotency_key)).hexdigest(),
        body_digest=sha256(dumps_sorted(attempt.body)).hexdigest(),
        created_at=table.clock.now(),
        resource=msgspec.json.encode(resource).decode(),
        resource_format=formats.CURRENT,
    )
    for _ in tries(table.clock, 20):
        try:
            actions = [RecordStore(table, type(resource)).put_action(resource), *also_write()]
            refusal = None
        except Conflict as error:
            # Not yet: the last slot may have gone to the first request with this key.
            refusal = error
        if receipt and (earlier := receipts.get(receipt.key)):
            if earlier.body_digest != receipt.body_digest:
                raise Unprocessable("This Idempotency-Key was used with another body. Use a new key for a new request.")
            return from_json(earlier.resource, earlier.resource_format, type(resource))
        if refusal:
            raise refusal
        if table.transact([*actions, receipts.put_action(receipt)] if receipt else actions):
            break
    return resource
