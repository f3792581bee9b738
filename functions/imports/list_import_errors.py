from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.imports import listings, requests, views
from catalog_core.keys.rules import Scope


@Route("GET", "/imports/{jobId}/errors", (Scope.IMPORTS,))
def handler(request: Request[requests.ErrorQuery]) -> views.ErrorList:
    """List a job's errors, in line order."""
    page = listings.list_errors(request.runtime, request.catalog, request.path["jobId"], request.query)
    return {"errors": [views.error_view(error) for error in page.entries], "nextCursor": page.cursor}
