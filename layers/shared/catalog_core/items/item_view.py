"""An item as answers show it."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, Any, Literal, NotRequired, Required, cast

from pydantic import Field, WithJsonSchema
from typing_extensions import TypedDict

from catalog_core.aws.runtime import Runtime
from catalog_core.base.times import format_time
from catalog_core.content.differences import shown
from catalog_core.content.links import parse_link
from catalog_core.content.payload import ItemStatus
from catalog_core.content.stored import Stored
from catalog_core.media.states import MediumState, states_of

Number = Annotated[int | Decimal, WithJsonSchema({"type": "number"})]


class LabelView(TypedDict, total=False):
    name: str
    slug: str


class ItemMedium(MediumState):
    url: str
    role: Literal["gallery", "primary", "thumbnail", "swatch", "manual", "spec_sheet", "certificate", "other"]
    sortOrder: int
    alt: NotRequired[str]


class ItemView(TypedDict, total=False):
    """An absent field is left out. The whole can be sent back, and is unchanged."""

    externalSystem: Required[str]
    externalId: Required[str]
    name: Required[str]
    itemType: Required[Literal["product", "service", "digital", "bundle"]]
    status: Required[ItemStatus]
    sku: str
    description: str
    price: Number
    compareAtPrice: Number
    cost: Number
    currency: str
    stock: Number
    weight: Number
    width: Number
    height: Number
    length: Number
    gtin8: str
    gtin12: str
    gtin13: str
    gtin14: str
    ncm: str
    cest: str
    itemCode: str
    mpn: str
    serviceCode: str
    pricingModel: str
    category: LabelView
    brand: LabelView
    tags: list[str]
    groupId: str
    options: dict[str, str]
    media: list[ItemMedium]
    metadata: dict[str, Any]
    sourceUpdatedAt: str
    owners: Annotated[dict[str, str], Field(description="For each field that has an owner, its name.")]
    voopId: Required[str]
    contentHash: Required[str]
    version: Required[int]
    createdAt: Required[str]
    updatedAt: Required[str]


class ItemList(TypedDict):
    items: list[ItemView]
    nextCursor: str | None


def item_view(item: Stored) -> ItemView:
    """Without the states of its media."""
    view: dict[str, Any] = {"externalSystem": item.key.system, "externalId": item.key.id} | shown(item.content())
    if (source_time := item.latest_source_time) is not None:
        view["sourceUpdatedAt"] = format_time(source_time)
    if owners := item.owners:
        view["owners"] = owners
    view["voopId"] = item.voop_id
    view["contentHash"] = item.hash
    view["version"] = item.version
    view["createdAt"] = format_time(item.created_at)
    view["updatedAt"] = format_time(item.updated_at)
    return cast(ItemView, view)


def views_with_media(runtime: Runtime, catalog: str, items: Sequence[Stored]) -> list[ItemView]:
    views = [item_view(item) for item in items]
    media = [medium for view in views for medium in view.get("media", ())]
    source_ids = [parse_link(medium["url"]).source_id for medium in media]
    states = states_of(runtime, catalog, set(source_ids))
    for medium, source_id in zip(media, source_ids, strict=True):
        cast(MediumState, medium).update(states[source_id])
    return views
