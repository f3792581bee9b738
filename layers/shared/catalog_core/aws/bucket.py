"""An S3 bucket."""

from collections.abc import Iterator
from contextlib import closing
from typing import IO, Any, NamedTuple

from botocore.exceptions import ClientError

from catalog_core.aws.clients import busy_as_unavailable, code_of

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

    def latest(self, key: str) -> Version | None:
        try:
            with busy_as_unavailable():
                head = self._client.head_object(Bucket=self._name, Key=key)
        except ClientError as error:
            if code_of(error) in ("404", "NoSuchKey"):
                return None
            raise
        return Version(head["VersionId"], head["ContentLength"])

    def blocks(self, key: str, version: str) -> Iterator[bytes]:
        with closing(self._client.get_object(Bucket=self._name, Key=key, VersionId=version)["Body"]) as body:
            yield from body.iter_chunks(1 << 20)

    def keys(self) -> Iterator[str]:
        for page in self._client.get_paginator("list_objects_v2").paginate(Bucket=self._name):
            yield from (entry["Key"] for entry in page.get("Contents", ()))

    def delete(self, key: str) -> None:
        self._client.delete_object(Bucket=self._name, Key=key)
