from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.base.validation import validate
from catalog_core.content.payload import KeyPayload
from catalog_core.items import service, views
from catalog_core.items.item_view import ItemView, views_with_media
from catalog_core.keys.rules import Scope


@Route("GET", "/items/{externalSystem}/{externalId}", (Scope.READ,), etag="contentHash")
def handler(request: Request) -> ItemView:
    """Get an item, with the state of its media."""
    item = service.get_item(request.runtime, request.catalog, views.key_of(validate(KeyPayload, request.path)))
    return views_with_media(request.runtime, request.catalog, [item])[0]
