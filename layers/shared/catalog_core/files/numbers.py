"""Numbers as people write them, read exactly."""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

Number = int | Decimal

# Digits, with what may stand around them: a sign, a currency or a unit, and the apostrophe that marks text in a sheet.
_PARTS = re.compile(
    r"'?(?P<sign>[-+]?) ?(?P<before>[^\d\s.,+()'-]{0,4}|R\$\.) ?(?P<late_sign>-?) ?"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?[.,]?)(?P<exponent>[eE][-+]?\d{1,3})? ?(?P<after>[^\d\s.,+()-]{0,12})\.?",
    re.ASCII,
)
_PLAIN = re.compile(r"[0-9]{1,15}(?:[.,][0-9]{1,2})?")
_TYPOGRAPHY = str.maketrans("\u2212\u2013\u2019", "--'")


def _spelling(mark: str, group: str) -> re.Pattern[str]:
    thousands = "|".join(rf"[1-9]\d{{0,2}}(?:[{separator}]\d{{3}})+" for separator in (group, "'", " "))
    lakhs = rf"[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}"
    return re.compile(rf"(\d*|{thousands}|{lakhs})(?:[{mark}](\d*))?")


_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", ".")}


class Reading(NamedTuple):
    """A cell's value under each decimal mark that fits it."""

    values: dict[str, Decimal]
    label: str = ""  # the currency or unit beside it

    @property
    def evidence(self) -> str | None:
        """The decimal mark, if only one fits."""
        return next(iter(self.values)) if len(self.values) == 1 else None


@lru_cache(maxsize=8192)
def readings(text: str) -> Reading:
    if not text.isascii():
        text = normalize("NFKC", text).translate(_TYPOGRAPHY)
    parts = _PARTS.fullmatch(text)
    if parts is None:
        return Reading({})
    sign, before, late_sign, digits, exponent, after = parts.groups("")
    if (sign and late_sign) or (before and after and before != "$"):
        return Reading({})
    values = {}
    for mark, spelling in _SPELLINGS.items():
        if found := spelling.fullmatch(digits):
            whole, fraction = found.groups("")
            if not whole.isdigit():
                if exponent and whole:
                    continue
                whole = re.sub(r"\D", "", whole)
            values[mark] = Decimal(f"{sign or late_sign}{whole}.{fraction}{exponent}")
    return Reading(values, after or before.rstrip("."))


def plain_number(text: str) -> Number | None:
    """The quick way for the commonest spellings, which have one reading only."""
    if _PLAIN.fullmatch(text):
        return int(text) if text.isdigit() else Decimal(text.replace(",", "."))
    return None


def tidy(number: Number) -> Number:
    """One spelling for each value, so that `10,00` and `10` print alike."""
    if isinstance(number, int) or number.adjusted() > 30:
        return number
    whole = int(number)
    return whole if whole == number else number.normalize()
