from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.imports import listings, views
from catalog_core.keys.rules import Scope
from catalog_core.storage.paging import PageQuery


@Route("GET", "/imports", (Scope.IMPORTS,))
def handler(request: Request[PageQuery]) -> views.JobList:
    """List jobs, newest first."""
    page = listings.list_imports(request.runtime, request.catalog, request.query)
    return {"imports": [views.job_view(job) for job in page.entries], "nextCursor": page.cursor}
