from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.media import service, views


@Route("GET", "/media/{sourceId}", (Scope.READ,))
def handler(request: Request) -> views.Medium:
    """Get a media source."""
    return service.get_medium(request.runtime, request.catalog, request.path["sourceId"])
