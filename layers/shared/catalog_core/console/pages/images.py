"""The pictures that could not be fetched, and one picture with the items that use it."""

from catalog_core.console.answers import Answer, Page, Redirect
from catalog_core.console.covers import with_covers
from catalog_core.console.paging import page_query, pager
from catalog_core.console.routing import Router
from catalog_core.console.visit import Visit
from catalog_core.items.by_source import items_using
from catalog_core.keys.rules import Scope
from catalog_core.media import service
from catalog_core.media.failing import list_failing
from catalog_core.media.states import states_of

router = Router()

_ITEMS_COUNTED = 20


@router("GET", "/images", Scope.READ)
def list_images(visit: Visit) -> Answer:
    page = list_failing(visit.runtime, visit.catalog, page_query(visit), _ITEMS_COUNTED)
    context = {"failing": page.entries, "most_counted": _ITEMS_COUNTED, "pager": pager(visit, page.cursor)}
    return Page("images.html", context)


@router("GET", "/images/{source_id}", Scope.READ)
def show_image(visit: Visit, source_id: str) -> Answer:
    # Not `get_medium`, which counts every item that uses it.
    source = service.get_source(visit.runtime, visit.catalog, source_id)
    page = items_using(visit.runtime, visit.catalog, source.id, page_query(visit))
    context = {
        "source": source,
        "medium": states_of(visit.runtime, visit.catalog, [source.id])[source.id],
        "is_being_checked": source.wanted and not source.retries,
        "items": with_covers(visit, page.entries),
        "pager": pager(visit, page.cursor),
    }
    return Page("image.html", context)


@router("POST", "/images/{source_id}/refresh", Scope.WRITE)
def refresh(visit: Visit, source_id: str) -> Answer:
    service.refresh_medium(visit.runtime, visit.catalog, source_id)
    return Redirect(f"/images/{source_id}")
