"""Runs the functions that read the streams and the queues, as soon as there is something to read."""

import asyncio
import time
from contextlib import suppress
from typing import Any

from catalog_sync.local.disk import Disk, DiskError
from catalog_sync.local.internals.lambdas import Ending, invoke
from catalog_sync.local.internals.queues import Queues
from catalog_sync.local.internals.resources import Reader, readers
from catalog_sync.local.journal import Batch, Journal
from catalog_sync.local.streams import Streams, event_of

# A stream's reader may run this many times in a row without a pause. Under a steady load it then runs once an
# interval, or whenever a batch is full, which leaves the CPU to the writers.
_BURST = 20
_INTERVAL_SECONDS = 0.05
_MAX_RETRY_SECONDS = 60


class Workers:
    def __init__(self, streams: Streams, queues: Queues, journal: Journal, disk: Disk) -> None:
        self._journal = journal
        self._streams = streams
        self._queues = queues
        self._disk = disk
        self._tasks: dict[Reader, asyncio.Task[None]] = {}

    def follow_template(self) -> None:
        """Starts and ends readers, so that they are those of the deployed event source mappings."""
        self._streams.readers = readers("dynamodb")
        wanted = {*self._streams.readers, *readers("sqs")}
        for reader in self._tasks.keys() - wanted:
            self._tasks.pop(reader).cancel()
        for reader in wanted - self._tasks.keys():
            read = self._read_stream if reader in self._streams.readers else self._read_queue
            self._tasks[reader] = asyncio.create_task(read(reader))
        for task in self._tasks.values():
            if task.done():
                # Raises what ended it. A stack with a dead reader must not look well.
                task.result()

    async def _read_stream(self, reader: Reader) -> None:
        """An event that fails is tried until it succeeds, and holds back the later changes of its rows."""
        news, failures, next_at = self._streams.news[reader.name], 0, 0.0
        while True:
            await self._wait_for_room()
            news.clear()
            if not (events := self._streams.waiting(reader)):
                await news.wait()
                continue
            endings = await asyncio.gather(*(self._hand_over(reader, batches) for batches in events))
            if set(endings) != {Ending.SUCCEEDED}:
                failures += Ending.FAILED in endings
                await asyncio.sleep(_retry_seconds(failures))
                continue
            failures = 0
            if sum(batch.size for batches in events for batch in batches) < reader.batch_size / 2:
                next_at = max(next_at, time.monotonic() - _BURST * _INTERVAL_SECONDS) + _INTERVAL_SECONDS
                await asyncio.sleep(max(0, next_at - time.monotonic()))

    async def _hand_over(self, reader: Reader, batches: list[Batch]) -> Ending:
        ending = await self._invoke(reader, event_of(batches))
        if ending is Ending.SUCCEEDED:
            with suppress(DiskError):
                self._streams.finish(batches)
        return ending

    async def _read_queue(self, reader: Reader) -> None:
        news, running = self._queues.news[reader.source], set[asyncio.Task[None]]()
        while True:
            await self._wait_for_room()
            news.clear()
            while len(running) < reader.concurrency and (event := self._queues.receive(reader)):
                task = asyncio.create_task(self._work(reader, event))
                running.add(task)
                task.add_done_callback(running.remove)
                task.add_done_callback(lambda _: news.set())
            has_place = len(running) < reader.concurrency
            with suppress(TimeoutError):
                async with asyncio.timeout(self._queues.seconds_to_next(reader) if has_place else None):
                    await news.wait()

    async def _work(self, reader: Reader, event: dict[str, Any]) -> None:
        ending = await self._invoke(reader, event)
        if ending is Ending.SUCCEEDED:
            self._queues.delete(reader, event)
        else:
            # Here it is known that the function has ended, so nothing need wait out the visibility timeout.
            self._queues.give_back(reader, event, _retry_seconds, is_counted=ending is Ending.FAILED)

    async def _invoke(self, reader: Reader, event: dict[str, Any]) -> Ending:
        # Or a webhook could tell of a change that a power cut then takes back.
        await self._journal.flush()
        disk_errors = self._disk.errors
        ending = await invoke(reader.function, event)
        if ending is Ending.FAILED:
            self._disk.check()
            if self._disk.errors > disk_errors:
                return Ending.HAD_NO_ROOM
        return ending

    async def _wait_for_room(self) -> None:
        while self._disk.is_full:
            await asyncio.sleep(0.2)


def _retry_seconds(failures: int) -> float:
    return float(min(1 << failures, _MAX_RETRY_SECONDS))
