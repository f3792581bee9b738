import pytest

from catalog_sync import Client
from catalog_sync.client.retries import Retries
from tests.client.scripted import KEY


@pytest.fixture
def client(live):
    with Client(live.url, live.key) as client:
        yield client


@pytest.fixture
def pauses():
    return []


@pytest.fixture
def scripted(origin, pauses):
    """A client of `origin`, whose pauses are noted instead of slept."""
    with Client(origin.url, KEY) as client:
        client.transport.retries = Retries(3, pauses.append)
        yield client
