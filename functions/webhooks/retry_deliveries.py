from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.webhooks import service, views


@Route("POST", "/webhooks/{webhookId}/retry", (Scope.WEBHOOKS,), status=202)
def handler(request: Request) -> views.WebhookView:
    """Send all exhausted deliveries again. A disabled webhook becomes active."""
    return views.webhook_view(service.retry_exhausted(request.runtime, request.catalog, request.path["webhookId"]))
