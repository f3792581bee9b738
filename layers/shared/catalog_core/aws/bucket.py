"""An S3 bucket."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple, TypeVar

from botocore.exceptions import ClientError

from catalog_core.aws.clients import busy_as_unavailable, code_of, entry_error
from catalog_core.aws.patience import Patience
from catalog_core.aws.threads import in_batches
from catalog_core.base.times import Clock

if TYPE_CHECKING:
    from botocore.response import StreamingBody
    from types_boto3_s3 import S3Client

T = TypeVar("T")

LINK_SECONDS = 3600
# The answer to HEAD has no body, so its code is the status.
_MISSING = ("NoSuchKey", "404")


class Version(NamedTuple):
    id: str
    size: int


class Bucket:
    """S3 says that a key is missing only to a function with s3:ListBucket. Any other gets AccessDenied."""

    def __init__(
        self, client: "S3Client", name: str, patience: Patience | None = None, has_versions: bool = False
    ) -> None:
        self._client = client
        self._name = name
        self._patience = patience or Patience(Clock())
        self._has_versions = has_versions

    def link(self, operation: str, key: str) -> str:
        """A presigned URL. It dies with the credentials that signed it, so it is never stored."""
        params = {"Bucket": self._name, "Key": key}
        return self._client.generate_presigned_url(operation, Params=params, ExpiresIn=LINK_SECONDS)

    @busy_as_unavailable()
    def put(self, key: str, body: bytes | IO[bytes], content_type: str = "application/octet-stream") -> None:
        self._client.put_object(Bucket=self._name, Key=key, Body=body, ContentType=content_type)

    @busy_as_unavailable()
    def put_first(self, key: str, body: bytes) -> bytes:
        """Stores `body` unless the key has one already, and returns the one that it has now."""
        try:
            self._client.put_object(Bucket=self._name, Key=key, Body=body, IfNoneMatch="*")
        except ClientError as error:
            if code_of(error) != "PreconditionFailed":
                raise
            return self.get(key)
        return body

    @busy_as_unavailable()
    def get(self, key: str) -> bytes:
        return self._open(key).read()

    def find(self, key: str) -> bytes | None:
        return _unless_missing(lambda: self.get(key))

    def blocks(self, key: str, version: str | None = None) -> Iterator[bytes]:
        with busy_as_unavailable(), closing(self._open(key, version)) as body:
            yield from body.iter_chunks(1 << 20)

    def download(self, key: str, path: Path, version: str | None = None) -> None:
        with path.open("wb") as file:
            file.writelines(self.blocks(key, version))

    @busy_as_unavailable()
    def latest(self, key: str) -> Version | None:
        head = _unless_missing(lambda: self._read(key, lambda: self._client.head_object(Bucket=self._name, Key=key)))
        return Version(head["VersionId"], head["ContentLength"]) if head else None

    def _open(self, key: str, version: str | None = None) -> "StreamingBody":
        which: dict[str, Any] = {"VersionId": version} if version else {}
        return self._read(key, lambda: self._client.get_object(Bucket=self._name, Key=key, **which))["Body"]

    def _read(self, key: str, call: Callable[[], T]) -> T:
        """For 15 minutes after a bucket first gets versions, S3 may deny a new object. So its listing must agree."""
        for _ in self._patience.attempts():
            try:
                answer = call()
                break
            except ClientError as error:
                if not (self._has_versions and code_of(error) in _MISSING and self._is_listed(key)):
                    raise
        return answer

    def _is_listed(self, key: str) -> bool:
        first = self._client.list_objects_v2(Bucket=self._name, Prefix=key, MaxKeys=1)
        return any(entry["Key"] == key for entry in first.get("Contents", ()))

    def keys(self, prefix: str = "", after: str | None = None) -> Iterator[str]:
        start: dict[str, Any] = {"StartAfter": after} if after else {}
        pages = self._client.get_paginator("list_objects_v2").paginate(Bucket=self._name, Prefix=prefix, **start)
        with busy_as_unavailable():
            for page in pages:
                yield from (entry["Key"] for entry in page.get("Contents", ()))

    @busy_as_unavailable()
    def delete(self, key: str) -> None:
        self._client.delete_object(Bucket=self._name, Key=key)

    @busy_as_unavailable()
    def delete_all(self, prefix: str, keep: Callable[[str], bool] = lambda key: False) -> None:
        """Removes the objects under a prefix for good, with all their versions and delete markers."""
        # Listed whole first: the next page is asked for by a version, which must still be there.
        pages = self._client.get_paginator("list_object_versions").paginate(Bucket=self._name, Prefix=prefix)
        doomed: list[tuple[str, str]] = []
        for page in pages:
            doomed += [(version["Key"], version["VersionId"]) for version in page.get("Versions", ())]
            doomed += [(marker["Key"], marker["VersionId"]) for marker in page.get("DeleteMarkers", ())]
        for batch in in_batches([(key, version) for key, version in doomed if not keep(key)], 1000):
            self._patience.send_all(self._delete_versions, batch)

    def _delete_versions(self, versions: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        answer = self._client.delete_objects(
            Bucket=self._name,
            Delete={"Objects": [{"Key": key, "VersionId": version} for key, version in versions], "Quiet": True},
        )
        failed = set()
        for error in answer.get("Errors", ()):
            if error["Code"] not in ("InternalError", "SlowDown"):
                raise entry_error("DeleteObjects", error)
            failed.add(error["Key"])
        return [(key, version) for key, version in versions if key in failed]


def _unless_missing(read: Callable[[], T]) -> T | None:
    try:
        return read()
    except ClientError as error:
        if code_of(error) in _MISSING:
            return None
        raise
