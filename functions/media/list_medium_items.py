from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.items.by_source import items_using
from catalog_core.items.item_view import ItemList, views_with_media
from catalog_core.keys.rules import Scope
from catalog_core.storage.paging import PageQuery


@Route("GET", "/media/{sourceId}/items", (Scope.READ,))
def handler(request: Request[PageQuery]) -> ItemList:
    """List the items that use a media source."""
    page = items_using(request.runtime, request.catalog, request.path["sourceId"], request.query)
    return {"items": views_with_media(request.runtime, request.catalog, page.entries), "nextCursor": page.cursor}
