"""This process's index files in temporary storage. Those that were used longest ago make room for the next."""

import atexit
import fcntl
import os
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import gettempdir, mkdtemp

MAX_FILES = 100
MAX_BYTES = 2 * 1024**3
# The rest of the disk is for a file that grows, and for SQLite's sorting.
_SHARE_OF_DISK = 0.7
_PREFIX = "catalog-sync-search-"
_SECONDS_TO_LOCK = 10


@cache
def own_folder() -> Path:
    folder = Path(mkdtemp(prefix=_PREFIX))
    # Held until the process ends, however it ends.
    fcntl.flock(os.open(folder, os.O_RDONLY), fcntl.LOCK_EX)
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def mark_used(path: Path) -> None:
    now = time.time_ns()
    os.utime(path, ns=(now, now))


def make_room(path: Path, size: int) -> None:
    """For a file that has, or will have, this size."""
    _remove_abandoned()
    room = min(MAX_BYTES, _SHARE_OF_DISK * shutil.disk_usage(path.parent).total) - size
    others = {other: other.stat() for other in path.parent.iterdir() if other != path}
    last_used_first = sorted(others, key=lambda other: others[other].st_mtime_ns, reverse=True)
    for files, other in enumerate(last_used_first, 2):
        room -= others[other].st_size
        if room < 0 or files > MAX_FILES:
            other.unlink()


def _remove_abandoned() -> None:
    """Lambda keeps the temporary storage of a process that timed out for the next one."""
    for folder in Path(gettempdir()).glob(_PREFIX + "*"):
        # It may be locked, or another user's, or gone by now.
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _SECONDS_TO_LOCK:
                _remove_unless_locked(folder)


def _remove_unless_locked(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(folder)
    finally:
        os.close(descriptor)
