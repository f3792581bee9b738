"""Where a job keeps its things: rows in the imports table, and files that the bucket expires."""

from collections.abc import Collection, Iterable, Iterator
from hashlib import blake2b
from typing import IO

import msgspec

from catalog_core.aws.runtime import Runtime
from catalog_core.base.records import Record
from catalog_core.content.canonical import ItemKey
from catalog_core.content.rows import SHARDS, spread
from catalog_core.imports.job import Job, LineError, Report, Task
from catalog_core.storage.record_store import RecordStore

_DIGEST_BYTES = 12


class ErrorRow(Record, frozen=True, kw_only=True):
    kind = "line_error"
    catalog: str
    job_id: str
    error: LineError
    until: int

    @property
    def key(self) -> tuple[str, str]:
        return errors_partition(self.catalog, self.job_id), f"{self.error.line_number or 0:08}"

    @property
    def expires_at(self) -> int:
        return self.until


class ReleasedSku(Record, frozen=True, kw_only=True):
    """A SKU that a dry run would have freed, for its other chunks to see."""

    kind = "released_sku"
    catalog: str
    job_id: str
    sku: str
    until: int

    @property
    def key(self) -> tuple[str, str]:
        return f"{self.catalog}#released#{self.job_id}", f"sku#{self.sku}"

    @property
    def expires_at(self) -> int:
        return self.until


def jobs_of(runtime: Runtime) -> RecordStore[Job]:
    return RecordStore(runtime.table("IMPORTS"), Job)


def errors_of(runtime: Runtime) -> RecordStore[ErrorRow]:
    return RecordStore(runtime.table("IMPORTS"), ErrorRow)


def errors_partition(catalog: str, job_id: str) -> str:
    return f"{catalog}#errors#{job_id}"


def upload_key(job: Job) -> str:
    return f"{job.catalog}/{job.id}/upload.jsonl"


def key_digest(key: ItemKey) -> bytes:
    return blake2b(key.id.encode(), digest_size=_DIGEST_BYTES).digest()


class Workspace:
    def __init__(self, runtime: Runtime, job: Job) -> None:
        self._job = job
        self._bucket = runtime.bucket("IMPORTS")
        self._errors = errors_of(runtime)
        self._released = RecordStore(runtime.table("IMPORTS"), ReleasedSku)
        self._folder = f"{job.catalog}/{job.id}"
        self._keys_by_shard: dict[int, set[bytes]] = {}

    def upload(self) -> Iterator[bytes]:
        return self._bucket.blocks(upload_key(self._job), self._job.file_version)

    def put_chunk(self, part: int, chunk: IO[bytes]) -> None:
        self._bucket.put(f"{self._folder}/chunks/{part}", chunk)

    def chunk(self, part: int) -> bytes:
        return self._bucket.get(f"{self._folder}/chunks/{part}")

    def put_keys(self, shard: int, digests: bytes) -> None:
        self._bucket.put(f"{self._folder}/keys/{shard}", digests)

    def file_has(self, key: ItemKey) -> bool:
        """For a key of the snapshot's system."""
        shard = spread(key) % SHARDS
        if shard not in self._keys_by_shard:
            digests = self._bucket.get(f"{self._folder}/keys/{shard}")
            starts = range(0, len(digests), _DIGEST_BYTES)
            self._keys_by_shard = {shard: {digests[start : start + _DIGEST_BYTES] for start in starts}}
        return key_digest(key) in self._keys_by_shard[shard]

    def keep_report(self, task: Task, report: Report) -> Report:
        """Returns the report that counts."""
        return msgspec.json.decode(
            self._bucket.put_first(self._report_key(task), msgspec.json.encode(report)), type=Report
        )

    def report(self, task: Task) -> Report:
        return msgspec.json.decode(self._bucket.get(self._report_key(task)), type=Report)

    def _report_key(self, task: Task) -> str:
        return f"{self._folder}/reports/{task.phase}-{task.round}-{task.part}"

    def put_errors(self, errors: Iterable[LineError]) -> None:
        job = self._job
        self._errors.put_many(
            [ErrorRow(catalog=job.catalog, job_id=job.id, error=e, until=job.expires_at) for e in errors]
        )

    def put_released(self, skus: Collection[str]) -> None:
        self._released.put_many([self._released_sku(sku) for sku in set(skus)])

    def released(self, skus: Collection[str]) -> set[str]:
        return {row.sku for row in self._released.get_many([self._released_sku(sku).key for sku in skus])}

    def _released_sku(self, sku: str) -> ReleasedSku:
        return ReleasedSku(catalog=self._job.catalog, job_id=self._job.id, sku=sku, until=self._job.expires_at)
