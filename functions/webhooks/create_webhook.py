from catalog_core.api.endpoint import Route
from catalog_core.api.request import NoQuery, Request
from catalog_core.keys.rules import Scope
from catalog_core.webhooks import service, views


@Route("POST", "/webhooks", (Scope.WEBHOOKS,), status=201, takes_idempotency_key=True)
def handler(request: Request[NoQuery, views.WebhookRequest]) -> views.NewWebhook:
    """Create a webhook. Its secret is shown only here."""
    webhook = service.create_webhook(request.runtime, request.catalog, request.body, request.attempt)
    return {**views.webhook_view(webhook), "secret": webhook.secret}
