from catalog_core.api.endpoint import Route
from catalog_core.api.request import NoQuery, Request
from catalog_core.content.canonical import checked_item
from catalog_core.content.payload import ItemPayload
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/items/upsert", (Scope.WRITE,), takes_if_match=True)
def handler(request: Request[NoQuery, ItemPayload]) -> views.UpsertAnswer:
    """Create or replace an item. The same content again writes nothing."""
    item = checked_item(request.body, request.runtime.clock.now())
    decision = service.upsert_item(
        request.runtime, request.catalog, item, request.key.author, if_match=request.headers.get("if-match")
    )
    return views.upsert_answer(decision)
