"""When a request is sent again, and after how long."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from catalog_sync.client.errors import ApiError, NotConnected, Unreachable

T = TypeVar("T")

_PASSING = (408, 429, 500, 502, 503, 504)
_FIRST_PAUSE = 0.25
_LONGEST_PAUSE = 20
# Twice a rate limit's window. The caller is told of a longer Retry-After, and is not kept waiting.
_LONGEST_RETRY_AFTER = 120


@dataclass(frozen=True)
class Retries:
    times: int
    sleep: Callable[[float], None] = time.sleep

    def run(self, send: Callable[[], T], repeatable: bool) -> T:
        """What is not `repeatable` is sent again only after a failure which proves that nothing happened."""
        may_have_acted, retries = False, 0
        while True:
            try:
                return send()
            except ApiError as error:
                error.may_have_acted = may_have_acted
                # Not a 503: it can follow a write whose answer was lost.
                harmless, wait = error.status == 429, error.retry_after or 0
                is_passing = error.status in _PASSING and wait <= _LONGEST_RETRY_AFTER
                if retries >= self.times or not (is_passing and (repeatable or harmless)):
                    raise
            except Unreachable as error:
                harmless, wait = isinstance(error, NotConnected), 0
                if retries >= self.times or not (repeatable or harmless):
                    raise
            self.pause(retries, wait)
            may_have_acted, retries = may_have_acted or not harmless, retries + 1

    def pause(self, retries: int, at_least: float = 0) -> None:
        backoff = min(_FIRST_PAUSE * 2 ** min(retries, 10), _LONGEST_PAUSE)
        self.sleep(at_least + backoff * random.uniform(0.5, 1))
