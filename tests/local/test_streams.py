"""Which of a stream's records the local stack hands to its function at the same time."""

from contextlib import closing

import msgspec
import pytest

from catalog_sync.local.disk import Disk
from catalog_sync.local.dynamo.table import Table
from catalog_sync.local.internals.resources import Reader
from catalog_sync.local.journal import Journal
from catalog_sync.local.streams import Streams, event_of
from tests.local.small_stack import row

READER = Reader("rows/0", "rows", "arn", "function", batch_size=2, concurrency=1, filters="null")


@pytest.fixture
def journal(tmp_path):
    with closing(Journal(Disk(tmp_path, print))) as journal:
        yield journal


def streams_with(journal, keys):
    """Each letter is a write of the row of that name."""
    streams, table = Streams(journal), Table("rows", {}, {}, {})
    streams.readers = [READER]
    for key in keys:
        streams.commit([table.write("p", key, row("p", key))])
    return streams


def rounds_of(streams):
    """For each time that the function is run, the rows of each of its events."""
    rounds = []
    while events := streams.waiting(READER):
        records = [msgspec.json.decode(msgspec.json.encode(event_of(batches)))["Records"] for batches in events]
        rounds.append(["".join(record["dynamodb"]["Keys"]["sk"]["S"] for record in event) for event in records])
        streams.finish([batch for batches in events for batch in batches])
    return rounds


@pytest.mark.parametrize(
    ("keys", "rounds"),
    [
        ("a", [["a"]]),
        ("abcdefg", [["ab", "cd", "ef"], ["g"]]),
        ("aabcbd", [["aa", "bc"], ["bd"]]),
        ("abacde", [["ab"], ["ac", "de"]]),
    ],
)
def test_a_backlog_is_read_side_by_side_and_one_rows_changes_in_order(journal, keys, rounds):
    assert rounds_of(streams_with(journal, keys)) == rounds


def test_what_waits_from_before_a_restart_is_read_alone(journal):
    streams_with(journal, "abc")
    assert rounds_of(streams_with(journal, "cefgh")) == [["ab"], ["cc"], ["ef", "gh"]]


def test_an_event_that_failed_comes_again_and_those_beside_it_do_not(journal):
    streams = streams_with(journal, "abcdefag")
    _, second, third = streams.waiting(READER)
    streams.finish([*second, *third])
    assert rounds_of(streams) == [["ab"], ["ag"]]
