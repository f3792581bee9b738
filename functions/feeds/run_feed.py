from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.feeds import service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/feeds/{feedId}/run", (Scope.IMPORTS, Scope.WRITE), status=202)
def handler(request: Request) -> views.FeedView:
    """Fetch a feed now, even if it is paused."""
    return views.feed_view(service.run_feed(request.runtime, request.catalog, request.path["feedId"]))
