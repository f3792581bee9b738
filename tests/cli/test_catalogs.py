import json
import re
from pathlib import Path

import pytest

from tests.support.api import item
from tests.support.live import LiveApi


@pytest.fixture
def admin(run, stack):
    Path(".catalog-sync").mkdir()
    Path(".catalog-sync/local.json").write_text(json.dumps(stack.address._asdict()))
    return run


def test_a_key_has_a_name_and_a_new_catalog_is_announced(admin):
    first = admin("keys", "create", "--catalog", "named", "--name", "Nightly ERP")
    second = admin("keys", "create", "--catalog", "named")
    assert ("new, empty catalog named" in first.stderr, second.stderr) == (True, "")
    assert re.search(
        rf"{first.stdout[9:17]}  named  .*  \d{{4}}-\d\d-\d\d  Nightly ERP\n", admin("keys", "list").stdout
    )
    keys = [key for key in admin("keys", "list", "--json").objects() if key["catalog"] == "named"]
    assert [key["name"] for key in keys] == ["Nightly ERP", None]
    assert re.search(r"^named  \S+  2 active keys, 0 revoked$", admin("catalogs", "list").stdout, re.M)


def test_a_catalog_is_deleted_only_once_that_is_confirmed(admin, stack):
    shop = LiveApi(stack.address.url, admin("keys", "create", "--catalog", "doomed").stdout.strip())
    shop.upsert(item())
    for typed in ("n\n", "\n", ""):
        assert admin("catalogs", "delete", "doomed", typed=typed).exit_code == 1
    assert list(shop.items()) == ["1"]

    assert "Deleted the catalog doomed: 1 key" in admin("catalogs", "delete", "doomed", typed="y\n").stdout
    assert shop.get("/items").status == 401
    assert "doomed" not in [catalog["name"] for catalog in admin("catalogs", "list", "--json").objects()]
    assert admin("catalogs", "delete", "never-made", "--yes").exit_code == 1
