"""What the endpoints of the change log take and answer."""

from typing import Annotated, NotRequired

from pydantic import Field, with_config
from typing_extensions import TypedDict

from catalog_core.base.jsonio import loads_stored
from catalog_core.base.times import format_time
from catalog_core.base.validation import CLOSED
from catalog_core.changes.rules import Change
from catalog_core.content.differences import ChangeType, FieldChange
from catalog_core.content.payload import KeyPayload
from catalog_core.content.stored import Author
from catalog_core.items.item_view import ItemView
from catalog_core.storage.paging import Limit, PageQuery
from catalog_core.webhooks.rules import Event, item_change

LATEST = "latest"


@with_config(CLOSED)
class HistoryQuery(KeyPayload, PageQuery):
    pass


@with_config(CLOSED)
class FeedQuery(TypedDict, total=False):
    limit: Limit
    cursor: Annotated[
        str, Field(description=f"A nextCursor, or `{LATEST}` for now. Without one, the feed starts at the oldest kept.")
    ]


class AuthorView(TypedDict):
    key: Annotated[str, Field(description="The first 8 digits of the API key.")]
    keyName: NotRequired[str]
    jobId: NotRequired[str]


class ChangeView(TypedDict):
    id: Annotated[str, Field(description="That of its webhook event.")]
    type: ChangeType
    externalSystem: str
    externalId: str
    voopId: str
    version: int
    at: str
    by: AuthorView | None
    fields: Annotated[dict[str, FieldChange], Field(description="Empty for a create, and the whole item for a delete.")]


class ChangeList(TypedDict):
    changes: list[ChangeView]
    nextCursor: str | None


class FeedChange(ChangeView):
    item: Annotated[ItemView | None, Field(description="As it is now, which may be after later changes.")]


class FeedPage(TypedDict):
    changes: list[FeedChange]
    nextCursor: str
    hasMore: bool


def change_view(catalog: str, change: Change) -> ChangeView:
    event = Event(catalog, change.type, change.external_id, change.at, {}, item_change(change.voop_id, change.version))
    return {
        "id": event.id,
        "type": change.type,
        "externalSystem": change.system,
        "externalId": change.external_id,
        "voopId": change.voop_id,
        "version": change.version,
        "at": format_time(change.at),
        "by": author_view(change.author),
        "fields": loads_stored(change.fields),
    }


def author_view(author: Author | None) -> AuthorView | None:
    """None for a write of a release that kept no authors."""
    if author is None:
        return None
    view: AuthorView = {"key": author.key}
    if author.key_name:
        view["keyName"] = author.key_name
    if author.job_id:
        view["jobId"] = author.job_id
    return view
