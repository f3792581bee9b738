from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.webhooks import service, views


@Route("DELETE", "/webhooks/{webhookId}", (Scope.WEBHOOKS,))
def handler(request: Request) -> views.WebhookDeleted:
    """Delete a webhook. What it has yet to deliver is dropped."""
    service.delete_webhook(request.runtime, request.catalog, request.path["webhookId"])
    return {"id": request.path["webhookId"], "outcome": "deleted"}
