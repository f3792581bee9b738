"""The local stack's data folder."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

DEFAULT_FOLDER = Path(".catalog-sync")
RUNNING = "local.json"
STACK = "catalog-sync"
DEPLOYED = ("CREATE_COMPLETE", "UPDATE_COMPLETE")


class LocalStackError(Exception):
    """Its message is written for the user."""


class Address(NamedTuple):
    """What local.json holds."""

    url: str
    apiKey: str
    awsEndpoint: str
    # Empty while an earlier release is serving.
    consoleUrl: str = ""


def running_stack(folder: Path) -> Address:
    try:
        return Address(**json.loads((folder / RUNNING).read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        raise LocalStackError(f"No local stack is running in {folder}. Start one with `catalog-sync serve`.") from None


def write_private(path: Path, content: Any, **options: Any) -> None:
    """Writes JSON that only its owner can read, whole or not at all."""
    draft = path.with_suffix(".draft")
    with open(draft, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(json.dumps(content, **options))
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
