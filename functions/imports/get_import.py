from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.imports import service, views
from catalog_core.keys.rules import Scope


@Route("GET", "/imports/{jobId}", (Scope.IMPORTS,))
def handler(request: Request) -> views.JobView:
    """Get a job, with its progress and counts."""
    return views.job_view(service.get_import(request.runtime, request.catalog, request.path["jobId"]))
