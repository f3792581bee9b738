from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.imports import service, views
from catalog_core.keys.rules import Scope


@Route(
    "POST", "/imports", (Scope.IMPORTS, Scope.WRITE), status=201, body=views.ImportRequest, takes_idempotency_key=True
)
def handler(request: Request) -> views.Upload:
    """Create an import job, and get the URL to upload its file to."""
    body = request.body(views.ImportRequest, if_empty={})
    return service.create_import(request.runtime, request.catalog, body, request.attempt(body))
