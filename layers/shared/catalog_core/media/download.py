"""Asks a source's host for its file, downloads it only if it may have changed, and checks that it is whole."""

from hashlib import sha256
from typing import IO, NamedTuple

from msgspec.structs import replace
from requests import Response

from catalog_core.base.urls import parse_http_url
from catalog_core.media import filetypes
from catalog_core.media.pictures import Damaged, TooLarge
from catalog_core.media.rules import Asset, Failure, Fetched, Source
from catalog_core.outbound.connections import OutboundError
from catalog_core.outbound.fetching import body_reader, conditions, following_redirects, is_passing, validator
from catalog_core.outbound.http import Outbound, retry_after

_BLOCK = 256 * 1024


class Limits(NamedTuple):
    size: int = 50 * 1024 * 1024
    head_seconds: float = 15
    get_seconds: float = 120


def download(http: Outbound, source: Source, file: IO[bytes], limits: Limits) -> Fetched | Failure:
    """Writes to `file` what it downloads. Where the host says that nothing changed, the asset is the source's own."""
    headers = conditions(source.etag, source.last_modified)
    url = parse_http_url(source.sent or source.url)
    if headers and (answer := _ask_by_head(http, url, source, headers, limits)):
        return answer
    try:
        with following_redirects(http, "GET", url, headers, limits.get_seconds) as response:
            if same := _unchanged(source, response):
                return same
            if response.status_code != 200:
                return _refusal(response)
            result = _receive(response, file, limits.size)
    except OutboundError as error:
        return Failure(str(error), passing=error.passing)
    if isinstance(result, Failure):
        return result
    return Fetched(result, validator(response, "ETag"), validator(response, "Last-Modified"))


def inspect(fetched: Fetched, file: IO[bytes]) -> Fetched | Failure:
    """Refuses a file that is not whole, which HTTP cannot tell, and adds the size of its picture."""
    try:
        size = filetypes.measure_whole(file, fetched.asset.content_type)
    except Damaged:
        return Failure("the file is cut off before its end, or damaged", passing=True)
    except TooLarge as error:
        return Failure(str(error), "skipped_oversized")
    if size is None:
        return fetched
    return fetched._replace(asset=replace(fetched.asset, width=size.width, height=size.height))


def _ask_by_head(
    http: Outbound, url: str, source: Source, headers: dict[str, str], limits: Limits
) -> Fetched | Failure | None:
    """None leaves the question to a GET: hosts refuse HEAD in every way there is."""
    try:
        with following_redirects(http, "HEAD", url, headers, limits.head_seconds) as response:
            asks_to_wait = response.status_code == 429 or (response.status_code == 503 and retry_after(response))
            return _refusal(response) if asks_to_wait else _unchanged(source, response)
    except OutboundError:
        return None


def _unchanged(source: Source, response: Response) -> Fetched | None:
    etag = validator(response, "ETag")
    same_etag = etag and source.etag and etag.removeprefix("W/") == source.etag.removeprefix("W/")
    if source.asset and (response.status_code == 304 or (response.status_code == 200 and same_etag)):
        return Fetched(source.asset, source.etag, source.last_modified)
    return None


def _refusal(response: Response) -> Failure:
    code = response.status_code
    message = f"the host answered HTTP {code}"
    return Failure(message, passing=is_passing(code), retry_after=retry_after(response), throttled=code == 429)


def _receive(response: Response, file: IO[bytes], limit: int) -> Asset | Failure:
    oversized = Failure(f"the file is larger than the limit of {limit / 2**20:g} MB", "skipped_oversized")
    if (response.raw.length_remaining or 0) > limit:
        return oversized
    read = body_reader(response)
    block = read(filetypes.HEAD_BYTES)
    content_type = filetypes.type_of(block)
    if content_type is None:
        if len(block) < filetypes.HEAD_BYTES:
            read(1)  # Raises if it is short only because it was cut off.
        return Failure(f"the file {_describe(block)}, not {filetypes.NAMES}", "skipped_invalid_type")
    digest, size = sha256(), 0
    while block:
        size += len(block)
        if size > limit:
            return oversized
        digest.update(block)
        file.write(block)
        block = read(_BLOCK)
    return Asset(id=digest.hexdigest(), content_type=content_type, size=size)


def _describe(head: bytes) -> str:
    if not head:
        return "is empty"
    return "is a web page or SVG" if head.lstrip().startswith(b"<") else "is of another type"
