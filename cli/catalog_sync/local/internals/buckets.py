"""ministack's S3. Each body is a file that is never changed, and ministack holds its name in the place of its bytes.

The file is written first and the journal then names it, so a kill leaves either the old object or the new one.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any
from uuid import uuid4
from xml.etree import ElementTree

import msgspec
from ministack.services import s3

from catalog_sync.local.asgi import Answer
from catalog_sync.local.disk import Disk, DiskError
from catalog_sync.local.expiry import Version, deletions
from catalog_sync.local.journal import Journal


class Stored(msgspec.Struct):
    """ministack's records of one key."""

    current: dict[str, Any] | None
    versions: list[dict[str, Any]]

    @classmethod
    def at(cls, bucket: str, key: str) -> "Stored":
        """A copy."""
        current, versions = s3._buckets[bucket]["objects"].get(key), s3._object_versions.get((bucket, key), ())
        return cls(dict(current) if current else None, [dict(version) for version in versions])

    def put_at(self, bucket: str, key: str) -> None:
        s3._buckets[bucket]["objects"].pop(key, None)
        s3._object_versions.pop((bucket, key), None)
        if self.current:
            s3._buckets[bucket]["objects"][key] = self.current
        if self.versions:
            s3._object_versions[bucket, key] = self.versions

    def files(self) -> dict[str, int]:
        """The size of each, by its name."""
        bodies = [(version.get("data"), version["size"]) for version in self.versions]
        if self.current:
            bodies.append((self.current["body"], self.current["size"]))
        return {body: size for body, size in bodies if isinstance(body, str)}

    def history(self) -> list[Version]:
        records = self.versions or ([self.current] if self.current else [])
        return [
            Version(
                record.get("version_id"),
                datetime.fromisoformat(record["last_modified"]).timestamp(),
                record.get("is_delete_marker", False),
            )
            for record in records
        ]


class Buckets:
    def __init__(self, journal: Journal, disk: Disk) -> None:
        self._journal = journal
        self._disk = disk
        self._folder = disk.folder / "objects"
        self._folder.mkdir(exist_ok=True)
        self._ministack = s3._dispatch

    def load(self) -> None:
        """What was uploaded before this, the functions' code, is not kept: each start uploads it again."""
        sizes = {file.name: file.stat().st_size for file in os.scandir(self._folder)}
        named: set[str] = set()
        for bucket, key, content in self._journal.objects():
            stored = msgspec.json.decode(content, type=Stored)
            # A power cut can leave a file short. Its object is then missing, and not wrong.
            if stored.files().items() <= sizes.items():
                named |= stored.files().keys()
                if bucket in s3._buckets:
                    stored.put_at(bucket, key)
        self._remove_files(sizes.keys() - named)
        s3._dispatch = self._dispatch
        s3._read_body = lambda bucket_name, key, obj: self._read(obj["body"])
        s3._version_body = lambda bucket, bucket_name, key, v: self._read(v.get("data"))

    def link_file(self, path: Path) -> str:
        """Takes in an existing file without copying it."""
        name = uuid4().hex
        with self._disk.writing():
            (self._folder / name).hardlink_to(path)
        return name

    def expire(self, bucket: str, rules: Sequence[Mapping[str, Any]], now: float) -> None:
        versioned = {key for name, key in s3._object_versions.keys() if name == bucket}  # noqa: SIM118
        for key in versioned | s3._buckets[bucket]["objects"].keys():
            history = Stored.at(bucket, key).history()
            for version in {version for rule in rules for version in deletions(rule, key, history, now)}:
                self._dispatch("DELETE", bucket, key, {}, b"", {"versionId": [version]} if version else {})

    def _dispatch(self, method: str, bucket: str, key: str, headers: dict[str, str], body: bytes, query: Any) -> Answer:
        is_write = method not in ("GET", "HEAD") and bucket in s3._buckets
        before = {name: Stored.at(bucket, name) for name in _keys_of(key, body, query)} if is_write else {}
        answer: Answer = self._ministack(method, bucket, key, headers, body, query)
        try:
            self._save(bucket, before)
        except DiskError as error:
            for name, stored in before.items():
                stored.put_at(bucket, name)
            answer = s3._error("ServiceUnavailable", str(error), 503)
        return answer

    def _save(self, bucket: str, before: Mapping[str, Stored]) -> None:
        after = {key: stored for key in before if (stored := Stored.at(bucket, key)) != before[key]}
        if not after:
            return
        written: set[str] = set()
        try:
            with self._journal.transaction():
                for key, stored in after.items():
                    self._move_bodies_to_files(stored, written)
                    exists = stored.current or stored.versions
                    self._journal.write_object(bucket, key, msgspec.json.encode(stored) if exists else None)
        except DiskError:
            self._remove_files(written)
            raise
        for key, stored in after.items():
            stored.put_at(bucket, key)
            self._remove_files(before[key].files().keys() - stored.files().keys())

    def _move_bodies_to_files(self, stored: Stored, written: set[str]) -> None:
        def file_of(body: bytes | str) -> str:
            if isinstance(body, str):
                return body
            name = uuid4().hex
            written.add(name)
            (self._folder / name).write_bytes(body)
            return name

        for version in stored.versions:
            if "data" in version:
                version["data"] = file_of(version["data"])
        if stored.current:
            stored.current["body"] = stored.versions[-1]["data"] if stored.versions else file_of(stored.current["body"])

    def _read(self, body: bytes | str | None) -> bytes | None:
        return (self._folder / body).read_bytes() if isinstance(body, str) else body

    def _remove_files(self, names: set[str]) -> None:
        for name in names:
            (self._folder / name).unlink(missing_ok=True)


def _keys_of(key: str, body: bytes, query: Any) -> Iterator[str]:
    """Those that a request may change."""
    if key:
        yield key
    elif "delete" in query:
        yield from (element.text for element in ElementTree.fromstring(body).iterfind(".//{*}Key") if element.text)
