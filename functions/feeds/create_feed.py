from catalog_core.api.endpoint import Route
from catalog_core.api.request import NoQuery, Request
from catalog_core.feeds import service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/feeds", (Scope.IMPORTS, Scope.WRITE), status=201, takes_idempotency_key=True)
def handler(request: Request[NoQuery, views.FeedRequest]) -> views.FeedView:
    """Create a feed: a URL that is imported on a schedule."""
    feed = service.create_feed(request.runtime, request.catalog, request.body, request.key.author, request.attempt)
    return views.feed_view(feed)
