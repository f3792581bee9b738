"""Adds each change of an item to its catalog's log."""

from catalog_core.aws.runtime import Runtime
from catalog_core.changes.rules import change_of
from catalog_core.changes.store import ChangeLog
from catalog_core.stream.batch import Batch


def project(runtime: Runtime, batch: Batch) -> None:
    for catalog, writes in batch.items_by_catalog.items():
        ChangeLog(runtime, catalog).append(change for old, new in writes if (change := change_of(old, new)))
