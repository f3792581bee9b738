"""Shopify's product JSON, from the REST Admin API or a webhook, as upsert payloads."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any

from catalog_core.files.barcodes import gtin_field

Json = Mapping[str, Any]


def shopify_items(product: Json, system: str = "shopify", currency: str | None = None) -> list[dict[str, Any]]:
    """One payload for each variant, keyed by the variant's ID.

    Raises ValueError for a body that is not a product with variants, such as that of `products/delete`.
    """
    if not isinstance(product, Mapping) or not _objects(product, "variants"):
        raise ValueError('must be a Shopify product with a list of "variants"')
    items = [{"externalSystem": system} | _item(product, variant, currency) for variant in product["variants"]]
    skus = Counter(item.get("sku") for item in items)
    for item in items:
        if "sku" in item and skus[item["sku"]] > 1:
            item["itemCode"] = item.pop("sku")
    return items


def _item(product: Json, variant: Json, currency: str | None) -> dict[str, Any]:
    if not _text(variant.get("id")):
        raise ValueError('has a variant with no "id"')
    barcode = _text(variant.get("barcode"))
    gtin = gtin_field(barcode)
    source = {"product_id": _text(product.get("id")), "barcode": "" if gtin else barcode}
    tags = product.get("tags")
    item = {
        "externalId": _text(variant["id"]),
        "name": product.get("title"),
        "sku": _text(variant.get("sku")),
        "description": product.get("body_html"),
        "status": _status(product),
        "price": variant.get("price"),
        "compareAtPrice": variant.get("compare_at_price"),
        "currency": currency,
        "stock": variant.get("inventory_quantity") if variant.get("inventory_management", True) else None,
        "weight": _kilograms(variant.get("grams")),
        **dict([gtin] if gtin else []),
        "brand": product.get("vendor"),
        "category": product.get("product_type"),
        "tags": [tag.strip() for tag in tags.split(",") if tag.strip()] if isinstance(tags, str) else tags,
        "groupId": _text(product.get("handle") or product.get("id")),
        "options": _options(product, variant),
        "media": _media(product, variant),
        "metadata": {"source": _present(source)} if any(source.values()) else None,
        "sourceUpdatedAt": _latest(product.get("updated_at"), variant.get("updated_at")),
    }
    return _present(item)


def _status(product: Json) -> str:
    status = _text(product.get("status")).lower()
    if not status:
        return "active" if product.get("published_at", True) else "draft"
    return "active" if status == "unlisted" else status


def _kilograms(grams: object) -> str | None:
    try:
        weight = Decimal(_text(grams) or 0) / 1000
    except ArithmeticError:
        raise ValueError(f'"grams" must be a number, not "{grams}"') from None
    return f"{weight.normalize():f}" if weight else None


def _options(product: Json, variant: Json) -> dict[str, str]:
    listed = sorted(_objects(product, "options"), key=_position)
    names = {place: _text(option.get("name")) for place, option in enumerate(listed, 1)}
    chosen = {names.get(place) or f"Option{place}": _text(variant.get(f"option{place}")) for place in (1, 2, 3)}
    return {name: value for name, value in chosen.items() if value not in ("", "Default Title")}


def _media(product: Json, variant: Json) -> list[dict[str, Any]]:
    def rank(image: Json) -> tuple[bool, float]:
        shown_for = image.get("variant_ids")
        is_own = isinstance(shown_for, list) and variant["id"] in shown_for
        is_own |= image.get("id") is not None and image["id"] == variant.get("image_id")
        return not is_own, _position(image)

    images = sorted(_objects(product, "images"), key=rank)
    return [
        _present({"url": image.get("src"), "role": None if place else "primary", "alt": image.get("alt")})
        for place, image in enumerate(images)
    ]


def _position(part: Json) -> float:
    position = _text(part.get("position"))
    return int(position) if position.isdecimal() else float("inf")


def _latest(*times: object) -> str | None:
    """An item is made of the product and the variant, so it changed when either did."""
    given = [str(time) for time in times if time]
    try:
        return max(given, key=datetime.fromisoformat, default=None)
    except (ValueError, TypeError):
        raise ValueError(f'"updated_at" must be a time with a UTC offset, not {" and ".join(given)}') from None


def _objects(product: Json, name: str) -> list[Json]:
    found = product.get(name) or []
    if not isinstance(found, list) or not all(isinstance(each, Mapping) for each in found):
        raise ValueError(f'"{name}" must be a list of objects, as the REST Admin API and webhooks give it')
    return found


def _text(value: object) -> str:
    if isinstance(value, float | Decimal):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


def _present(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}
