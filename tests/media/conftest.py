import pytest

from catalog_core.content.links import parse_link
from tests.support.api import item


class Media:
    """Adds items with one medium, and looks at the source."""

    def __init__(self, world, api):
        self.world, self.api = world, api

    def send(self, url, external_id=1):
        return self.api.outcome(item(external_id, media=[{"url": url}]))

    def add(self, url, external_id=1):
        self.send(url, external_id)
        self.world.settle()
        return self.state(url)

    def refresh(self, url):
        assert self.api.post(f"/media/{parse_link(url).source_id}/refresh").status == 202
        self.world.settle()
        return self.state(url)

    def state(self, url):
        return self.api.get(f"/media/{parse_link(url).source_id}").data


@pytest.fixture
def media(world, api):
    return Media(world, api)
