"""Runs the example in docs/search.md on the local stack."""

import json

from tests.live.test_docs import blocks, needs_curl, shell
from tests.support.api import item


@needs_curl
def test_the_example_finds_what_is_written_before_and_after_the_index_is_built(live, tmp_path):
    def found():
        result = shell(*blocks("docs/search.md", "sh"), tmp_path, CATALOG_SYNC_URL=live.url, CATALOG_SYNC_KEY=live.key)
        return [entry["externalId"] for entry in json.loads(result.stdout)["data"]["items"]]

    live.bulk([item(1, name="Mug for Café", price=9), item(2, name="Café mug", status="draft"), item(3)])
    assert found() == ["1"]
    live.upsert(item(3, brand="Cafetal", price=5))
    live.eventually(lambda: found() == ["3", "1"])
