from pydantic import SkipValidation

from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.content.payload import ItemPatch, KeyPayload
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope


@Route("PATCH", "/item", (Scope.WRITE,))
def handler(request: Request[KeyPayload, SkipValidation[ItemPatch]]) -> views.UpsertAnswer:
    """Change some fields of an item, named in the query."""
    key = views.key_of(request.query)
    return views.upsert_answer(service.patch_item(request.runtime, request.catalog, key, request.body))
