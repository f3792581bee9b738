"""How long calls to AWS wait, and how often they are sent again. It follows from the time that the function has."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from catalog_core.base.errors import Unavailable
from catalog_core.base.times import SECOND, Clock

T = TypeVar("T")

CONNECT_SECONDS = 2
# Kept back from the function's time, for a last connection and for the answer.
_MARGIN_SECONDS = CONNECT_SECONDS + 0.5
# Retries end this much earlier, so that a caller who gives up can still record it.
_TIDYING_SECONDS = 3
# Without a time limit, as on the command line, calls are as patient as in a function with this one.
_USUAL_SECONDS = 60


class Patience:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._allowed: float = _USUAL_SECONDS
        self._ends_at = math.inf

    def limit_to(self, seconds: float) -> None:
        """Lambda will stop the function this long from now."""
        self._allowed = seconds
        self._ends_at = self._clock.now() + (seconds - _MARGIN_SECONDS) * SECOND

    def _seconds_left(self) -> float:
        return (self._ends_at - self._clock.now()) / SECOND

    def timeout(self) -> float:
        """How long the next attempt may wait for its answer. Raises Unavailable if there is no time for one."""
        left = self._seconds_left()
        if left <= 0:
            raise Unavailable
        return min(self._allowed / 5, 30, left)

    def pause(self, failures: int) -> bool:
        """Waits before the next attempt. False, at once, if there should be none."""
        longest = min(1, 0.025 * 2**failures)
        # The pauses grow to a second, so a call that gets nowhere takes at most a third of the function's time.
        if failures > min(self._allowed / 3, 60) or self._seconds_left() < longest + _TIDYING_SECONDS:
            return False
        self._clock.sleep(random.uniform(longest / 2, longest))
        return True

    def attempts(self) -> Iterator[None]:
        """For a loop that ends once it succeeds. Pauses between its turns, and raises Unavailable after the last."""
        failures = 0
        while not failures or self.pause(failures):
            yield
            failures += 1
        raise Unavailable

    def send_all(self, send: Callable[[Sequence[T]], Sequence[T]], entries: Sequence[T]) -> None:
        """`send` returns the entries that were not taken. They are sent again for as long as some get through."""
        failures = 0
        while left := send(entries):
            failures = 1 if len(left) < len(entries) else failures + 1
            if not self.pause(failures):
                raise Unavailable
            entries = left
