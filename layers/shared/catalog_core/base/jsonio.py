"""JSON with exact numbers: a fraction is a Decimal, and an integer has any size."""

import json
from decimal import Decimal
from typing import Any

import msgspec

from catalog_core.base.errors import InvalidInput

# The standard parser lets NaN and half a surrogate pair through, so that they fail one field, not a whole request.
_parse = json.JSONDecoder(parse_float=Decimal, parse_constant=Decimal).decode

dumps = msgspec.json.Encoder(decimal_format="number").encode
dumps_sorted = msgspec.json.Encoder(decimal_format="number", order="sorted").encode
loads_stored = msgspec.json.Decoder(float_hook=Decimal).decode


def loads(data: bytes) -> Any:
    """Parses what a client sent."""
    try:
        return _parse(data.decode().removeprefix("\ufeff"))
    except UnicodeDecodeError as error:
        raise InvalidInput.at("", f"not UTF-8 text (byte {error.start + 1})") from None
    except json.JSONDecodeError as error:
        raise InvalidInput.at("", f"not valid JSON: {error.msg} (character {error.pos + 1})") from None
    except RecursionError:
        raise InvalidInput.at("", "the JSON is nested too deeply") from None
    except (ValueError, ArithmeticError):
        raise InvalidInput.at("", "the JSON has a number that is too large to read") from None
