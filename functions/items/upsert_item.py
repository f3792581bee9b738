from pydantic import SkipValidation

from catalog_core.api.endpoint import Route
from catalog_core.api.request import NoQuery, Request
from catalog_core.content.payload import ItemPayload
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/items/upsert", (Scope.WRITE,))
def handler(request: Request[NoQuery, SkipValidation[ItemPayload]]) -> views.UpsertAnswer:
    """Create or replace an item. The same content again writes nothing."""
    return views.upsert_answer(service.upsert_item(request.runtime, request.catalog, request.body))
