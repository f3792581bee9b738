from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.webhooks import service, views


@Route("POST", "/webhooks", (Scope.WEBHOOKS,), status=201, body=views.WebhookRequest, takes_idempotency_key=True)
def handler(request: Request) -> views.NewWebhook:
    """Create a webhook. Its secret is shown only here."""
    body = request.body(views.WebhookRequest)
    webhook = service.create_webhook(request.runtime, request.catalog, body, request.attempt(body))
    return {**views.webhook_view(webhook), "secret": webhook.secret}
