"""The emulator's process. It says on standard output that it is ready, or why not, and stops when its input closes.

So it drains and saves however its parent ends, and a Ctrl-C in the terminal never reaches the functions.
"""

import asyncio
import fcntl
import gc
import logging
import os
import shutil
import signal
import socket
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Thread

from catalog_sync.local.dynamo.table import Change
from catalog_sync.local.folder import RUNNING

SAVE_AFTER_IDLE_SECONDS = 3
SAVE_WHILE_BUSY_SECONDS = 300
# What is left after this long is saved, and dispatched after the next start.
DRAIN_SECONDS = 15


def main(wrap: Callable[..., object] = lambda app: app) -> None:
    folder, port = Path(sys.argv[1]), int(os.environ["GATEWAY_PORT"])
    with open(folder / "emulator.lock", "w") as lock:
        # Waits for an earlier emulator that is still saving.
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            listener = socket.create_server(("127.0.0.1", port), backlog=1024)
        except OSError as error:
            print(f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. Choose another with --port.")
            sys.exit(1)
        shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
        os.mkdir(os.environ["TMPDIR"])
        # A full collection walks every row of every table.
        gc.set_threshold(50_000, 20, 100)
        asyncio.run(_serve(folder, listener, wrap))


async def _serve(folder: Path, listener: socket.socket, wrap: Callable[..., object]) -> None:
    # Only now: ministack reads the data folder as it is imported.
    from hypercorn.asyncio import serve
    from hypercorn.config import Config
    from ministack.app import app

    from catalog_sync.local import state
    from catalog_sync.local.front import Front
    from catalog_sync.local.internals.gateway import Gateway
    from catalog_sync.local.internals.tables import Tables

    def to_streams(changes: Sequence[Change]) -> None:
        for change in changes:
            name = "MODIFY" if change.old and change.new else "INSERT" if change.new else "REMOVE"
            tables.emit(change.table.name, name, change.old, change.new)

    tables = Tables(to_streams)

    saved = folder / "state.json"
    try:
        if saved.exists():
            state.restore(saved)
    except Exception as error:
        print(f"Cannot read {saved}, which is left as it is: {error}", flush=True)
        os._exit(1)
    front = Front(app, Gateway(), listener.getsockname()[1])
    config, stop, loop = Config(), asyncio.Event(), asyncio.get_running_loop()
    config.bind, config.keep_alive_timeout, config.keep_alive_max_requests = [f"fd://{listener.detach()}"], 75, 10**9

    def wait_for_parent() -> None:
        sys.stdin.read()
        loop.call_soon_threadsafe(stop.set)

    async def run_until_stopped() -> None:
        print("ready", flush=True)
        saved_at = time.monotonic()
        while not stop.is_set():
            await asyncio.sleep(0.1)
            now = time.monotonic()
            if front.last_write is None:
                saved_at = now
            elif now - front.last_write > SAVE_AFTER_IDLE_SECONDS or now - saved_at > SAVE_WHILE_BUSY_SECONDS:
                front.last_write = None if save() else now
        front.stopping = True
        deadline = time.monotonic() + DRAIN_SECONDS
        while not state.is_drained() and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        (folder / RUNNING).unlink(missing_ok=True)
        if save():
            print("saved", flush=True)

    def save() -> bool:
        try:
            state.save(saved)
        except Exception:
            logging.exception("could not save")
            return False
        return True

    async def run_and_end() -> None:
        try:
            await run_until_stopped()
        finally:
            # This process leads the group that the functions run in.
            os.killpg(0, signal.SIGKILL)

    Thread(target=wait_for_parent, daemon=True).start()
    loop.add_signal_handler(signal.SIGTERM, stop.set)
    await serve(wrap(front), config, shutdown_trigger=run_and_end)  # type: ignore[arg-type]


if __name__ == "__main__":
    main()
