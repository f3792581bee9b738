from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.media import service, views


@Route("GET", "/media", (Scope.READ,))
def handler(request: Request[views.MediaQuery]) -> views.MediaList:
    """List media sources."""
    return service.list_media(request.runtime, request.catalog, request.query)
