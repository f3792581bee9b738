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
