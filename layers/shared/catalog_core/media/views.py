"""What the media endpoints take and answer."""

from typing import Annotated, NotRequired, cast

from pydantic import Field, with_config
from typing_extensions import TypedDict

from catalog_core.base.times import format_optional
from catalog_core.base.validation import CLOSED
from catalog_core.media.rules import Source, Status
from catalog_core.storage.paging import PageQuery

MAX_COUNTED_IN_A_LIST = 1000


@with_config(CLOSED)
class MediaQuery(PageQuery, total=False):
    status: Status


class StoredFile(TypedDict, total=False):
    """What a medium has once it is stored."""

    assetId: str
    assetUrl: Annotated[str, Field(description="It lasts up to an hour.")]
    permalink: Annotated[str, Field(description="It never changes. Add ?w=160, 480 or 1200 for a thumbnail.")]
    contentType: str
    sizeBytes: int
    width: int
    height: int


class Medium(StoredFile):
    sourceId: str
    status: Status
    url: str
    etag: str | None
    checkedAt: str | None
    error: str | None
    referenceCount: int
    referenceCountCapped: NotRequired[
        Annotated[bool, Field(description=f"Only in a list, where over {MAX_COUNTED_IN_A_LIST:,} items use it.")]
    ]


class MediaList(TypedDict):
    media: list[Medium]
    nextCursor: str | None


def medium_view(source: Source, file: StoredFile, reference_count: int) -> Medium:
    medium: Medium = {
        "sourceId": source.id,
        "status": source.status,
        "url": source.url,
        "etag": source.etag,
        "checkedAt": format_optional(source.checked_at),
        "error": source.error,
        "referenceCount": reference_count,
    }
    cast(StoredFile, medium).update(file)
    return medium
