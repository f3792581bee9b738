from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.search import service
from catalog_core.search.views import SearchPage, SearchQuery


@Route("GET", "/search", (Scope.READ,))
def handler(request: Request[SearchQuery]) -> SearchPage:
    """Find items by words and filters."""
    return service.search_items(request.runtime, request.catalog, request.query)
