from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.webhooks import service, views


@Route("POST", "/webhooks/{webhookId}/rotate-secret", (Scope.WEBHOOKS,))
def handler(request: Request) -> views.Secret:
    """Give a webhook a new secret. The old one signs too for 24 hours, in the Standard Webhooks header."""
    return {"secret": service.rotate_secret(request.runtime, request.catalog, request.path["webhookId"])}
