"""Asks a source's host for its file, and downloads it only if it may have changed."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from typing import IO, NamedTuple

import ada_url
from requests import Response

from catalog_core.base.urls import parse_http_url
from catalog_core.media import filetypes
from catalog_core.media.rules import Asset, Failure, Fetched, Source
from catalog_core.outbound.connections import OutboundError
from catalog_core.outbound.http import Outbound, retry_after

MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_BLOCK = 256 * 1024
_VALIDATOR = re.compile("[!-~\xa1-\xff][ -~\xa1-\xff]{0,255}")


class Limits(NamedTuple):
    size: int = 50 * 1024 * 1024
    head_seconds: float = 15
    get_seconds: float = 120


def download(http: Outbound, source: Source, file: IO[bytes], limits: Limits) -> Fetched | Failure:
    """Writes to `file` what it downloads. Where nothing changed, the answer has the source's own asset."""
    conditions = _conditions(source)
    try:
        url = parse_http_url(source.sent or source.url)
        if conditions and (answer := _ask_by_head(http, url, source, conditions, limits)):
            return answer
        with _following(http, "GET", url, conditions, limits.get_seconds) as response:
            if same := _unchanged(source, response):
                return same
            if response.status_code != 200:
                return _refusal(response)
            result = _receive(response, file, limits.size)
    except OutboundError as error:
        return Failure(str(error), passing=error.passing)
    if isinstance(result, Failure):
        return result
    if filetypes.is_cut_off(file, result.content_type):
        return Failure("the file is cut off before its end", passing=True)
    return Fetched(result, _validator(response, "ETag"), _validator(response, "Last-Modified"))


def _conditions(source: Source) -> dict[str, str]:
    if source.etag:
        return {"If-None-Match": source.etag}
    return {"If-Modified-Since": source.last_modified} if source.last_modified else {}


def _ask_by_head(
    http: Outbound, url: str, source: Source, conditions: Mapping[str, str], limits: Limits
) -> Fetched | Failure | None:
    """None leaves the question to a GET: hosts refuse HEAD in every way there is."""
    try:
        with _following(http, "HEAD", url, conditions, limits.head_seconds) as response:
            asks_to_wait = response.status_code == 429 or (response.status_code == 503 and retry_after(response))
            return _refusal(response) if asks_to_wait else _unchanged(source, response)
    except OutboundError:
        return None


@contextmanager
def _following(http: Outbound, method: str, url: str, headers: Mapping[str, str], seconds: float) -> Iterator[Response]:
    deadline = time.monotonic() + seconds
    for _ in range(MAX_REDIRECTS + 1):
        with http.request(method, url, headers, max(0.001, deadline - time.monotonic())) as response:
            if response.status_code not in _REDIRECTS or "Location" not in response.headers:
                yield response
                return
        try:
            # http.client reads headers as Latin-1, and hosts write this one in UTF-8.
            location = response.headers["Location"].encode("latin-1").decode(errors="replace")
            url = parse_http_url(ada_url.join_url(url, location))
        except ValueError:
            raise OutboundError("the host redirects to something that is not a plain http(s) URL", False) from None
    raise OutboundError(f"the host redirects more than {MAX_REDIRECTS} times", passing=False)


def _unchanged(source: Source, response: Response) -> Fetched | None:
    etag = _validator(response, "ETag")
    same_etag = etag and source.etag and etag.removeprefix("W/") == source.etag.removeprefix("W/")
    if source.asset and (response.status_code == 304 or (response.status_code == 200 and same_etag)):
        return Fetched(source.asset, source.etag, source.last_modified)
    return None


def _validator(response: Response, name: str) -> str | None:
    value = response.headers.get(name, "").strip()
    return value if _VALIDATOR.fullmatch(value) else None


def _refusal(response: Response) -> Failure:
    code = response.status_code
    passing = code in (408, 429) or code >= 500
    return Failure(f"the host answered HTTP {code}", "failed", passing, retry_after(response), throttled=code == 429)


def _receive(response: Response, file: IO[bytes], limit: int) -> Asset | Failure:
    oversized = Failure(f"the file is larger than the limit of {limit / 2**20:g} MB", "skipped_oversized")
    if (response.raw.length_remaining or 0) > limit:
        return oversized
    block = response.raw.read(filetypes.HEAD_BYTES, decode_content=True)
    if not (content_type := filetypes.type_of(block)):
        if len(block) < filetypes.HEAD_BYTES:
            response.raw.read(1, decode_content=True)  # Raises if it is short only because it was cut off.
        found = (
            "is empty" if not block else "is a web page or SVG" if block.lstrip()[:1] == b"<" else "is of another type"
        )
        return Failure(f"the file {found}, not {filetypes.NAMES}", "skipped_invalid_type")
    digest, size = sha256(), 0
    while block:
        size += len(block)
        if size > limit:
            return oversized
        digest.update(block)
        file.write(block)
        block = response.raw.read(_BLOCK, decode_content=True)
    return Asset(id=digest.hexdigest(), content_type=content_type, size=size)
