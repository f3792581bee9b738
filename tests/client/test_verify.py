from time import time

import pytest

from catalog_core.webhooks.signing import new_secret, signed_headers
from catalog_sync import InvalidSignature, verify_webhook

SECRET, BODY = new_secret(), b'{"id":"e1"}'


def signed(age=0, secrets=(SECRET,)):
    return signed_headers(secrets, "e1", "item.created", int(time()) - age, BODY)


@pytest.mark.parametrize("prefix", ["X-VOOP-", "WEBHOOK-"])
def test_either_signature_will_do_in_any_letter_case(prefix):
    headers = {name.upper(): value for name, value in signed().items() if name.upper().startswith(prefix)}
    assert verify_webhook(BODY, headers, SECRET) == {"id": "e1"}


@pytest.mark.parametrize(
    ("body", "headers", "cause"),
    [
        (BODY + b" ", signed(), "does not match"),
        (BODY, signed(secrets=[new_secret()]), "does not match"),
        (BODY, {}, "no X-Voop-Signature"),
        (BODY, {"X-Voop-Signature": "t=é,v1=é", "webhook-signature": "é", "webhook-timestamp": "1"}, "does not match"),
        (BODY, signed(age=86_400), "seconds from now"),
        (BODY, signed(age=-86_400), "seconds from now"),
        (BODY, signed(age=86_400) | {"X-Voop-Signature": "", "webhook-timestamp": str(int(time()))}, "does not match"),
    ],
    ids=["changed", "other secret", "unsigned", "garbled", "old", "future", "redated"],
)
def test_what_is_refused(body, headers, cause):
    with pytest.raises(InvalidSignature, match=cause):
        verify_webhook(body, headers, SECRET)


def test_the_tolerance_can_be_widened():
    assert verify_webhook(BODY, signed(age=1000), SECRET, tolerance=5000) == {"id": "e1"}


def test_a_missing_secret_or_a_parsed_body_is_the_callers_mistake():
    with pytest.raises(ValueError, match="whsec_"):
        verify_webhook(BODY, signed(secrets=[""]), "")
    with pytest.raises(TypeError, match="raw bytes"):
        verify_webhook({"id": "e1"}, signed(), SECRET)
