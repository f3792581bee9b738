"""JSON with exact numbers: a fraction is a Decimal, and an integer has any size."""

from collections.abc import Mapping
from decimal import Decimal

import msgspec

from catalog_sync.client.errors import Unsendable

decode = msgspec.json.Decoder(float_hook=Decimal).decode
_encode = msgspec.json.Encoder(decimal_format="number").encode


def encode(value: object) -> bytes:
    try:
        return _encode(value if type(value) is dict or not isinstance(value, Mapping) else dict(value))
    except (TypeError, ValueError, RecursionError) as error:
        raise Unsendable(f"Cannot be written as JSON: {error}") from None
