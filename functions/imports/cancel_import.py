from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.imports import service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/imports/{jobId}/cancel", (Scope.IMPORTS,))
def handler(request: Request) -> views.JobView:
    """Cancel a job. What it has written stays."""
    return views.job_view(service.cancel_import(request.runtime, request.catalog, request.path["jobId"]))
