from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.items import service, views
from catalog_core.items.item_view import ItemList, item_view
from catalog_core.keys.rules import Scope


@Route("GET", "/items", (Scope.READ,))
def handler(request: Request[views.ListQuery]) -> ItemList:
    """List items."""
    system, status, sku = (request.query.get(name) for name in ("externalSystem", "status", "sku"))
    page = service.list_items(request.runtime, request.catalog, request.query, system, status, sku)
    return {"items": [item_view(item) for item in page.entries], "nextCursor": page.cursor}
