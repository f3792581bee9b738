"""Makes independent calls at the same time, since each one mostly waits."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from threading import Semaphore
from typing import TypeVar

T = TypeVar("T")
U = TypeVar("U")

# At 1, the calls are made one at a time and in order.
WIDTH = 16
# It starts a thread only when none is idle. Having no limit of its own, it lets a call use `side_by_side` too.
_pool = ThreadPoolExecutor(max_workers=sys.maxsize)


def side_by_side(call: Callable[[T], U], arguments: Iterable[T]) -> list[U]:
    """The results in the order of the arguments.

    A call begins as soon as its argument is there, so a generator makes the next while the earlier calls wait.
    """
    if isinstance(arguments, Sequence) and len(arguments) < 2:
        return [call(argument) for argument in arguments]
    return list(as_they_come(call, arguments))


def as_they_come(call: Callable[[T], U], arguments: Iterable[T]) -> Iterator[U]:
    """As `side_by_side`, but the caller can work on the first results while the later calls wait."""
    places = Semaphore(WIDTH)
    futures: list[Future[U]] = []
    try:
        for argument in arguments:
            places.acquire()
            future = _pool.submit(call, argument)
            future.add_done_callback(lambda _: places.release())
            futures.append(future)
        yield from (future.result() for future in futures)
    finally:
        # Even after a failure: Lambda freezes a call that outlives its handler, and resumes it later.
        wait(futures)


def in_batches(values: Sequence[T], size: int) -> list[Sequence[T]]:
    return [values[start : start + size] for start in range(0, len(values), size)]
