from catalog_core.api.endpoint import Route
from catalog_core.api.request import NoQuery, Request
from catalog_core.imports import requests, service, views
from catalog_core.keys.rules import Scope


@Route(
    "POST",
    "/imports/{jobId}/undo",
    (Scope.IMPORTS, Scope.WRITE),
    status=202,
    optional_body=True,
    takes_idempotency_key=True,
)
def handler(request: Request[NoQuery, requests.UndoRequest]) -> views.JobView:
    """Take back what a job did, as a new job. Later changes stay."""
    job = service.undo_import(
        request.runtime,
        request.catalog,
        request.path["jobId"],
        request.key.author,
        dry_run=bool(request.body.get("dryRun")),
        attempt=request.attempt,
    )
    return views.job_view(job)
