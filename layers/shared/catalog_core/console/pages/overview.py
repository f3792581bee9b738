"""How things stand. It has each part that the key may see."""

from collections.abc import Sequence
from typing import Any

from catalog_core.base.errors import Unavailable
from catalog_core.changes.service import daily_counts
from catalog_core.console.answers import Answer, Page
from catalog_core.console.chart import chart_of
from catalog_core.console.pages import feeds, webhooks
from catalog_core.console.routing import Router
from catalog_core.console.visit import Visit
from catalog_core.imports.job import Job
from catalog_core.imports.listings import list_imports
from catalog_core.keys.rules import Scope
from catalog_core.media.failing import list_failing
from catalog_core.search.service import CatalogCounts, catalog_counts

router = Router()

_JOBS_READ = 100
_JOBS_SHOWN = 6
_IMAGES_COUNTED = 25


@router("GET", "")
def overview(visit: Visit) -> Answer:
    runtime, catalog, scopes = visit.runtime, visit.catalog, visit.key.scopes
    context: dict[str, Any] = {"counts": None, "images": None, "jobs": [], "troubled": [], "feeds": [], "webhooks": []}
    if Scope.READ in scopes:
        context["counts"] = _counts(visit)
        context["chart"] = chart_of(daily_counts(runtime, catalog))
        context["images"] = list_failing(runtime, catalog, {"limit": _IMAGES_COUNTED})
    if Scope.IMPORTS in scopes:
        jobs = list_imports(runtime, catalog, {"limit": _JOBS_READ}).entries
        real = [job for job in jobs if job.started_at and not job.options.dry_run]
        context["jobs"] = real[:_JOBS_SHOWN]
        context["troubled"] = troubled(real, runtime.clock.now())
        context["feeds"] = feeds.all_feeds(visit)
    if any(scope in scopes for scope in webhooks.TO_SEE):
        context["webhooks"] = webhooks.health_of_all(visit)
    return Page("overview.html", context)


def troubled(newest_first: Sequence[Job], now: int) -> list[Job]:
    """The last week's that failed or are held, unless a file of that name came after. A feed answers for its own."""
    latest = {job.options.label or job.id: job for job in reversed(newest_first)}
    failed = [job for job in latest.values() if job.status == "failed" and not job.applied_as and not job.feed_id]
    return sorted((job for job in failed if now <= job.upload_kept_until), key=lambda job: job.id, reverse=True)


def _counts(visit: Visit) -> CatalogCounts | None:
    try:
        return catalog_counts(visit.runtime, visit.catalog)
    except Unavailable:
        return None
