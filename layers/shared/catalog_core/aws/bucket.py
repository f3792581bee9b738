"""An S3 bucket."""

from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any, NamedTuple

from botocore.exceptions import ClientError

from catalog_core.aws.clients import busy_as_unavailable, code_of
from catalog_core.aws.threads import in_batches
from catalog_core.base.errors import Unavailable

LINK_SECONDS = 3600


class Version(NamedTuple):
    id: str
    size: int


class Bucket:
    def __init__(self, client: Any, name: str) -> None:
        self._client = client
        self._name = name

    def link(self, operation: str, key: str) -> str:
        """A presigned URL. It dies with the credentials that signed it, so it is never stored."""
        params = {"Bucket": self._name, "Key": key}
        return str(self._client.generate_presigned_url(operation, Params=params, ExpiresIn=LINK_SECONDS))

    def put(self, key: str, body: bytes | IO[bytes], content_type: str = "application/octet-stream") -> None:
        self._client.put_object(Bucket=self._name, Key=key, Body=body, ContentType=content_type)

    def put_first(self, key: str, body: bytes) -> bytes:
        """Stores `body` unless the key has one already, and returns the one that it has now."""
        try:
            self._client.put_object(Bucket=self._name, Key=key, Body=body, IfNoneMatch="*")
        except ClientError as error:
            if code_of(error) != "PreconditionFailed":
                raise
            return self.get(key)
        return body

    def get(self, key: str) -> bytes:
        return bytes(self._client.get_object(Bucket=self._name, Key=key)["Body"].read())

    def find(self, key: str) -> bytes | None:
        """Needs s3:ListBucket too. Without it, S3 answers 403 for a key that is not there."""
        try:
            return self.get(key)
        except ClientError as error:
            if code_of(error) == "NoSuchKey":
                return None
            raise

    def download(self, key: str, path: Path, version: str | None = None) -> None:
        with path.open("wb") as file:
            file.writelines(self.blocks(key, version))

    def latest(self, key: str) -> Version | None:
        try:
            with busy_as_unavailable():
                head = self._client.head_object(Bucket=self._name, Key=key)
        except ClientError as error:
            if code_of(error) in ("404", "NoSuchKey"):
                return None
            raise
        return Version(head["VersionId"], head["ContentLength"])

    def blocks(self, key: str, version: str | None = None) -> Iterator[bytes]:
        which = {"VersionId": version} if version else {}
        with closing(self._client.get_object(Bucket=self._name, Key=key, **which)["Body"]) as body:
            yield from body.iter_chunks(1 << 20)

    def keys(self, prefix: str = "", after: str | None = None) -> Iterator[str]:
        start = {"StartAfter": after} if after else {}
        for page in self._client.get_paginator("list_objects_v2").paginate(Bucket=self._name, Prefix=prefix, **start):
            yield from (entry["Key"] for entry in page.get("Contents", ()))

    def delete(self, key: str) -> None:
        self._client.delete_object(Bucket=self._name, Key=key)

    def delete_all(self, prefix: str, keep: Callable[[str], bool] = lambda key: False) -> None:
        """Removes the objects under a prefix for good, with all their versions and delete markers."""
        # Listed whole first: the next page is asked for by a version, which must still be there.
        pages = self._client.get_paginator("list_object_versions").paginate(Bucket=self._name, Prefix=prefix)
        doomed = [
            {"Key": entry["Key"], "VersionId": entry["VersionId"]}
            for page in pages
            for entry in (*page.get("Versions", ()), *page.get("DeleteMarkers", ()))
            if not keep(entry["Key"])
        ]
        for batch in in_batches(doomed, 1000):
            answer = self._client.delete_objects(Bucket=self._name, Delete={"Objects": batch, "Quiet": True})
            for error in answer.get("Errors", ()):
                if error["Code"] in ("InternalError", "SlowDown"):
                    raise Unavailable
                raise ClientError({"Error": error}, "DeleteObjects")
