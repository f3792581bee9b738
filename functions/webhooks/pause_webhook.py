from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.webhooks import service, views


@Route("POST", "/webhooks/{webhookId}/pause", (Scope.WEBHOOKS,))
def handler(request: Request) -> views.WebhookView:
    """Pause a webhook. Its deliveries wait."""
    return views.webhook_view(service.pause_webhook(request.runtime, request.catalog, request.path["webhookId"]))
