"""Correcting and deleting an item."""

import re
from collections.abc import Mapping
from decimal import Decimal
from hashlib import sha256
from typing import Any

from catalog_core.base.errors import PreconditionFailed
from catalog_core.console.answers import MISTAKES, Answer, Page, Redirect, confirmation
from catalog_core.console.pages.items import item_key, item_path
from catalog_core.console.routing import Router
from catalog_core.console.visit import Visit
from catalog_core.console.wording import MONEY, field_text, money
from catalog_core.items import service
from catalog_core.items.item_view import ItemView, item_view
from catalog_core.keys.rules import Scope

router = Router()

_ONE_LINE = ("name", "sku", "status", "price", "compareAtPrice", "currency", "stock", "brand", "category")
_EDITABLE = (*_ONE_LINE, "tags", "description")
_CHANGED_MEANWHILE = (
    "This item was changed while you were editing, so nothing was saved. "
    "The form now has those changes beside yours. Check it, and save again."
)


@router("GET", "/item/edit", Scope.READ, Scope.WRITE)
def edit_form(visit: Visit) -> Answer:
    return _form(_current(visit))


@router("POST", "/item/edit", Scope.READ, Scope.WRITE)
def save(visit: Visit) -> Answer:
    """Sends only the fields that were touched, so that the others keep their times and their exact values."""
    key, form = item_key(visit), visit.form
    typed = {name: form[name] for name in _EDITABLE if name in form and _mark(name, form[name]) != form[f"was-{name}"]}
    if not typed:
        return Redirect(item_path(key), "Nothing was changed.")
    patch: dict[str, object] = {name: text if text.strip() else None for name, text in typed.items()}
    if patch.get("tags"):
        patch["tags"] = _tags_of(typed["tags"], _current(visit))
    try:
        decision = service.patch_item(
            visit.runtime,
            visit.catalog,
            key,
            patch,
            visit.key.author,
            owner=form["owner"] or None,
            if_match=form["hash"],
        )
    except MISTAKES as error:
        return _form_again(visit, typed, error)
    return Redirect(item_path(key), "Saved." if decision.outcome == "updated" else "Nothing was changed.")


@router("GET", "/item/delete", Scope.READ, Scope.WRITE)
def ask_to_delete(visit: Visit) -> Answer:
    item = _current(visit)
    return confirmation(
        f"Delete “{item['name']}”?",
        "It leaves the catalog and search at once, and webhooks are told. Its history stays. "
        f"If {item['externalSystem']} still sends it, it will come back with the next sync.",
        "Delete the item",
        item_path(item_key(visit)),
        hash=item["contentHash"],
    )


@router("POST", "/item/delete", Scope.READ, Scope.WRITE)
def delete(visit: Visit) -> Answer:
    key = item_key(visit)
    try:
        service.delete_item(visit.runtime, visit.catalog, key, visit.key.author, if_match=visit.form["hash"])
    except PreconditionFailed:
        raise PreconditionFailed("The item has changed since you were asked, so it was not deleted.") from None
    return Redirect("/items", "The item was deleted.")


def _current(visit: Visit) -> ItemView:
    return item_view(service.get_item(visit.runtime, visit.catalog, item_key(visit)))


def _form_again(visit: Visit, typed: Mapping[str, str], error: Exception) -> Page:
    """On the item as it is now. So whatever else was wrong, it shows what has changed under the typed values."""
    item = _current(visit)
    texts = _texts(item)
    theirs = {name: texts[name] for name in typed if _mark(name, texts[name]) != visit.form[f"was-{name}"]}
    if isinstance(error, PreconditionFailed):
        error = PreconditionFailed(_CHANGED_MEANWHILE)
    return _form(item, {**typed, "owner": visit.form["owner"]}, theirs, error)


def _form(
    item: ItemView, typed: Mapping[str, str] = {}, theirs: Mapping[str, str] = {}, error: Exception | None = None
) -> Page:
    texts = _texts(item)
    context = {
        "item": item,
        "marks": {name: _mark(name, text) for name, text in texts.items()},
        "owners": {name: owner for name, owner in item.get("owners", {}).items() if name in _EDITABLE},
        "theirs": theirs,
    }
    return Page("item_edit.html", context, {**texts, **typed}, error)


def _texts(item: Mapping[str, Any]) -> dict[str, str]:
    def text(name: str) -> str:
        if name == "tags":
            return "\n".join(map(_tag_line, item[name]))
        if name in MONEY:
            return money(item[name], None).replace(",", "")
        return f"{Decimal(item[name]):f}" if name == "stock" else field_text(item[name], name)

    return {name: text(name) if name in item else "" for name in _EDITABLE}


def _tag_line(tag: str) -> str:
    """A tag may have line ends of its own."""
    return "↵".join(_lines(tag))


def _tags_of(text: str, item: ItemView) -> list[str]:
    """A line that was left as it was shown is the tag as it is stored."""
    stored = {_tag_line(tag): tag for tag in item.get("tags", ())}
    return [stored.get(line, line) for line in _lines(text)]


def _mark(name: str, text: str) -> str:
    """Tells whether a field was touched."""
    line_end = "" if name in _ONE_LINE else "\n"
    return sha256(line_end.join(_lines(text)).encode()).hexdigest()[:16]


def _lines(text: str) -> list[str]:
    """The same whatever a browser does to line ends and NUL by itself."""
    return re.split("\r\n|\r|\n", text.replace("\0", "\N{REPLACEMENT CHARACTER}"))
