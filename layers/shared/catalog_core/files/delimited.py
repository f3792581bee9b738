"""CSV and its relatives, as rows."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from functools import partial
from unicodedata import normalize

from charset_normalizer import from_bytes

from catalog_core.files.cells import Grid, Row
from catalog_core.files.entries import Warnings
from catalog_core.files.options import FileError

_SEPARATORS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BAD_QUOTES = 'has a quote that is not closed, or text after a closing quote (inside quotes, write " as "")'

# An oversized cell should fail its own row by the item's rules, not stop the parser.
csv.field_size_limit(2**31 - 1)


def text_grids(data: bytes, encoding: str | None, warnings: Warnings) -> list[Grid]:
    """The text under each separator. Only the header can tell which is right."""
    if encoding is None:
        # The library's own ranking takes UTF-8 that is rich in symbols for Windows-1252, so ours is used.
        matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
        encoding = min((match.encoding for match in matches), key=_ENCODINGS.index, default=None)
        if encoding is None:
            raise FileError("it is not text in UTF-8, UTF-16 or Windows-1252; name its encoding with --encoding")
        if encoding == "cp1252":
            warnings.about_file("the file is read as Windows-1252; if letters look wrong, give --encoding")
    return [Grid(partial(_rows, data, encoding, separator)) for separator in _SEPARATORS]


def text_lines(data: bytes, encoding: str, errors: str = "strict") -> Iterator[str]:
    """Lines that end in LF, however they were saved."""
    try:
        for line in io.TextIOWrapper(io.BytesIO(data), encoding, errors):
            yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise FileError(f"it is not {encoding} text; name its encoding with --encoding") from None


def _rows(data: bytes, encoding: str, separator: str) -> Iterator[Row]:
    lines = text_lines(data, encoding)
    again: deque[str] = deque()
    taken: list[str] = []
    padding = " \t".replace(separator, "")
    padded_quote = re.compile(rf'"[{padding}]+(?=[{separator}]|$)')

    def feed() -> Iterator[str]:
        while (line := again.popleft() if again else next(lines, None)) is not None:
            taken.append(line)
            yield normalize("NFC", line)

    number = 0
    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True):
                number += 1
                yield Row(number, list(map(str.strip, cells)), None, taken[-1][-1:] != "\n")
                taken.clear()
            return
        except csv.Error:
            unpadded = padded_quote.sub('"', taken[-1])
            if unpadded != taken[-1]:
                taken[-1] = unpadded
            else:
                # An open quote swallows the lines after it. They are read again, so that this row fails alone.
                number += 1
                yield Row(number, [taken.pop(0)], _BAD_QUOTES)
            again.extendleft(reversed(taken))
            taken.clear()
