from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.feeds import service, views
from catalog_core.keys.rules import Scope


@Route("GET", "/feeds/{feedId}", (Scope.IMPORTS,))
def handler(request: Request) -> views.FeedView:
    """Get a feed."""
    return views.feed_view(service.get_feed(request.runtime, request.catalog, request.path["feedId"]))
