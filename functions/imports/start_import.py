from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.imports import service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/imports/{jobId}/start", (Scope.IMPORTS, Scope.WRITE), status=202)
def handler(request: Request) -> views.JobView:
    """Start a job whose file is uploaded. Starting it again does not run it twice."""
    return views.job_view(service.start_import(request.runtime, request.catalog, request.path["jobId"]))
