"""Makes independent calls at the same time, since each one mostly waits."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")

# At 1, the calls are made one at a time and in order.
WIDTH = 16


def side_by_side(call: Callable[[T], U], arguments: Sequence[T]) -> list[U]:
    """The results in the order of the arguments. Each use has its own threads, so `call` may use this too."""
    if len(arguments) < 2:
        return [call(argument) for argument in arguments]
    # All end here, even after a failure: Lambda freezes a thread that outlives its handler, and resumes it later.
    with ThreadPoolExecutor(WIDTH) as pool:
        futures = [pool.submit(call, argument) for argument in arguments]
    return [future.result() for future in futures]


def in_batches(values: Sequence[T], size: int) -> list[Sequence[T]]:
    return [values[start : start + size] for start in range(0, len(values), size)]
