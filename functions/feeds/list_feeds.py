from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.feeds import service, views
from catalog_core.keys.rules import Scope
from catalog_core.storage.paging import PageQuery


@Route("GET", "/feeds", (Scope.IMPORTS,))
def handler(request: Request[PageQuery]) -> views.FeedList:
    """List feeds."""
    page = service.list_feeds(request.runtime, request.catalog, request.query)
    return {"feeds": [views.feed_view(feed) for feed in page.entries], "nextCursor": page.cursor}
