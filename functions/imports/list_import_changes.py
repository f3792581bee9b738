from catalog_core.api.endpoint import Route
from catalog_core.api.request import Request
from catalog_core.imports import listings, requests, views
from catalog_core.keys.rules import Scope


@Route("GET", "/imports/{jobId}/changes", (Scope.IMPORTS, Scope.READ))
def handler(request: Request[requests.JobChangeQuery]) -> views.JobChangeList:
    """List what a job did or, for a dry run or a held job, would do."""
    page = listings.list_changes(request.runtime, request.catalog, request.path["jobId"], request.query)
    return {"changes": [views.job_change_view(change) for change in page.entries], "nextCursor": page.cursor}
