import pytest

from tests.local.small_stack import SmallStack


@pytest.fixture(scope="package")
def small(tmp_path_factory):
    stack = SmallStack(tmp_path_factory.mktemp("small")).start()
    yield stack
    stack.stop()


@pytest.fixture
def own(tmp_path):
    """One that a test may kill."""
    stack = SmallStack(tmp_path).start()
    yield stack
    stack.stop()
