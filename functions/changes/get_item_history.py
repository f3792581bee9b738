from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.changes import service
from catalog_core.changes.views import ChangeList, HistoryQuery
from catalog_core.content.canonical import ItemKey
from catalog_core.keys.rules import Scope


@Route("GET", "/item/history", (Scope.READ,))
def handler(request: Request[HistoryQuery]) -> ChangeList:
    """List the changes of an item, deleted or not, newest first."""
    key = ItemKey(request.query["externalSystem"], request.query["externalId"])
    return service.item_history(request.runtime, request.catalog, key, request.query)
