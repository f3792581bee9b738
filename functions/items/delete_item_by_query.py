from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope


@Route("DELETE", "/item", (Scope.WRITE,), takes_if_match=True)
def handler(request: Request[views.DeleteByKeyQuery]) -> views.DeleteAnswer:
    """Delete an item, named in the query. A retry is safe only with voopId."""
    decision = service.delete_item(
        request.runtime,
        request.catalog,
        views.key_of(request.query),
        request.key.author,
        source_time=request.query.get("sourceUpdatedAt"),
        voop_id=request.query.get("voopId"),
        if_match=request.headers.get("if-match"),
    )
    return views.delete_answer(decision)
