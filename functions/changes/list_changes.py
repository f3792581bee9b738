from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.changes import service
from catalog_core.changes.views import FeedPage, FeedQuery
from catalog_core.keys.rules import Scope


@Route("GET", "/changes", (Scope.READ,))
def handler(request: Request[FeedQuery]) -> FeedPage:
    """Follow the catalog's changes, oldest first."""
    return service.change_feed(request.runtime, request.catalog, request.query)
