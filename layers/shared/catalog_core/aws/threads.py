"""Makes independent calls at the same time, since each one mostly waits."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")

WIDTH = 16
_pool = ThreadPoolExecutor(WIDTH)


def side_by_side(call: Callable[[T], U], arguments: Sequence[T]) -> list[U]:
    """`call` must not use this function itself: the threads would wait for one another."""
    if len(arguments) < 2:
        return [call(argument) for argument in arguments]
    futures = [_pool.submit(call, argument) for argument in arguments]
    # Even after a failure: Lambda freezes a thread that outlives its handler, and resumes it in a later request.
    wait(futures)
    return [future.result() for future in futures]


def in_batches(values: Sequence[T], size: int) -> list[Sequence[T]]:
    return [values[start : start + size] for start in range(0, len(values), size)]
