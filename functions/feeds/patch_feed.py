from catalog_core.api.endpoint import Route
from catalog_core.api.request import NoQuery, Request
from catalog_core.feeds import service, views
from catalog_core.keys.rules import Scope


@Route("PATCH", "/feeds/{feedId}", (Scope.IMPORTS, Scope.WRITE))
def handler(request: Request[NoQuery, views.FeedPatch]) -> views.FeedView:
    """Change, pause or resume a feed. Each field that is given is replaced whole."""
    feed_id = request.path["feedId"]
    feed = service.patch_feed(request.runtime, request.catalog, feed_id, request.body, request.key.author)
    return views.feed_view(feed)
