"""Import jobs: a whole file of items at once."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, cast
from uuid import uuid4

from catalog_sync.client.errors import ApiError, Unsendable
from catalog_sync.client.transport import Time, Transport, encode, given, is_loopback, segment

if TYPE_CHECKING:
    from catalog_core.imports.views import ErrorView, JobView, SnapshotRequest, Upload

# The path of a JSON Lines file, or items. An item that is bytes is a line already.
Source = str | os.PathLike[str] | Iterable[Mapping[str, Any] | bytes]
Watcher = Callable[["JobView"], object]


class Imports:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def run(
        self,
        source: Source,
        *,
        as_of: Time | None = None,
        dry_run: bool = False,
        snapshot: SnapshotRequest | None = None,
        timeout: float | None = None,
        on_progress: Watcher | None = None,
    ) -> JobView:
        """Submits a job and waits for its end. Look at its `status`: failed lines raise nothing."""
        job_id = self.submit(source, as_of=as_of, dry_run=dry_run, snapshot=snapshot)
        return self.wait(job_id, start=True, timeout=timeout, on_progress=on_progress)

    def submit(
        self,
        source: Source,
        *,
        as_of: Time | None = None,
        dry_run: bool = False,
        snapshot: SnapshotRequest | None = None,
    ) -> str:
        """Creates a job and uploads its file. Gives the ID to start it with."""
        if as_of is None and not isinstance(source, str | os.PathLike):
            # Items that take long to produce are as old as the first of them.
            as_of = datetime.now(UTC)
        with _opened(source) as file:
            upload = self.create(as_of=as_of, dry_run=dry_run, snapshot=snapshot, size=file.seek(0, os.SEEK_END))
            self._transport.put_file(upload["uploadUrl"], file, upload["contentType"])
        return upload["jobId"]

    def create(
        self,
        *,
        as_of: Time | None = None,
        dry_run: bool = False,
        snapshot: SnapshotRequest | None = None,
        size: int | None = None,
        idempotency_key: str | None = None,
    ) -> Upload:
        body = given({"asOf": as_of, "dryRun": dry_run or None, "snapshot": snapshot, "fileSizeBytes": size})
        key = idempotency_key or str(uuid4())
        return cast("Upload", self._transport.call("POST", "/imports", body, idempotency_key=key))

    def upload(self, upload: Upload, source: Source) -> None:
        with _opened(source) as file:
            self._transport.put_file(upload["uploadUrl"], file, upload["contentType"])

    def start(self, job_id: str) -> JobView:
        return self._act(job_id, "start", is_done=lambda job: job["startedAt"] is not None)

    def cancel(self, job_id: str) -> JobView:
        """What the job has written stays."""
        return self._act(job_id, "cancel", is_done=lambda job: job["status"] == "cancelled")

    def get(self, job_id: str) -> JobView:
        return cast("JobView", self._transport.call("GET", f"/imports/{segment(job_id)}"))

    def wait(
        self, job_id: str, *, start: bool = False, timeout: float | None = None, on_progress: Watcher | None = None
    ) -> JobView:
        """The job once it has ended. With `start`, it is started as soon as the catalog has room for it.

        Raises TimeoutError after `timeout` seconds, and the job goes on.
        """
        began, pause = time.monotonic(), 0.05
        longest_pause = 0.4 if is_loopback(self._transport.url) else 2
        job = self._start_if_room(job_id) if start else self.get(job_id)
        while True:
            if on_progress:
                on_progress(job)
            if job["finishedAt"]:
                return job
            if timeout is not None and time.monotonic() - began >= timeout:
                raise TimeoutError(f"The import {job_id} is still {job['status']} after {timeout:g} seconds.")
            lacks_room = start and job["status"] == "pending"
            # A try to start is two requests, and room is rarely made soon.
            self._transport.retries.sleep(5 * pause if lacks_room else pause)
            pause = min(pause * 1.3, longest_pause)
            job = self._start_if_room(job_id) if lacks_room else self.get(job_id)

    def errors(self, job_id: str, *, error_type: str | None = None) -> Iterator[ErrorView]:
        """In line order. The first 10,000 are kept."""
        return self._transport.pages(f"/imports/{segment(job_id)}/errors", "errors", {"errorType": error_type})

    def list(self) -> Iterator[JobView]:
        """Newest first."""
        return self._transport.pages("/imports", "imports")

    def _start_if_room(self, job_id: str) -> JobView:
        try:
            return self.start(job_id)
        except ApiError as error:
            if error.code != "conflict":
                raise
        return self.get(job_id)

    def _act(self, job_id: str, action: str, is_done: Callable[[JobView], bool]) -> JobView:
        try:
            return cast("JobView", self._transport.call("POST", f"/imports/{segment(job_id)}/{action}"))
        except ApiError as error:
            if error.code == "conflict" and error.may_have_acted and is_done(job := self.get(job_id)):
                return job
            raise


@contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    """Items go through a temporary file: storage needs the size first, and a retry needs the bytes again."""
    if isinstance(source, str | os.PathLike):
        with open(source, "rb") as file:
            yield file
        return
    if isinstance(source, bytes | Mapping):
        raise TypeError("An import takes the path of a file, or an iterable of items or of lines as bytes.")
    with TemporaryFile(buffering=1024 * 1024) as spool:
        for number, item in enumerate(source, 1):
            try:
                spool.write((item.removesuffix(b"\n") if isinstance(item, bytes) else encode(item)) + b"\n")
            except Unsendable as error:
                raise Unsendable(f"Item {number}: {error}") from None
        yield spool
