"""Reads the stream of every table that has one."""

from typing import Any

from catalog_core.aws.runtime import Runtime
from catalog_core.aws.telemetry import logger
from catalog_core.background.dispatch import dispatch
from catalog_core.background.worker import Worker


@Worker
def handler(event: dict[str, Any], runtime: Runtime) -> None:
    logger.info("changes", records=len(event["Records"]))
    dispatch(runtime, event["Records"])
