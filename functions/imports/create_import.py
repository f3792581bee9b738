from catalog_core.api.endpoint import Route
from catalog_core.api.request import NoQuery, Request
from catalog_core.imports import requests, service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/imports", (Scope.IMPORTS, Scope.WRITE), status=201, optional_body=True, takes_idempotency_key=True)
def handler(request: Request[NoQuery, requests.ImportRequest]) -> views.Upload:
    """Create an import job, and get the URL to upload its file to."""
    job = service.create_import(request.runtime, request.catalog, request.body, request.key.author, request.attempt)
    return views.upload_view(job, service.upload_link(request.runtime, job))
