"""Downloads a feed's file, unless its host says that it has not changed."""

import re
from datetime import UTC
from email.utils import parsedate_to_datetime
from hashlib import sha256
from typing import IO, NamedTuple

from requests import Response

from catalog_core.base.times import SECOND
from catalog_core.feeds.feed import Feed, Validators
from catalog_core.feeds.rules import Failure
from catalog_core.files.options import MAX_UNPACKED_BYTES
from catalog_core.outbound.connections import OutboundError
from catalog_core.outbound.fetching import (
    body_reader,
    conditions,
    following_redirects,
    is_passing,
    shows_its_end,
    validator,
)
from catalog_core.outbound.http import Outbound, retry_after

MAX_BYTES = MAX_UNPACKED_BYTES
MAX_SECONDS = 180.0
_BLOCK = 256 * 1024
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|head|body|meta|script)[\s>]", re.IGNORECASE)
# gzip, a zipped workbook and an old one. Their readers notice a cut.
_PACKED = (b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Of a row, of JSON and of XML.
_ENDINGS = (b"\n", b"\r", b"]", b"}", b">")


class NotModified:
    pass


class Downloaded(NamedTuple):
    digest: str
    validators: Validators

    def as_of(self, fetched_at: int) -> int:
        """How old the file's data is."""
        try:
            modified = parsedate_to_datetime(self.validators.last_modified or "")
        except (ValueError, OverflowError):
            return fetched_at
        modified_at = int(modified.replace(tzinfo=modified.tzinfo or UTC).timestamp()) * SECOND
        # Hosts that keep no dates send the start of 1970, which would make every row stale.
        return modified_at if 0 < modified_at < fetched_at else fetched_at


def download(http: Outbound, feed: Feed, known: Validators, file: IO[bytes]) -> Downloaded | NotModified | Failure:
    headers = conditions(known.etag, known.last_modified)
    try:
        with following_redirects(http, "GET", feed.url, headers, MAX_SECONDS, feed.headers) as response:
            code = response.status_code
            if code == 304 and headers:
                return NotModified()
            if code != 200:
                return Failure(f"the host answered HTTP {code}", is_passing(code), retry_after(response))
            return _receive(response, file)
    except OutboundError as error:
        return Failure(str(error), error.passing)


def _receive(response: Response, file: IO[bytes]) -> Downloaded | Failure:
    oversized = Failure(f"the file is larger than the limit of {MAX_BYTES / 2**20:g} MB")
    if (response.raw.length_remaining or 0) > MAX_BYTES:
        return oversized
    read, digest, size = body_reader(response), sha256(), 0
    while block := read(_BLOCK):
        size += len(block)
        if size > MAX_BYTES:
            return oversized
        digest.update(block)
        file.write(block)
    if size == 0:
        # It may be being written.
        return Failure("the file is empty", passing=True)
    file.seek(0)
    head = file.read(1024)
    if _WEB_PAGE.match(head):
        # Not left to a job, whose errors quote the file: a login page often repeats the URL, with its query.
        return Failure("the host sent a web page, such as a login or a preview, and not the file itself")
    if not shows_its_end(response) and not head.startswith(_PACKED) and not _ends_well(file, size):
        message = "the file seems cut off: it ends inside a row, and the host sent no Content-Length"
        return Failure(message, passing=True)
    validators = Validators(etag=validator(response, "ETag"), last_modified=validator(response, "Last-Modified"))
    return Downloaded(digest.hexdigest(), validators)


def _ends_well(file: IO[bytes], size: int) -> bool:
    file.seek(max(0, size - 64))
    # The zeros are those of UTF-16.
    return file.read().rstrip(b"\0 \t").endswith(_ENDINGS)
