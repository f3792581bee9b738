"""Reads the stream of every table that has one."""

from typing import Any

from catalog_core.changes.dispatch import dispatch
from catalog_core.runtime import Runtime
from catalog_core.telemetry import logger
from catalog_core.workers import Worker


@Worker
def handler(event: dict[str, Any], runtime: Runtime) -> None:
    logger.info("changes", records=len(event["Records"]))
    dispatch(runtime, event["Records"])
