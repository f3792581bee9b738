import pytest

from catalog_core.search import folder, reader


@pytest.fixture(autouse=True)
def cold(monkeypatch, tmp_path_factory):
    """Gives the functions empty temporary storage, each time that it is called."""

    def start():
        storage = tmp_path_factory.mktemp("indexes")
        monkeypatch.setattr(folder, "own_folder", lambda: storage)
        return storage

    start()
    return start


@pytest.fixture
def small_limits(monkeypatch):
    """So that a few items make a large catalog."""
    monkeypatch.setattr(reader, "MOST_ITEMS", 5)
    monkeypatch.setattr(reader, "MOST_CHANGES", 5)
    monkeypatch.setattr(reader, "ITEMS_WORTH_SAVING", 3)
    monkeypatch.setattr(reader, "CHANGES_WORTH_SAVING", 3)
