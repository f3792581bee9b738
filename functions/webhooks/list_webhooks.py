from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.keys.rules import Scope
from catalog_core.storage.paging import PageQuery
from catalog_core.webhooks import service, views


@Route("GET", "/webhooks", (Scope.READ, Scope.WEBHOOKS), any_scope=True)
def handler(request: Request[PageQuery]) -> views.WebhookList:
    """List webhooks."""
    page = service.list_webhooks(request.runtime, request.catalog, request.query)
    return {"webhooks": [views.webhook_view(webhook) for webhook in page.entries], "nextCursor": page.cursor}
