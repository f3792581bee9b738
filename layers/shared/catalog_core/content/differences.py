"""What a change did to an item, with values as the API shows them."""

from typing import Any, Literal

from typing_extensions import TypedDict

from catalog_core.content.canonical import Document, changed_fields
from catalog_core.content.payload import ITEM_TYPES, ROLES, STATUSES
from catalog_core.content.stored import Stored

ChangeType = Literal["item.created", "item.updated", "item.deleted"]

# A pair of `from` and `to`, with null for absent.
FieldChange = TypedDict("FieldChange", {"from": Any, "to": Any})

_DEFAULTS = {"itemType": ITEM_TYPES[0], "status": STATUSES[0]}


def change_type(old: Stored | None, new: Stored) -> ChangeType | None:
    """None where a write left the content as it was, and moved only times or owners."""
    old_hash = old.hash if old else None
    if old_hash == new.hash:
        return None
    if old_hash is None:
        return "item.created"
    return "item.updated" if new.hash else "item.deleted"


def field_changes(old: Document, new: Document) -> dict[str, FieldChange]:
    """An empty document stands for no item. A create has no fields, and a delete has them all."""
    if not old:
        return {}
    if not new:
        return {name: {"from": value, "to": None} for name, value in shown(old).items()}
    return {
        name: {"from": shown_value(name, old.get(name)), "to": shown_value(name, new.get(name))}
        for name in changed_fields(old, new)
    }


def shown(content: Document) -> Document:
    """With the defaults, which are not stored."""
    view = {"name": content["name"], **_DEFAULTS, **content}
    if "media" in content:
        view["media"] = shown_value("media", content["media"])
    return view


def shown_value(name: str, value: Any) -> Any:
    if value is None:
        return _DEFAULTS.get(name)
    if name == "media":
        return [{"url": medium["url"], "role": ROLES[0], "sortOrder": at} | medium for at, medium in enumerate(value)]
    return value
