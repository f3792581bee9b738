"""A place in a list, as the text that a caller sends back."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import TypeVar
from zlib import crc32

import msgspec

from catalog_core.base.errors import InvalidInput

T = TypeVar("T")


def encode_cursor(position: object, scope: str) -> str:
    """`scope` names the list, so that its cursor is refused by any other."""
    text = msgspec.json.encode(position)
    return urlsafe_b64encode(_check(text, scope) + text).decode().rstrip("=")


def decode_cursor(cursor: str, scope: str, model: type[T]) -> T:
    try:
        raw = urlsafe_b64decode(cursor + "==")
        if raw[:4] == _check(raw[4:], scope):
            return msgspec.json.decode(raw[4:], type=model)
    except (ValueError, msgspec.DecodeError):
        pass
    raise wrong_cursor()


def wrong_cursor() -> InvalidInput:
    return InvalidInput.at("cursor", "must be the nextCursor of this same list, in this catalog")


def _check(position: bytes, scope: str) -> bytes:
    # No secret is needed: a cursor names a place in the caller's own catalog, never a catalog.
    return crc32(scope.encode() + position).to_bytes(4)
