"""An item's one canonical form and its hash. Hashes are stored data: the golden tests pin these rules."""

from collections.abc import Mapping, Sequence
from decimal import MAX_PREC, Context, Decimal
from hashlib import sha256
from typing import Any, NamedTuple

import msgspec

from catalog_core.base.errors import InvalidInput, Problem
from catalog_core.base.jsonio import dumps, dumps_sorted, loads_stored
from catalog_core.base.times import DAY
from catalog_core.base.validation import is_blank, validate
from catalog_core.content import fields
from catalog_core.content.field_table import CONTENT_FIELDS, FIELDS_OF_FORMAT_3, KEYED_FIELDS
from catalog_core.content.keyed_fields import check_key_count
from catalog_core.content.links import Link, parse_link
from catalog_core.content.payload import ItemPayload, MediumPayload, PartialPayload

Document = dict[str, Any]

_without_trailing_zeros = Context(prec=MAX_PREC).normalize


class ItemKey(NamedTuple):
    system: str
    id: str

    def __str__(self) -> str:
        return f"{self.system}/{self.id}"


NO_KEY = ItemKey("", "")


class Item(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True, gc=False):
    """A valid payload. `document` is its content as it would be stored and returned."""

    # An item that matches by SKU has no ID until that is looked up, and has a system only if it names one.
    key: ItemKey
    document: bytes
    hash: str
    sku: str | None = None
    status: str | None = None
    has_media: bool = False
    # The fingerprints of its signed URLs.
    signatures: str = ""
    needs_format_3: bool = False
    source_time: int | None = None
    by_sku: bool = False
    has_name: bool = True
    # In fields that its write does not cover, and that have been left out. They keep it from creating an item.
    problems: tuple[Problem, ...] = ()

    def content(self) -> Document:
        content: Document = loads_stored(self.document)
        return content


def parse_item(payload: object, now: int, *, partial: bool = False) -> Item:
    """Checks a payload, as `jsonio.loads` gives it. Raises InvalidInput, with the path of each bad field.

    A `partial` one needs no name, and may have a SKU in place of its key.
    """
    return checked_item(validate(PartialPayload if partial else ItemPayload, payload), now)


def checked_item(checked: Mapping[str, Any], now: int) -> Item:
    """For a payload that its model has checked."""
    source_time = check_source_time(checked.get("sourceUpdatedAt"), now)
    content: Document = {name: value for name, value in checked.items() if value is not None and name in CONTENT_FIELDS}
    links: Sequence[Link] = ()
    if "media" in content:
        media = _in_order(content["media"])
        links = [medium["url"] for medium in media]
        content["media"] = [_stored_medium(medium) for medium in media]
    return _item(_key_of(checked), content, links, source_time)


def item_of(key: ItemKey, content: Document) -> Item:
    """For content that is put together from the documents of items."""
    if "name" not in content:
        raise InvalidInput.at("name", "is required")
    for name in KEYED_FIELDS.intersection(content):
        try:
            check_key_count(name, content[name])
        except ValueError as error:
            raise InvalidInput.at(name, f"with what the item has already, it {error}") from None
    return _item(key, content, links_of(content), None)


def _key_of(checked: Mapping[str, Any]) -> ItemKey:
    if checked.get("externalId") is None:
        if checked.get("sku") is None:
            raise InvalidInput.at("externalId", "is required, unless a sku says which item is meant")
        return ItemKey(checked.get("externalSystem") or "", "")
    if checked.get("externalSystem") is None:
        raise InvalidInput.at("externalSystem", "is required")
    return ItemKey(checked["externalSystem"], checked["externalId"])


def _item(key: ItemKey, content: Document, links: Sequence[Link], source_time: int | None) -> Item:
    document = dumps(content)
    if len(document) > fields.MAX_ITEM_BYTES:
        raise InvalidInput.at("", f"an item must be at most 256 KB of JSON, and this one is {len(document):,} bytes")
    return Item(
        key=key,
        document=document,
        hash=sha256(dumps_sorted(_canonical(content, links))).hexdigest(),
        sku=content.get("sku"),
        status=content.get("status"),
        has_media=bool(links),
        signatures=" ".join([link.fingerprint for link in links if link.signed]),
        needs_format_3=not FIELDS_OF_FORMAT_3.isdisjoint(content),
        source_time=source_time,
        by_sku=not key.id,
        has_name="name" in content,
    )


def check_source_time(source_time: int | None, now: int) -> int | None:
    if source_time is not None and source_time > now + DAY:
        raise InvalidInput.at("sourceUpdatedAt", "must be at most 24 hours in the future")
    return source_time


def readable_key(payload: Any) -> ItemKey | None:
    """The key of a payload that may be wrong in other ways."""
    try:
        return ItemKey(fields.external_system(payload["externalSystem"]), fields.external_id(payload["externalId"]))
    except (ValueError, KeyError, TypeError):
        return None


def readable_sku(payload: Any) -> str | None:
    """The SKU of a payload that has no externalId, and may be wrong in other ways."""
    try:
        return fields.sku(payload["sku"]) if is_blank(payload.get("externalId")) else None
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def links_of(document: Document) -> list[Link]:
    return [parse_link(medium["url"]) for medium in document.get("media", ())]


def same_value(name: str, one: Any, other: Any) -> bool:
    """Whether two values of a content field give the same hash. None is absent."""
    if one is None or other is None:
        return one is other
    if name == "metadata":
        # Compared as JSON, where true is not 1.
        return dumps(one) == dumps(other) or _canonical_json(one) == _canonical_json(other)
    if name == "media" and one != other:
        return _canonical_media(one) == _canonical_media(other)
    return bool(one == other)


def _canonical_json(metadata: Any) -> bytes:
    return dumps_sorted(_with_plain_numbers(metadata))


def _canonical_media(media: list[Document]) -> list[Document]:
    return [medium | {"url": parse_link(medium["url"]).normalised} for medium in media]


def _in_order(media: list[MediumPayload]) -> list[MediumPayload]:
    distinct: dict[tuple[str, str | None], MediumPayload] = {}
    for medium in media:
        distinct.setdefault((medium["url"].normalised, medium.get("role")), medium)
    ranked = [
        (position if medium.get("sortOrder") is None else medium["sortOrder"], position, medium)
        for position, medium in enumerate(distinct.values())
    ]
    return [medium for _, _, medium in sorted(ranked)]


def _stored_medium(medium: MediumPayload) -> Document:
    stored = {"url": medium["url"].sent, "role": medium.get("role"), "alt": medium.get("alt")}
    return {name: value for name, value in stored.items() if value}


def _canonical(document: Document, links: Sequence[Link]) -> Document:
    """Only media URLs and metadata are stored as they were sent; the rest is canonical already."""
    canonical = dict(document)
    if links:
        media = zip(document["media"], links, strict=True)
        canonical["media"] = [{**medium, "url": link.normalised} for medium, link in media]
    if "metadata" in document:
        canonical["metadata"] = _with_plain_numbers(document["metadata"])
    return canonical


def _with_plain_numbers(value: Any) -> Any:
    kind = type(value)
    if kind is dict:
        return {key: inner if type(inner) is str else _with_plain_numbers(inner) for key, inner in value.items()}
    if kind is list:
        return [_with_plain_numbers(inner) for inner in value]
    if kind is Decimal:
        whole = int(value)
        return whole if whole == value else _without_trailing_zeros(value)
    return value
