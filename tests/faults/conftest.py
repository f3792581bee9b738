import pytest

from catalog_core.content import rows
from catalog_core.imports import snapshot, split, store, worker


@pytest.fixture(autouse=True)
def two_shards(monkeypatch):
    """A snapshot has two tasks for each shard, and they are all alike."""
    for module in (rows, split, store, snapshot, worker):
        monkeypatch.setattr(module, "SHARDS", 2)
