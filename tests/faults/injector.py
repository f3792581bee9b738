"""Makes one AWS call go wrong, from botocore's hooks, so that the clients' own retries and parsing take part."""

import json
from contextlib import contextmanager

from botocore.awsrequest import AWSResponse

from tests.support.world import Died

FAULTS = ("die before", "die after", "throttle", "answer lost", "partly done", "conflict")
_BATCHES = {"BatchGetItem": "UnprocessedKeys", "BatchWriteItem": "UnprocessedItems"}


def applies(fault, operation):
    if fault == "partly done":
        return operation in (*_BATCHES, "SendMessageBatch", "BatchExecuteStatement")
    if fault == "conflict":
        return operation in ("PutItem", "DeleteItem", "TransactWriteItems", "BatchExecuteStatement")
    # A read that is lost after it was served is no different from one that never left.
    return fault in ("die before", "throttle") or not operation.startswith(("Get", "BatchGet", "Query", "Head", "List"))


class Injector:
    """Counts the calls, and spoils the one at `position`. Calls are made one at a time here, so it needs no lock."""

    def __init__(self, fault=None, position=None):
        self.fault, self.position = fault, position
        self.operations, self.struck, self.dead = [], False, False
        self._now = self._left_out = None

    @contextmanager
    def on(self, aws):
        hooks = {"before-call": self._start, "needs-retry": self._retry, "after-call": self._end}
        # For each service by name, which puts them after the hook that encodes DynamoDB's body.
        wired = [
            (client.meta.events, f"{event}.{name}", hook)
            for name, client in aws.clients.items()
            for event, hook in hooks.items()
        ]
        for events, name, hook in wired:
            (events.register_first if "needs-retry" in name else events.register)(name, hook)
        try:
            yield self
        finally:
            for events, name, hook in wired:
                events.unregister(name, hook)

    def _start(self, model, params, **_):
        if self.dead:
            raise Died  # Its other threads die with it.
        self._now = self._left_out = None
        if len(self.operations) == self.position and applies(self.fault, model.name):
            self._now, self.struck = self.fault, True
        self.operations.append(model.name)
        if self._now == "die before":
            self.dead = True
            raise Died
        if self._now in ("partly done", "conflict") and model.name == "BatchExecuteStatement":
            return self._fail_half(params, "TransactionConflict" if self._now == "conflict" else "ThrottlingError")
        if self._now == "partly done":
            return self._leave_out_half(model.name, params)
        if self._now in ("throttle", "conflict"):
            return self._refusal(model)
        return None

    def _refusal(self, model):
        """As the caller sees it once botocore has stopped retrying."""
        if self._now == "conflict":
            status, code = (
                400,
                "TransactionCanceledException" if "Transact" in model.name else "TransactionConflictException",
            )
        else:
            status, code = (
                (503, "SlowDown") if model.service_model.service_name == "s3" else (400, "ThrottlingException")
            )
        return AWSResponse("", status, {}, None), {
            "CancellationReasons": [{"Code": "TransactionConflict"}] if code == "TransactionCanceledException" else [],
            "Error": {"Code": code},
            "ResponseMetadata": {"HTTPStatusCode": status},
        }

    def _fail_half(self, params, code):
        """Statements fail one by one, in an answer of 200."""
        body = json.loads(params["body"])
        statements = body["Statements"]
        half = len(statements) // 2
        self._left_out = {"Responses": [{"Error": {"Code": code}} for _ in statements[half:]]}
        params["body"] = json.dumps(body | {"Statements": statements[:half]}).encode()
        return None if half else (AWSResponse("", 200, {}, None), {"Responses": []})

    def _leave_out_half(self, operation, params):
        body = json.loads(params["body"])
        if operation == "SendMessageBatch":
            entries = body["Entries"]
        else:
            ((table, request),) = body["RequestItems"].items()
            entries = request["Keys"] if operation == "BatchGetItem" else request
        rest = entries[len(entries) // 2 :]
        del entries[len(entries) // 2 :]
        if operation == "SendMessageBatch":
            self._left_out = {"Failed": [{"Id": entry["Id"], "SenderFault": False, "Code": "Busy"} for entry in rest]}
        else:
            self._left_out = {_BATCHES[operation]: {table: {"Keys": rest} if operation == "BatchGetItem" else rest}}
        params["body"] = json.dumps(body).encode()
        return None if entries else (AWSResponse("", 200, {}, None), {"Responses": {}})

    def _retry(self, attempts, **_):
        # The call was served, and botocore sends it again at once, as after a timeout.
        return 0 if self._now == "answer lost" and attempts == 1 else None

    def _end(self, parsed, **_):
        for name, entries in (self._left_out or {}).items():
            parsed[name] = parsed[name] + entries if name == "Responses" else entries
        if self._now == "die after":
            self.dead = True
            raise Died
