"""Whether the data folder can be written to. The user is told when that changes."""

import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

# With less than this the disk counts as full, so that the work under way can still be written.
RESERVE_BYTES = 32 << 20


class DiskError(Exception):
    """Nothing was stored. Its message is written for the user."""


class Disk:
    def __init__(self, folder: Path, tell: Callable[[str], None]) -> None:
        self.folder = folder
        self.is_full = False
        # The latest error, and how many there have been.
        self.trouble = ""
        self.errors = 0
        self._tell = tell

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError) as error:
            reason = error.strerror if isinstance(error, OSError) else error
            self.errors += 1
            if not self.is_full:
                self._tell(f"Cannot write to {self.folder}: {reason}. Writes get 503 until there is room.")
            self.is_full = True
            self.trouble = f"The local stack cannot write to its disk: {reason}. Make room, and send this again."
            raise DiskError(self.trouble) from error

    def check(self) -> None:
        with suppress(DiskError), self.writing():
            if shutil.disk_usage(self.folder).free < RESERVE_BYTES:
                raise OSError(None, "the disk is full")
            if self.is_full:
                probe = self.folder / "probe.tmp"
                try:
                    probe.write_bytes(bytes(1 << 20))
                finally:
                    probe.unlink(missing_ok=True)
                self.is_full = False
                self._tell(f"There is room in {self.folder} again.")
