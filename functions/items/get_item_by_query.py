from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.content.canonical import Document
from catalog_core.content.payload import ItemPayload, KeyPayload
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope
from catalog_core.media.service import with_states


@Route("GET", "/item", (Scope.READ,), query=KeyPayload, answer=ItemPayload)
def handler(request: Request) -> Document:
    """Get an item, named in the query, with the state of its media."""
    item = service.get_item(request.runtime, request.catalog, views.key_of(request.query))
    return with_states(request.runtime, request.catalog, views.item_view(item))
