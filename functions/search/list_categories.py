from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.search import service
from catalog_core.search.views import CategoryList
from catalog_core.storage.paging import PageQuery


@Route("GET", "/categories", (Scope.READ,))
def handler(request: Request[PageQuery]) -> CategoryList:
    """List the categories by name, with the number of items in each."""
    page = service.list_labels(request.runtime, request.catalog, "category", request.query)
    return {"categories": page.entries, "nextCursor": page.cursor}
