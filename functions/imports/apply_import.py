from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.imports import service, views
from catalog_core.keys.rules import Scope


@Route("POST", "/imports/{jobId}/apply", (Scope.IMPORTS, Scope.WRITE), status=202)
def handler(request: Request) -> views.JobView:
    """Run a dry run or a held job for real, as a new job. A repeat gives the same one."""
    job = service.apply_import(request.runtime, request.catalog, request.path["jobId"], request.key.author)
    return views.job_view(job)
