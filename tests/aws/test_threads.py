from threading import Barrier, Event

import pytest

from catalog_core.aws import threads
from catalog_core.aws.threads import side_by_side


@pytest.mark.parametrize("width", [1, 16])
def test_calls_may_be_nested(monkeypatch, width):
    monkeypatch.setattr(threads, "WIDTH", width)
    assert side_by_side(lambda a: side_by_side(lambda b: a + b, [0, 1]), range(40)) == [[a, a + 1] for a in range(40)]


def test_a_failure_is_raised_after_every_call_has_ended():
    ended = []
    with pytest.raises(ZeroDivisionError):
        side_by_side(lambda n: ended.append(1 / n), range(100))
    assert len(ended) == 99


def test_a_call_begins_before_the_next_argument_is_made():
    begun = Event()

    def arguments():
        yield 1
        yield 2 if begun.wait(60) else None

    assert side_by_side(lambda n: begun.set() or n, arguments()) == [1, 2]


def test_no_more_than_the_width_run_at_once(monkeypatch):
    monkeypatch.setattr(threads, "WIDTH", 3)
    running, all_three = set(), Barrier(3, timeout=60)

    def call(number):
        running.add(number)
        all_three.wait()
        seen = len(running)
        all_three.wait()
        running.remove(number)
        return seen

    assert side_by_side(call, range(30)) == [3] * 30
