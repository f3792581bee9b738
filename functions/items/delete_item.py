from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.base.validation import validate
from catalog_core.content.payload import KeyPayload
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope


@Route("DELETE", "/items/{externalSystem}/{externalId}", (Scope.WRITE,), takes_if_match=True)
def handler(request: Request[views.DeleteQuery]) -> views.DeleteAnswer:
    """Delete an item. A retry is safe only with voopId."""
    decision = service.delete_item(
        request.runtime,
        request.catalog,
        views.key_of(validate(KeyPayload, request.path)),
        request.key.author,
        source_time=request.query.get("sourceUpdatedAt"),
        voop_id=request.query.get("voopId"),
        if_match=request.headers.get("if-match"),
    )
    return views.delete_answer(decision)
