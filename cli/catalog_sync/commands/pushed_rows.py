"""The way back from the lines of an upload to the rows of the user's file."""

import pickle
import re
from array import array
from collections.abc import Iterable
from typing import IO, TYPE_CHECKING

from catalog_core.base.errors import Problem
from catalog_core.files.entries import Entry, Origin

if TYPE_CHECKING:
    from catalog_core.imports.views import ErrorView

_FIELD_AND_MESSAGE = re.compile(r"(?:([\w.]+): )?(.*)", re.DOTALL)
_LINE = re.compile(r"\bline (\d+)")


class PushedRows:
    """Origins wait in a temporary file: few are ever needed, and all would take more memory than the file itself."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._ends = array("Q", [0])
        # By line number: the user's row, and the message.
        self._failures: dict[int, tuple[int, str]] = {}

    def add(self, entry: Entry) -> int:
        """Gives the number of the entry's line."""
        self._ends.append(self._ends[-1] + self._spool.write(pickle.dumps(tuple(entry.origin))))
        line = len(self._ends) - 1
        if entry.error:
            self._failures[line] = entry.origin.row, entry.error
        return line

    def failures(self, errors: Iterable["ErrorView"]) -> list[str]:
        """The reader's and the server's, in row order. The server refuses the reader's too, for a lesser reason."""
        for error in errors:
            if (line := error["lineNumber"]) and line not in self._failures:
                origin = self._origin(line)
                self._failures[line] = origin.row, self._explain(origin, error)
        return [message for _, message in sorted(self._failures.values())]

    def _explain(self, origin: Origin, error: "ErrorView") -> str:
        ((path, message), *_) = _FIELD_AND_MESSAGE.findall(error["errorMessage"])
        if error["errorType"] == "duplicate":
            message = _LINE.sub(lambda found: f"{origin.unit} {self._origin(int(found[1])).row}", message)
        # A Shopify product is several items.
        variant = f" (variant {error['externalId']})" if origin.unit == "product" else ""
        return origin.explain([Problem(path, message)]) + variant

    def _origin(self, line: int) -> Origin:
        self._spool.seek(self._ends[line - 1])
        return Origin(*pickle.load(self._spool))
