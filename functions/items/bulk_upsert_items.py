from catalog_core.api.endpoint import Route
from catalog_core.api.request import NoQuery, Request
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/items/bulk-upsert", (Scope.WRITE,))
def handler(request: Request[NoQuery, views.BulkRequest]) -> views.BulkAnswer:
    """Upsert up to 500 items. A bad one fails alone."""
    payloads = request.body["items"]
    return views.bulk_answer(payloads, service.upsert_many(request.runtime, request.catalog, payloads))
