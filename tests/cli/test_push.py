import json
from pathlib import Path

import pytest

from catalog_core.files import reader
from catalog_sync.client.imports import Imports
from tests.files.reading import SAMPLES
from tests.support.api import item

THREE = "id,name,price\n1,Mug,1\n2,Cup,2\n3,Jug,3\n"


def test_a_second_push_is_unchanged_and_says_one_line(push):
    first, second = push(THREE), push(THREE, "--json")
    assert (first.exit_code, first.stdout, first.stderr) == (0, "Pushed 3 items, read as plain: 3 created.\n", "")
    assert (second.exit_code, second.objects()[0]["unchanged"]) == (0, 3)


def test_a_dry_run_changes_nothing(push, live):
    push(THREE)
    result = push(
        "id,name,price\n1,Mug,9\n2,Cup,2\n4,Pot,4", "--dry-run", "--snapshot=delete", "--max-missing-percent=50"
    )
    assert result.stdout.endswith("It would give: 1 created, 1 updated, 1 unchanged, 1 deleted.\n")
    assert {name: stored["price"] for name, stored in live.items().items()} == {"1": 1, "2": 2, "3": 3}


def test_each_failed_row_is_told_once_in_the_files_own_terms(push, live):
    live.upsert(item("holder", sku="TAKEN"))
    result = push("Catálogo\n\nID;Código;Nome;Preço\n1;TAKEN;Mug;1\n\n2;B;Cup;\x1b[2J\n3;C;Jug;3\n;;Pot;4\n")
    skipped_title, conflict, bad_price, no_key = result.stderr.splitlines()
    assert skipped_title.startswith("warning: row 1")
    assert conflict.startswith("""error: row 4, column "Código": 'TAKEN' is held by item erp/holder""")
    assert bad_price.startswith('error: row 6, column "Preço": "\\x1b[2J" is not a number')
    assert no_key.startswith('error: row 8, column "ID"')
    assert (result.exit_code, result.stdout) == (1, "Pushed 4 items, read as plain: 1 created, 3 failed.\n")


def test_a_repeated_key_names_the_files_own_lines(push):
    result = push(f"\n\n{json.dumps(item(price=1))}\n\n{json.dumps(item(price=2))}\n", name="a.jsonl")
    assert result.stderr == "error: line 3, externalId: the same key has other content at line 5, which wins\n"


def test_a_snapshot_spares_the_item_of_a_failed_row(push, live):
    push(THREE)
    result = push("id,name,price\n1,Mug,1\n2,Cup,oops\n", "--snapshot", "archive", "--max-missing-percent", "40")
    assert result.stdout.endswith("1 unchanged, 1 failed, 1 archived.\n")
    assert list(live.items("?status=archived")) == ["3"]


def test_a_refused_snapshot_is_reported(push, live):
    push(THREE)
    result = push("id,name,price\n1,Mug,1\n", "--snapshot", "delete")
    assert (result.exit_code, len(live.items())) == (1, 3)
    assert "Nothing was removed. The file lacks 2 of the 3 items" in result.stderr
    assert "--max-missing-percent" in result.stderr


def test_a_write_that_comes_while_the_file_is_read_stays(push, live, monkeypatch):
    read_file = reader.read_file
    monkeypatch.setattr(reader, "read_file", lambda *given: live.upsert(item(1, price=7)) and read_file(*given))
    result = push(THREE)
    assert (result.exit_code, live.read(1)["price"]) == (0, 7)
    assert "newer data than this file: 1 item" in result.stderr


def test_an_old_file_is_stale(push):
    push(THREE)
    assert push(THREE.replace("Mug", "Old"), "--as-of", "2020-01-01T00:00:00Z", "--json").objects()[0]["stale"] == 1


def test_it_can_be_run_again_after_ctrl_c(push, live, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(Imports, "get", interrupt)
        interrupted = push(THREE)
    assert interrupted.exit_code == 130
    assert "catalog-sync imports cancel" in interrupted.stderr
    assert push(THREE).exit_code == 0
    assert [stored["version"] for stored in live.items().values()] == [1, 1, 1]


def test_a_cancelled_job_is_a_failure(push, live, monkeypatch):
    start = Imports.start
    monkeypatch.setattr(Imports, "start", lambda self, job_id: self.cancel(job_id) and start(self, job_id))
    result = push(THREE)
    assert (result.exit_code, live.items()) == (1, {})
    assert "was cancelled" in result.stderr


def test_every_format_and_its_export_push_back_unchanged(cli, live):
    live.upsert(item(metadata={"big": 10**30, "text": "a\u2028b\x85"}, sourceUpdatedAt="2020-01-01T00:00:00.5Z"))
    for number, sample in enumerate(sorted(SAMPLES.iterdir())):
        cli("push", sample, "--system", f"shop{number}")
    Path("all.jsonl").write_bytes(cli("export").stdout_bytes)
    result = cli("push", "all.jsonl", "--json")
    (counts,) = result.objects()
    assert (result.exit_code, result.stderr) == (0, "")
    assert counts["unchanged"] == counts["total"] == len(live.items()) > 10


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["a.csv"], 2, "give --system"),
        (["none.csv", "--system", "erp"], 2, "No such file"),
        (["empty.csv", "--system", "erp"], 1, "it is empty"),
        (["a.csv", "--snapshot", "delete"], 2, "--snapshot needs --system"),
        (["a.csv", "--system", "erp", "--max-missing-percent", "5"], 2, "goes with --snapshot"),
        (["a.csv", "--system", "erp", "--snapshot", "delete", "--max-missing-percent", "nan"], 2, "from 0 to 100"),
        (["a.csv", "--system", "erp", "--as-of", "yesterday"], 2, "--as-of must be a time"),
        (["a.csv", "--system", "erp", "--as-of", "2999-01-01T00:00:00Z"], 2, "must not be in the future"),
    ],
)
def test_wrong_use_and_a_bad_file_make_no_job(cli, live, options, status, cause):
    Path("a.csv").write_text(THREE)
    Path("empty.csv").touch()
    result = cli("push", *options)
    assert (result.exit_code, result.stdout, live.listed("/imports", "imports")) == (status, "", [])
    assert cause in result.stderr
