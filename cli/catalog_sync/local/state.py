"""Saves and restores the emulator's memory. This reaches into ministack, which is why its version is pinned.

Its own saving takes many seconds for a large catalog, loses undelivered stream records, and starts empty on an error.
"""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from ministack import app
from ministack.core import persistence
from ministack.services import cloudformation, cloudwatch_logs, dynamodb, lambda_svc, sqs

from catalog_sync.local.folder import DEPLOYED, STACK, write_private

FORMAT = 1
_QUEUE_URL = re.compile(rf"http://localhost:\d+(?=/0{{12}}/{STACK}-)")
_INVOCATION_LOGS_KEPT = 2000


def undispatched() -> dict[str, list[Any]]:
    """For each table, the stream records that no function has finished with."""
    return {table: dynamodb.stream_records_since(table, at, 2**62) for table, at in _stream_positions()}


def is_drained() -> bool:
    return all(at >= dynamodb.stream_end_position(table) for table, at in _stream_positions())


def _stream_positions() -> Iterator[tuple[str, int]]:
    for _, _, mapping in lambda_svc._iter_all_esms():
        if "/stream/" in mapping["EventSourceArn"]:
            yield mapping["EventSourceArn"].split("/")[1], lambda_svc._dynamodb_stream_positions.get(mapping["UUID"], 0)


def save(path: Path) -> None:
    """Call it on the event loop, where no table changes meanwhile and so none needs copying."""
    if (stack := cloudformation._stacks.get(STACK)) and stack["StackStatus"] not in DEPLOYED:
        return  # Half a deployment has served no request, and must not replace the last whole one.
    for group in cloudwatch_logs._log_groups.values():
        for name in list(group["streams"])[:-_INVOCATION_LOGS_KEPT]:
            del group["streams"][name]
    with patch.object(dynamodb, "copy", SimpleNamespace(deepcopy=lambda value: value)):
        services = {name: state_of() for name, state_of in app._build_persistence_save_dict().items()}
    services.get("lambda", {}).pop("dynamodb_stream_positions", None)
    state = {"format": FORMAT, "services": services, "streams": undispatched()}
    write_private(path, state, default=persistence._json_default)


def restore(path: Path) -> None:
    # The emulator finds a queue by a URL with its port, which may have changed.
    text = _QUEUE_URL.sub(f"http://localhost:{sqs.DEFAULT_PORT}", path.read_text())
    state = json.loads(text, object_hook=persistence._json_object_hook)
    if state["format"] > FORMAT:
        raise ValueError("a later release wrote it")
    for name, module in app._state_map.items():
        if saved := state["services"].get(name):
            app._get_module(module).load_persisted_state(saved)
    for table, records in state["streams"].items():
        dynamodb._stream_records[table] = records
    # The workers that had these messages are gone.
    for queue in sqs._queues.values():
        for message in queue["messages"]:
            message["visible_at"] = 0
