"""JSON with exact numbers: a fraction is a Decimal, and an integer has any size."""

import json
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import msgspec

from catalog_core.base.errors import InvalidInput

# The standard parser lets NaN and half a surrogate pair through.
_parse = json.JSONDecoder(parse_float=Decimal, parse_constant=Decimal).decode

_STRING_OR_BRACKET = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{}]', re.DOTALL)
_MAX_DEPTH = 100
dumps = msgspec.json.Encoder(decimal_format="number").encode
dumps_sorted = msgspec.json.Encoder(decimal_format="number", order="sorted").encode
loads_stored = msgspec.json.Decoder(float_hook=Decimal).decode


def loads(data: bytes) -> Any:
    """Parses what a client sent."""
    try:
        return loads_stored(data)
    except (msgspec.DecodeError, RecursionError, ValueError, ArithmeticError):
        return loads_faulty(data)


def loads_faulty(data: bytes) -> Any:
    """Slower, but it lets one bad value fail its own field and not a whole request, and says where a fault is."""
    try:
        text = data.decode().removeprefix("\ufeff")
        try:
            return _parse(text)
        except json.JSONDecodeError:
            raise
        except (RecursionError, ValueError, ArithmeticError):
            return _parse_huge(_without_depths(text))
    except UnicodeDecodeError as error:
        raise InvalidInput.at("", f"not UTF-8 text (byte {error.start + 1})") from None
    except json.JSONDecodeError as error:
        raise InvalidInput.at("", f"not valid JSON: {error.msg} (character {error.pos + 1})") from None


def _parse_huge(text: str) -> Any:
    """A number that is too large to read becomes infinite, so that the check of its own field refuses it."""
    return json.loads(text, parse_int=_or_infinite(int), parse_float=_or_infinite(Decimal), parse_constant=Decimal)


def _or_infinite(number_type: Callable[[str], object]) -> Callable[[str], object]:
    def parse(digits: str) -> object:
        try:
            return number_type(digits)
        except (ValueError, ArithmeticError):
            return Decimal("Infinity")

    return parse


def _without_depths(text: str) -> str:
    """Empties what is nested far deeper than any field allows, so that the check of its own field refuses it."""
    kept: list[str] = []
    depth = start = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        if token[0] in ("[", "{"):
            depth += 1
            if depth == _MAX_DEPTH:
                kept.append(text[start : token.end()])
        elif token[0] in ("]", "}"):
            if depth == _MAX_DEPTH:
                start = token.start()
            depth -= 1
    if depth < _MAX_DEPTH:
        kept.append(text[start:])
    return "".join(kept)
