from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/items/bulk-upsert", (Scope.WRITE,), body=views.BulkRequest)
def handler(request: Request) -> views.BulkAnswer:
    """Upsert up to 500 items. A bad one fails alone."""
    payloads = request.body(views.BulkRequest)["items"]
    return views.bulk_answer(payloads, service.upsert_many(request.runtime, request.catalog, payloads))
