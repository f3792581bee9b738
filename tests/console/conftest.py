import pytest

from catalog_core.search import folder

pytest.register_assert_rewrite("tests.console.browsing")


@pytest.fixture(autouse=True)
def own_indexes(monkeypatch, tmp_path):
    monkeypatch.setattr(folder, "own_folder", lambda: tmp_path)


@pytest.fixture
def new_browser(world):
    from tests.console.browsing import Browser

    return lambda: Browser(world)


@pytest.fixture
def browser(new_browser, api):
    """Signed in to the catalog of `api`."""
    return new_browser().sign_in(api.key)
