from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.webhooks import service, views


@Route("GET", "/webhooks/{webhookId}/deliveries", (Scope.READ, Scope.WEBHOOKS), any_scope=True)
def handler(request: Request[views.DeliveryQuery]) -> views.DeliveryList:
    """List a webhook's deliveries, newest first."""
    page = service.list_deliveries(request.runtime, request.catalog, request.path["webhookId"], request.query)
    return {"deliveries": [views.delivery_view(delivery) for delivery in page.entries], "nextCursor": page.cursor}
