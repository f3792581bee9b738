import re
import time
from pathlib import Path

from catalog_core.webhooks.signing import new_secret, signed_headers

PAGE = (Path(__file__).parents[2] / "docs/client.md").read_text(encoding="utf-8")


def test_the_examples_in_the_docs(live, monkeypatch):
    monkeypatch.setenv("CATALOG_SYNC_URL", live.url)
    monkeypatch.setenv("CATALOG_SYNC_KEY", live.key)
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", PAGE, re.S)), names)
    assert sorted(live.items()) == ["1", "11", "plate/1", "plate/2", "plate/3"]

    secret, body = new_secret(), b'{"type":"item.created","resourceId":"1"}'
    headers = signed_headers([secret], "e1", "item.created", int(time.time()), body)
    assert [names["receive"](body, headers, tried) for tried in (secret, new_secret())] == [204, 401]
