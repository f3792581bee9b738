from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.search import service
from catalog_core.search.views import BrandList
from catalog_core.storage.paging import PageQuery


@Route("GET", "/brands", (Scope.READ,))
def handler(request: Request[PageQuery]) -> BrandList:
    """List the brands by name, with the number of items in each."""
    page = service.list_labels(request.runtime, request.catalog, "brand", request.query)
    return {"brands": page.entries, "nextCursor": page.cursor}
