import pytest

from catalog_core.imports import remove, split


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    """So that a few lines make several chunks, and a few missing items several rounds."""
    monkeypatch.setattr(split, "CHUNK_LINES", 4)
    monkeypatch.setattr(remove, "REMOVALS_A_TASK", 1)
