"""Checks a webhook delivery, on the receiver's side."""

import re
import time
from collections.abc import Iterable
from hmac import compare_digest
from typing import Any, Protocol, TypedDict

from catalog_core.base.jsonio import loads_stored
from catalog_core.webhooks.signing import standard_signature, voop_signature
from catalog_sync.client.errors import InvalidSignature


class Headers(Protocol):
    """A dict, or the headers of any web framework."""

    def items(self) -> Iterable[tuple[str, str]]: ...


class Event(TypedDict):
    id: str
    type: str
    catalogId: str
    resourceId: str
    createdAt: str
    data: dict[str, Any]


def verify_webhook(body: bytes, headers: Headers, secret: str, *, tolerance: float = 300) -> Event:
    """The event, if `secret` signed this raw body within `tolerance` seconds of now. Else raises InvalidSignature.

    Either of the two signatures will do, so a secret still verifies for 24 hours after it was rotated.
    """
    if not re.fullmatch(r"whsec_[A-Za-z0-9+/]{43}=", secret):
        raise ValueError("The secret must be the whole text that the webhook was given, from whsec_ on.")
    if not isinstance(body, bytes):
        raise TypeError("The body must be the request's raw bytes, before any parsing.")
    signed_at = _signing_time(body, {name.lower(): value for name, value in headers.items()}, secret)
    if (age := abs(time.time() - signed_at)) > tolerance:
        raise InvalidSignature(f"The delivery was signed {age:,.0f} seconds from now; {tolerance:g} are allowed.")
    event: Event = loads_stored(body)
    return event


def _signing_time(body: bytes, headers: dict[str, str], secret: str) -> int:
    voop, standard = headers.get("x-voop-signature", ""), headers.get("webhook-signature", "")
    if not (voop or standard):
        raise InvalidSignature("The request has no X-Voop-Signature header.")
    parts = re.fullmatch(r"t=([0-9]{1,12}), ?v1=([0-9a-f]{64})", voop.strip())
    if parts and compare_digest(parts[2], voop_signature(secret, int(parts[1]), body)):
        return int(parts[1])
    event_id, seconds = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    # With a dot in the ID, the signed text could be split in another way.
    if re.fullmatch("[0-9]{1,12}", seconds) and re.fullmatch(r"[\w-]+", event_id, re.ASCII) and standard.isascii():
        expected = standard_signature(secret, event_id, int(seconds), body)
        if any(compare_digest(signature, expected) for signature in standard.split()):
            return int(seconds)
    raise InvalidSignature("The signature does not match this body and secret.")
