from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.webhooks import service, views


@Route("POST", "/webhooks/{webhookId}/deliveries/{deliveryId}/retry", (Scope.WEBHOOKS,), status=202)
def handler(request: Request) -> views.DeliveryView:
    """Send a delivery again."""
    delivery = service.retry_delivery(
        request.runtime, request.catalog, request.path["webhookId"], request.path["deliveryId"]
    )
    return views.delivery_view(delivery)
