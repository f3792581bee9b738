"""The SQLite file that holds all that the stack has acknowledged. A write is flushed before it is answered."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec

from catalog_sync.local.disk import Disk
from catalog_sync.local.dynamo.table import Row, TableChange
from catalog_sync.local.flusher import Flusher
from catalog_sync.local.folder import flush_to_disk

FILE = "data.sqlite"
FORMAT = 2
# With NORMAL, SQLite flushes around a checkpoint but not at a commit. `Journal.flush` does that, for many at once.
_SETUP = f"""
PRAGMA auto_vacuum = INCREMENTAL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA fullfsync = ON;
PRAGMA secure_delete = OFF;
PRAGMA cache_size = -32000;
PRAGMA wal_autocheckpoint = 8000;
PRAGMA journal_size_limit = 40000000;
CREATE TABLE IF NOT EXISTS rows (table_name TEXT, pk TEXT, sk TEXT, row BLOB, UNIQUE (table_name, pk, sk));
CREATE TABLE IF NOT EXISTS batches (id INTEGER PRIMARY KEY, reader TEXT, count INTEGER, records BLOB);
CREATE INDEX IF NOT EXISTS batches_by_reader ON batches (reader);
CREATE TABLE IF NOT EXISTS messages (queue TEXT, id TEXT, message BLOB, UNIQUE (queue, id));
CREATE TABLE IF NOT EXISTS objects (bucket TEXT, key TEXT, object BLOB, UNIQUE (bucket, key));
PRAGMA user_version = {FORMAT};
"""
_encode = msgspec.json.encode
_decode = msgspec.json.decode


class Batch(NamedTuple):
    """Stream records that wait for their reader."""

    id: int
    size: int
    # Their JSON, joined by commas.
    records: bytes


class Journal:
    """Its writes belong inside `transaction`. They then outlive a kill, and after `flush` a power cut too."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._db = sqlite3.connect(disk.folder / FILE, isolation_level=None)
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
        if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
            raise ValueError("a later release wrote it")
        self._db.executescript(_SETUP)
        write_ahead_log = disk.folder / f"{FILE}-wal"
        # A killed emulator may have left commits that were never flushed, and they are about to be read.
        flush_to_disk(write_ahead_log)
        flush_to_disk(disk.folder)
        self._flusher = Flusher(write_ahead_log)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Stores all or, raising DiskError, nothing. One inside another is a part of it."""
        if self._db.in_transaction:
            yield
            return
        with self._disk.writing(), self._db:
            self._db.execute("BEGIN")
            yield
        self._flusher.count_commit()

    async def flush(self) -> None:
        """Nothing that was written or read may leave the emulator before this has returned."""
        await self._flusher.flush()

    def rows(self, table: str) -> Iterator[tuple[str, str, Row]]:
        found = self._db.execute("SELECT pk, sk, row FROM rows WHERE table_name = ?", (table,))
        return ((pk, sk, _decode(row)) for pk, sk, row in found)

    def write_rows(self, changes: Sequence[TableChange]) -> None:
        puts = [(c.table.name, c.pk, c.sk, _encode(c.new)) for c in changes if c.new]
        deletes = [(c.table.name, c.pk, c.sk) for c in changes if not c.new]
        upsert = (
            "INSERT INTO rows VALUES (?, ?, ?, ?) ON CONFLICT (table_name, pk, sk) DO UPDATE SET row = excluded.row"
        )
        self._db.executemany(upsert, puts)
        self._db.executemany("DELETE FROM rows WHERE table_name = ? AND pk = ? AND sk = ?", deletes)

    def batches(self, reader: str) -> Iterator[Batch]:
        """Oldest first."""
        query, last = "SELECT id, count, records FROM batches WHERE reader = ? AND id > ? ORDER BY id LIMIT 1", 0
        while found := self._db.execute(query, (reader, last)).fetchone():
            last = found[0]
            yield Batch(*found)

    def add_batch(self, reader: str, records: Sequence[object]) -> int:
        """Gives its ID."""
        joined = _encode(records).removeprefix(b"[").removesuffix(b"]")
        added = self._db.execute("INSERT INTO batches VALUES (NULL, ?, ?, ?)", (reader, len(records), joined))
        return added.lastrowid or 0

    def remove_batches(self, batches: Iterable[Batch]) -> None:
        self._db.executemany("DELETE FROM batches WHERE id = ?", [(batch.id,) for batch in batches])

    def has_batches(self) -> bool:
        return bool(self._db.execute("SELECT 1 FROM batches LIMIT 1").fetchone())

    def messages(self, queue: str) -> list[dict[str, Any]]:
        found = self._db.execute("SELECT message FROM messages WHERE queue = ? ORDER BY rowid", (queue,))
        return [_decode(message) for (message,) in found]

    def write_messages(self, queue: str, added: Iterable[dict[str, Any]], removed: Iterable[str]) -> None:
        puts = [(queue, message["id"], _encode(message)) for message in added]
        self._db.executemany("INSERT OR REPLACE INTO messages VALUES (?, ?, ?)", puts)
        self._db.executemany("DELETE FROM messages WHERE queue = ? AND id = ?", [(queue, id) for id in removed])

    def objects(self) -> Iterator[tuple[str, str, bytes]]:
        return self._db.execute("SELECT bucket, key, object FROM objects")

    def write_object(self, bucket: str, key: str, content: bytes | None) -> None:
        if content:
            self._db.execute("INSERT OR REPLACE INTO objects VALUES (?, ?, ?)", (bucket, key, content))
        else:
            self._db.execute("DELETE FROM objects WHERE bucket = ? AND key = ?", (bucket, key))

    def shrink(self) -> None:
        """Gives the file's empty pages back to the disk."""
        with self._disk.writing():
            self._db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE);")

    def close(self) -> None:
        self._db.close()
