"""The webhook worker: sends the deliveries that are due to one webhook."""

import random
from collections import Counter
from contextlib import closing
from functools import partial
from threading import Lock

from catalog_core.aws.runtime import Runtime
from catalog_core.aws.telemetry import count, logger
from catalog_core.base.times import HOUR, SECOND
from catalog_core.base.urls import parse_http_url
from catalog_core.lanes.rules import lane_parts
from catalog_core.lanes.turn import Turn, turn_at
from catalog_core.outbound.connections import OutboundError
from catalog_core.outbound.http import Outbound, retry_after
from catalog_core.webhooks import rules
from catalog_core.webhooks.rules import Answer, Delivery, Webhook
from catalog_core.webhooks.signing import signed_headers
from catalog_core.webhooks.store import deliveries_of, webhooks_of

IN_FLIGHT = 10
ANSWER_SECONDS = 5.0
# The function's timeout, in template.yaml, lies between these two.
TURN = 20 * SECOND
LEASE = 70 * SECOND
_LONGEST_PAUSE = HOUR


def deliver_lane(runtime: Runtime, lane: str, answer_seconds: float = ANSWER_SECONDS) -> None:
    with turn_at(runtime, lane, deliveries_of(runtime), TURN, LEASE) as turn:
        if turn:
            with closing(Outbound(runtime.settings["OUTBOUND_ALLOW"], IN_FLIGHT)) as http:
                sender = _Sender(runtime, lane, turn, http, answer_seconds)
                turn.run(sender.deliver, IN_FLIGHT)
            count("Webhooks", Counter(sender.outcomes))


class _Sender:
    def __init__(self, runtime: Runtime, lane: str, turn: Turn[Delivery], http: Outbound, seconds: float) -> None:
        parts = lane_parts(lane)
        self._key = rules.webhooks_partition(parts.catalog), parts.subject
        self._webhooks = webhooks_of(runtime)
        self._deliveries = deliveries_of(runtime)
        self._clock = runtime.clock
        self._turn = turn
        self._http = http
        self._seconds = seconds
        self._lock = Lock()
        self._webhook: Webhook | None = None
        self._read_at = 0
        self.outcomes: list[str] = []

    def deliver(self, delivery: Delivery) -> None:
        webhook = self._current(delivery)
        if webhook is None or webhook.status != "active":
            self._turn.close()
            return
        answer = self._send(webhook, delivery)
        now, chance = self._clock.now(), random.random()
        if answer.status_code == 429:
            self._turn.pause(now + min(answer.retry_after or rules.RETRIES[0], _LONGEST_PAUSE))
        after = self._deliveries.change(delivery, lambda current: rules.attempted(current, answer, now, chance))
        if after:
            self.outcomes.append("retried" if after.status == "pending" else after.status)
            with self._lock:
                if self._webhook:
                    decide = partial(rules.after_delivery, status=after.status, answer=answer)
                    self._webhook = self._webhooks.change(self._webhook, decide)

    def _current(self, delivery: Delivery) -> Webhook | None:
        """Read each second, and always since the delivery fell due, so that a pause holds for all that follows it."""
        with self._lock:
            now = self._clock.now()
            if self._read_at <= max(now - SECOND, delivery.due_at or 0):
                self._read_at, self._webhook = now, self._webhooks.get(self._key)
            return self._webhook

    def _send(self, webhook: Webhook, delivery: Delivery) -> Answer:
        now, body = self._clock.now(), delivery.body.encode()
        headers = signed_headers(webhook.secrets(now), delivery.event_id, delivery.event_type, now // SECOND, body)
        try:
            with self._http.request("POST", parse_http_url(webhook.url), headers, self._seconds, body) as response:
                code = response.status_code
                refusal = None if 200 <= code < 300 else f"the host answered HTTP {code}"
                return Answer(code, refusal, retry_after(response))
        except OutboundError as error:
            return Answer(None, str(error))
        except Exception as error:
            # One strange answer must not stop a lane. Only the type is logged: the message may quote the URL.
            logger.error("delivery failed", webhook_id=webhook.id, error_type=type(error).__name__)
            return Answer(None, "the host's answer could not be read")
