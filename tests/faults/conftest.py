import pytest

from catalog_core.content import rows


@pytest.fixture(autouse=True)
def two_shards(monkeypatch):
    """A snapshot has tasks for each shard, and they are all alike."""
    monkeypatch.setattr(rows, "SHARDS", 2)
