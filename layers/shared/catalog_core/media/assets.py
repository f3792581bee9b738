"""The stored files, and the presigned links to them."""

import hmac
from collections.abc import Sequence
from hashlib import sha256
from urllib.parse import parse_qsl, urlsplit

from botocore.exceptions import ClientError

from catalog_core.aws.clients import busy_as_unavailable, code_of
from catalog_core.aws.runtime import Runtime

_SIGNATURE = "X-Amz-Signature="


def stored_size(runtime: Runtime, key: str) -> int | None:
    """None where the bucket has no such file."""
    try:
        with busy_as_unavailable():
            head = runtime.client("s3").head_object(Bucket=runtime.settings["ASSETS_BUCKET"], Key=key)
    except ClientError as error:
        if code_of(error) in ("404", "NoSuchKey"):
            return None
        raise
    return int(head["ContentLength"])


def presigned_links(runtime: Runtime, keys: Sequence[str]) -> dict[str, str]:
    """A link for each key. botocore is too slow for a list, so it signs the first, and the rest follow that one."""
    if not keys:
        return {}
    first = runtime.bucket("ASSETS").link("get_object", keys[0])
    signer = _Signer(first, keys[0], runtime.settings["AWS_SECRET_ACCESS_KEY"])
    return {key: signer.link(key) for key in keys}


class _Signer:
    """AWS Signature Version 4, with the host, time and credentials of an example. A key must need no escapes."""

    def __init__(self, example: str, example_key: str, secret: str) -> None:
        url = urlsplit(example)
        parameters = dict(parse_qsl(url.query))
        self._scheme, self._host = url.scheme, url.netloc
        self._folder = url.path.removesuffix(example_key)
        self._query = "&".join(sorted(pair for pair in url.query.split("&") if not pair.startswith(_SIGNATURE)))
        self._time = parameters["X-Amz-Date"]
        _, _, self._scope = parameters["X-Amz-Credential"].partition("/")
        self._key = f"AWS4{secret}".encode()
        for part in self._scope.split("/"):
            self._key = hmac.digest(self._key, part.encode(), "sha256")

    def link(self, key: str) -> str:
        path = self._folder + key
        request = f"GET\n{path}\n{self._query}\nhost:{self._host}\n\nhost\nUNSIGNED-PAYLOAD"
        to_sign = f"AWS4-HMAC-SHA256\n{self._time}\n{self._scope}\n{sha256(request.encode()).hexdigest()}"
        signature = hmac.digest(self._key, to_sign.encode(), "sha256").hex()
        return f"{self._scheme}://{self._host}{path}?{self._query}&{_SIGNATURE}{signature}"
