"""A change of an item, in words."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from catalog_sync.client.models import AuthorView, ChangeView, FeedChange, JobChangeView

_MAX_VALUE_LENGTH = 60


def key_of(change: "JobChangeView | ChangeView | FeedChange") -> str:
    return f"{change['externalSystem']}/{change['externalId']}"


def what_happened(change: "JobChangeView | ChangeView | FeedChange") -> str:
    """Such as `created`, or `price: 10 -> 8; stock: 3 -> none`."""
    if change["type"] != "item.updated" or not change["fields"]:
        return change["type"].removeprefix("item.")
    moves = (f"{name}: {_short(move['from'])} -> {_short(move['to'])}" for name, move in change["fields"].items())
    return "; ".join(moves)


def author(by: "AuthorView | None", *, with_job: bool = True) -> str | None:
    if by is None:
        return None
    key = f"{by['keyName']} ({by['key']})" if "keyName" in by else by["key"]
    return f"by {key}, job {by['jobId']}" if with_job and "jobId" in by else f"by {key}"


def _short(value: object) -> str:
    from catalog_sync.client.exact_json import encode

    text = "none" if value is None else encode(value).decode()
    return text if len(text) <= _MAX_VALUE_LENGTH else text[: _MAX_VALUE_LENGTH - 3] + "..."
