"""The two signatures of a delivery. Only the standard library is used, so that receivers can import it cheaply."""

import hmac
import os
from base64 import b64decode, b64encode
from collections.abc import Sequence


def new_secret() -> str:
    return "whsec_" + b64encode(os.urandom(32)).decode()


def voop_signature(secret: str, seconds: int, body: bytes) -> str:
    return hmac.digest(secret.encode(), b"%d.%b" % (seconds, body), "sha256").hex()


def standard_signature(secret: str, event_id: str, seconds: int, body: bytes) -> str:
    key = b64decode(secret.removeprefix("whsec_"))
    return "v1," + b64encode(hmac.digest(key, b"%b.%d.%b" % (event_id.encode(), seconds, body), "sha256")).decode()


def signed_headers(secrets: Sequence[str], event_id: str, event_type: str, seconds: int, body: bytes) -> dict[str, str]:
    return {
        "Content-Type": "application/json",
        "X-Voop-Event-Id": event_id,
        "X-Voop-Event-Type": event_type,
        "X-Voop-Signature": f"t={seconds},v1={voop_signature(secrets[0], seconds, body)}",
        "webhook-id": event_id,
        "webhook-timestamp": str(seconds),
        "webhook-signature": " ".join(standard_signature(secret, event_id, seconds, body) for secret in secrets),
    }
