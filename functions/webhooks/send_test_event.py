from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.webhooks import service, views


@Route("POST", "/webhooks/{webhookId}/test", (Scope.WEBHOOKS,))
def handler(request: Request) -> views.DeliveryView:
    """Send a webhook.test event."""
    return views.delivery_view(service.send_test(request.runtime, request.catalog, request.path["webhookId"]))
