from pydantic import SkipValidation

from catalog_core.api.endpoint import Route
from catalog_core.api.request import NoQuery, Request
from catalog_core.base.validation import validate
from catalog_core.content.payload import ItemPatch, KeyPayload
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope


@Route("PATCH", "/items/{externalSystem}/{externalId}", (Scope.WRITE,))
def handler(request: Request[NoQuery, SkipValidation[ItemPatch]]) -> views.UpsertAnswer:
    """Change some fields of an item."""
    key = views.key_of(validate(KeyPayload, request.path))
    return views.upsert_answer(service.patch_item(request.runtime, request.catalog, key, request.body))
