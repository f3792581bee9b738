from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.feeds import service, views
from catalog_core.keys.rules import Scope


@Route("DELETE", "/feeds/{feedId}", (Scope.IMPORTS,))
def handler(request: Request) -> views.FeedDeleted:
    """Delete a feed. Its items and jobs stay."""
    service.delete_feed(request.runtime, request.catalog, request.path["feedId"])
    return {"id": request.path["feedId"], "outcome": "deleted"}
