from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.items import service, views
from catalog_core.keys.rules import Scope


@Route("DELETE", "/item", (Scope.WRITE,))
def handler(request: Request[views.DeleteByKeyQuery]) -> views.DeleteAnswer:
    """Delete an item, named in the query. A retry is safe only with voopId."""
    key = views.key_of(request.query)
    source_time, voop_id = request.query.get("sourceUpdatedAt"), request.query.get("voopId")
    return views.delete_answer(service.delete_item(request.runtime, request.catalog, key, source_time, voop_id))
