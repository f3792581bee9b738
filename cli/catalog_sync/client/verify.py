"""Checks a webhook delivery, on the receiver's side."""

import hmac
import re
import time
from base64 import b64decode, b64encode
from collections.abc import Iterable
from typing import Protocol

from catalog_sync.client.errors import InvalidSignature
from catalog_sync.client.exact_json import decode
from catalog_sync.client.models import Event


class Headers(Protocol):
    """A dict, or the headers of any web framework."""

    def items(self) -> Iterable[tuple[str, str]]: ...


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
    event: Event = decode(body)
    return event


def _signing_time(body: bytes, headers: dict[str, str], secret: str) -> int:
    voop, standard = headers.get("x-voop-signature", ""), headers.get("webhook-signature", "")
    if not (voop or standard):
        raise InvalidSignature("The request has no X-Voop-Signature header.")
    parts = re.fullmatch(r"t=([0-9]{1,12}), ?v1=([0-9a-f]{64})", voop.strip())
    if parts and hmac.compare_digest(parts[2], _voop_signature(secret, int(parts[1]), body)):
        return int(parts[1])
    event_id, seconds = headers.get("webhook-id", ""), headers.get("webhook-timestamp", "")
    # With a dot in the ID, the signed text could be split in another way.
    if re.fullmatch("[0-9]{1,12}", seconds) and re.fullmatch(r"[\w-]+", event_id, re.ASCII) and standard.isascii():
        expected = _standard_signature(secret, event_id, int(seconds), body)
        if any(hmac.compare_digest(signature, expected) for signature in standard.split()):
            return int(seconds)
    raise InvalidSignature("The signature does not match this body and secret.")


def _voop_signature(secret: str, seconds: int, body: bytes) -> str:
    return hmac.digest(secret.encode(), b"%d.%b" % (seconds, body), "sha256").hex()


def _standard_signature(secret: str, event_id: str, seconds: int, body: bytes) -> str:
    key = b64decode(secret.removeprefix("whsec_"))
    signed = b"%b.%d.%b" % (event_id.encode(), seconds, body)
    return "v1," + b64encode(hmac.digest(key, signed, "sha256")).decode()
