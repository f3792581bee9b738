"""The rows of a price list that are no products."""

import re

from catalog_core.files.numbers import is_placeholder, readings
from catalog_core.files.words import fold

_TOTAL = re.compile(r"(?:sub|grand|valor)?tota(?:l|ls|is|les)(?:geral|general)?|sum|soma|suma")


def is_heading(cells: list[str]) -> bool:
    """For a row with no key: whether it holds only one text, or the word for a total and numbers."""
    texts = _texts(cells)
    if len(texts) != 1:
        return False
    # In a table of a key and one more column, a lone text is as likely a product that has lost its key.
    is_alone = len(cells) > 2 and sum(map(bool, cells)) == 1
    return is_alone or _is_total_word(texts[0])


def is_total(key: str, cells: list[str]) -> bool:
    """For a row with the word in its key's column."""
    return _is_total_word(key) and _texts(cells) == [key]


def _is_total_word(cell: str) -> bool:
    return bool(_TOTAL.fullmatch(fold(cell)))


def _texts(cells: list[str]) -> list[str]:
    return [cell for cell in cells if cell and not readings(cell).values and not is_placeholder(cell)]
