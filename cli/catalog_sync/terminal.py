"""Output for every command: results go to standard output, and all else to standard error.

Messages quote other people's files and catalogs, so they are printed as plain text, with nothing that a terminal obeys.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import IO, NoReturn

# Control characters, line separators, the marks that reorder text, and halves of surrogate pairs.
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# JSON escapes the controls below U+0020 itself. These are the rest of the above, in UTF-8.
_NOT_TEXT_IN_JSON = re.compile(rb"\x7f|\xc2[\x80-\x9f]|\xe2\x80[\xa8-\xae]|\xe2\x81[\xa6-\xa9]")


class Exit(IntEnum):
    OK = 0
    FAILED = 1  # some rows, or the job
    WRONG_USE = 2


def as_text(value: object) -> str:
    """One line in which control characters are spelled out. Give it to rich inside a `Text`, which has no markup."""
    return _NOT_TEXT.sub(lambda found: found[0].encode("unicode_escape").decode(), str(value))


def result(line: object) -> None:
    # Flushed, so that a closed pipe is noticed while the command can still end quietly.
    print(as_text(line), flush=True)


def json_lines(lines: Iterable[bytes]) -> None:
    """Writes each JSON document, which has no line end, on a line of standard output."""
    if sys.stdout.isatty():
        lines = (_NOT_TEXT_IN_JSON.sub(lambda found: b"\\u%04x" % ord(found[0].decode()), line) for line in lines)
    with binary_output() as output:
        for line in lines:
            output.write(line + b"\n")


@contextmanager
def binary_output() -> Iterator[IO[bytes]]:
    """Standard output, for a writer that spells out control characters itself."""
    sys.stdout.flush()
    yield sys.stdout.buffer
    sys.stdout.buffer.flush()


def note(message: object) -> None:
    print(as_text(message), file=sys.stderr, flush=True)


def warn(message: object) -> None:
    note(f"warning: {message}")


def error(message: object) -> None:
    note(f"error: {message}")


def fail(message: object, status: Exit = Exit.FAILED) -> NoReturn:
    error(message)
    raise SystemExit(int(status))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def moment(time: str) -> str:
    """A time of the API, to the second."""
    return f"{time[:19]}Z"
