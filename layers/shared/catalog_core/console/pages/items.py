"""Browsing and searching, and one item with its pictures, variants and history."""

from typing import Any, NamedTuple

from catalog_core.base.errors import InvalidInput, NotFound, Unavailable
from catalog_core.base.times import MINUTE
from catalog_core.base.validation import validate
from catalog_core.changes.service import item_history
from catalog_core.changes.views import ChangeView
from catalog_core.console.answers import Answer, Page
from catalog_core.console.covers import in_order, listed
from catalog_core.console.differences import Difference, difference
from catalog_core.console.metadata import leaves
from catalog_core.console.paging import page_query, pager
from catalog_core.console.routing import Router
from catalog_core.console.visit import Visit, with_query
from catalog_core.content.canonical import ItemKey
from catalog_core.content.payload import KeyPayload
from catalog_core.content.stored import Stored
from catalog_core.items import service, views
from catalog_core.items.item_view import ItemView, views_with_media
from catalog_core.keys.rules import Scope
from catalog_core.search.rules import LabelKind
from catalog_core.search.service import list_labels, search_items
from catalog_core.search.views import SearchPage, SearchQuery

router = Router()

_FILTERS = ("q", "status", "category", "brand", "missing", "tag", "groupId", "gtin", "externalSystem", "sort")
_MOST_IN_A_MENU = 300
_VARIANTS_SHOWN = 12
_CHANGES_SHOWN = 10
_LEAVES_SHOWN = 1000


class Entry(NamedTuple):
    change: ChangeView
    difference: Difference


def item_key(visit: Visit) -> ItemKey:
    given = {name: value for name, value in visit.query.items() if name in KeyPayload.__annotations__}
    return views.key_of(validate(KeyPayload, given))


def item_path(key: ItemKey) -> str:
    """The key is in the query, since an ID may have slashes, or be `..`."""
    return with_query("/item", {"externalSystem": key.system, "externalId": key.id})


@router("GET", "/items", Scope.READ)
def list_items(visit: Visit) -> Answer:
    filters = {name: value for name, value in visit.query.items() if name in _FILTERS}
    context: dict[str, Any] = {"filters": filters, "menus": {"category": {}, "brand": {}}, "found": None}
    try:
        context["menus"] = {"category": _menu(visit, "category"), "brand": _menu(visit, "brand")}
        found = search_items(visit.runtime, visit.catalog, validate(SearchQuery, {**page_query(visit), **filters}))
    except (InvalidInput, Unavailable) as error:
        return Page("items.html", context, filters, error)
    context |= {"found": found, "items": list(map(listed, found["items"])), "pager": pager(visit, found["nextCursor"])}
    return Page("items.html", context, filters)


@router("GET", "/item", Scope.READ)
def show_item(visit: Visit) -> Answer:
    key = item_key(visit)
    history = item_history(visit.runtime, visit.catalog, key, page_query(visit, _CHANGES_SHOWN))
    context: dict[str, Any] = {"item_key": key, "pager": pager(visit, history["nextCursor"])}
    try:
        stored = service.get_item(visit.runtime, visit.catalog, key)
    except NotFound:
        if not history["changes"]:
            raise
        return Page("item_deleted.html", context | {"history": _entries(history["changes"], None)})
    item = views_with_media(visit.runtime, visit.catalog, [stored])[0]
    group = _group_of(visit, item)
    metadata = leaves(item.get("metadata", {}))
    context |= {
        "item": item,
        "media": in_order(item),
        "metadata": metadata[:_LEAVES_SHOWN],
        "metadata_left_out": len(metadata[_LEAVES_SHOWN:]),
        "history": _entries(history["changes"], item.get("currency")),
        "awaits_history": "cursor" not in visit.query and _is_not_logged_yet(visit, stored, history["changes"]),
        "group": group,
        "variants": list(map(listed, group["items"])) if group else [],
    }
    return Page("item.html", context)


def _menu(visit: Visit, kind: LabelKind) -> dict[str, str] | None:
    """None where there are too many to choose from, so that the name is typed."""
    page = list_labels(visit.runtime, visit.catalog, kind, {"limit": _MOST_IN_A_MENU})
    return None if page.cursor else {label["name"]: label["name"] for label in page.entries}


def _group_of(visit: Visit, item: ItemView) -> SearchPage | None:
    if "groupId" not in item:
        return None
    query: SearchQuery = {"groupId": item["groupId"], "externalSystem": item["externalSystem"]}
    try:
        return search_items(visit.runtime, visit.catalog, {**query, "limit": _VARIANTS_SHOWN})
    except Unavailable:
        return None


def _is_not_logged_yet(visit: Visit, item: Stored, changes: list[ChangeView]) -> bool:
    """A change reaches the history a moment after the item."""
    is_recent = visit.runtime.clock.now() - item.updated_at < MINUTE
    return is_recent and not any(change["version"] == item.version for change in changes)


def _entries(changes: list[ChangeView], currency: str | None) -> list[Entry]:
    """Goes back in time from the item's `currency`, so that an old price has the one that it was in."""
    entries = []
    for change in changes:
        fields = {} if change["type"] == "item.deleted" else change["fields"]
        entries.append(Entry(change, difference(fields, currency)))
        if "currency" in change["fields"]:
            currency = change["fields"]["currency"]["from"]
    return entries
