from catalog_core.api.endpoint import Route
from catalog_core.api.request import NoQuery, Request
from catalog_core.base.errors import InvalidInput
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/items/bulk-upsert", (Scope.WRITE,))
def handler(request: Request[NoQuery, views.BulkRequest]) -> views.BulkAnswer:
    """Upsert up to 500 items, or some of their fields. A bad one fails alone."""
    if "if-match" in request.headers:
        raise InvalidInput.at("If-Match", "is for one item, so a bulk upsert cannot honour it")
    body, fields = request.body, views.fields_of(request.body)
    outcome = service.upsert_many(
        request.runtime,
        request.catalog,
        body["items"],
        request.key.author,
        fields=fields,
        owner=body.get("owner"),
        release=bool(body.get("release")),
    )
    return views.bulk_answer(body["items"], outcome, is_partial=fields is not None)
