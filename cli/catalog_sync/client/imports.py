"""Import jobs: a whole file of items at once."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from typing import Any, Unpack, cast

from catalog_sync.client.errors import ApiError, Unsendable
from catalog_sync.client.import_options import JobOptions, request_of
from catalog_sync.client.models import ErrorView, JobChangeView, JobView, KeptView, Upload
from catalog_sync.client.paging import entries
from catalog_sync.client.transport import Transport, given, is_loopback, segment
from catalog_sync.client.uploads import Source, content_of

Watcher = Callable[[JobView], object]

# Each pause between two looks at a job is this much longer, so its end is seen only a little late.
_PAUSE_GROWTH = 1.04


class Imports:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def run(
        self,
        source: Source,
        *,
        timeout: float | None = None,
        on_progress: Watcher | None = None,
        **options: Unpack[JobOptions],
    ) -> JobView:
        """Submits a job and waits for its end. Look at its `status`: failed lines raise nothing."""
        return self.wait(self.submit(source, **options), start=True, timeout=timeout, on_progress=on_progress)

    def submit(self, source: Source, **options: Unpack[JobOptions]) -> str:
        """Creates a job and uploads its file. Gives the ID to start it with."""
        request = request_of(options)
        if not (isinstance(source, str | os.PathLike) and os.path.isfile(source)):
            # Items that take long to produce are as old as the first of them.
            request.setdefault("asOf", datetime.now(UTC))
        if "profile" in request and isinstance(source, str | os.PathLike):
            request.setdefault("file", {})
        if "file" in request:
            request["file"] = {"name": _name_of(source), **request["file"]}
        # The server unpacks only a shop's file.
        pack = "file" in request and not is_loopback(self._transport.url)
        with content_of(source, request.get("fields"), pack=pack) as content:
            size = content.file.seek(0, os.SEEK_END)
            upload = self._create(request | {"fields": content.fields, "fileSizeBytes": size})
            self._transport.put_file(upload["uploadUrl"], content.file, upload["contentType"])
        return upload["jobId"]

    def create(
        self, *, size: int | None = None, idempotency_key: str | None = None, **options: Unpack[JobOptions]
    ) -> Upload:
        return self._create(request_of(options) | {"fileSizeBytes": size}, idempotency_key)

    def upload(self, upload: Upload, source: Source) -> None:
        with content_of(source) as content:
            if content.fields is not None:
                raise Unsendable("These items cover only some fields, which their job must know. Use submit or run.")
            self._transport.put_file(upload["uploadUrl"], content.file, upload["contentType"])

    def start(self, job_id: str) -> JobView:
        return self._act(job_id, "start", is_done=lambda job: job["startedAt"] is not None)

    def cancel(self, job_id: str) -> JobView:
        """What the job has written stays."""
        return self._act(job_id, "cancel", is_done=lambda job: job["status"] == "cancelled")

    def apply(self, job_id: str) -> JobView:
        """Runs a dry run or a held job for real. Gives the new job, started; a repeat gives the same one."""
        return cast(JobView, self._transport.call("POST", f"{_path(job_id)}/apply"))

    def undo(self, job_id: str, *, dry_run: bool = False, idempotency_key: str | None = None) -> JobView:
        """Takes back what a job did, and spares later changes. Gives the new job, started."""
        return cast(JobView, self._transport.create(f"{_path(job_id)}/undo", {"dryRun": dry_run}, idempotency_key))

    def get(self, job_id: str) -> JobView:
        return cast(JobView, self._transport.call("GET", _path(job_id)))

    def wait(
        self, job_id: str, *, start: bool = False, timeout: float | None = None, on_progress: Watcher | None = None
    ) -> JobView:
        """The job once it has ended. With `start`, it is started as soon as the catalog has room for it.

        Raises TimeoutError after `timeout` seconds, and the job goes on.
        """
        began = time.monotonic()
        pause, longest_pause = (0.02, 0.1) if is_loopback(self._transport.url) else (0.2, 2)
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
            pause = min(pause * _PAUSE_GROWTH, longest_pause)
            job = self._start_if_room(job_id) if lacks_room else self.get(job_id)

    def errors(self, job_id: str, *, error_type: str | None = None) -> Iterator[ErrorView]:
        """In line order. The first 10,000 are kept."""
        return entries(self._transport, f"{_path(job_id)}/errors", "errors", {"errorType": error_type})

    def changes(
        self, job_id: str, *, field: str | None = None, suspect: bool = False, values: bool = False
    ) -> Iterator[JobChangeView]:
        """What a job did or, for a dry run or a held job, would do. Those two can give the `values` of new items."""
        query = {"field": field, "suspect": "true" if suspect else None, "values": "true" if values else None}
        return entries(self._transport, f"{_path(job_id)}/changes", "changes", query)

    def kept(self, job_id: str) -> Iterator[KeptView]:
        """The first 10,000 values that gave way, to an owner or to newer data."""
        return entries(self._transport, f"{_path(job_id)}/kept", "kept")

    def list(self, *, feed_id: str | None = None) -> Iterator[JobView]:
        """Newest first."""
        return entries(self._transport, "/imports", "imports", {"feedId": feed_id})

    def _create(self, request: dict[str, Any], idempotency_key: str | None = None) -> Upload:
        return cast(Upload, self._transport.create("/imports", given(request), idempotency_key))

    def _start_if_room(self, job_id: str) -> JobView:
        try:
            return self.start(job_id)
        except ApiError as error:
            if error.code != "conflict":
                raise
        return self.get(job_id)

    def _act(self, job_id: str, action: str, is_done: Callable[[JobView], bool]) -> JobView:
        try:
            return cast(JobView, self._transport.call("POST", f"{_path(job_id)}/{action}"))
        except ApiError as error:
            if error.code == "conflict" and error.may_have_acted and is_done(job := self.get(job_id)):
                return job
            raise


def _path(job_id: str) -> str:
    return f"/imports/{segment(job_id)}"


def _name_of(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        raise TypeError("With the option `file`, an import takes the path of that file.")
    # A file's name need not be text.
    return os.fsencode(os.path.basename(source)).decode(errors="replace")
