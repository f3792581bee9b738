"""What the user says about a file, and the two ways in which a whole file is refused."""

from collections.abc import Sequence
from dataclasses import dataclass


class FileError(Exception):
    """Nothing can be read from the file. The message names the cause."""


class WrongOption(FileError):
    """An option is wrong, or the file needs one."""


@dataclass(frozen=True)
class ReadOptions:
    system: str | None = None
    format: str | None = None
    currency: str | None = None
    decimal: str | None = None
    maps: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None
