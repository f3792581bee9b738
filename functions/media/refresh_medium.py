from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.media import service, views


@Route("POST", "/media/{sourceId}/refresh", (Scope.WRITE,), status=202)
def handler(request: Request) -> views.Medium:
    """Check a media source now, whatever its status."""
    return service.refresh_medium(request.runtime, request.catalog, request.path["sourceId"])
