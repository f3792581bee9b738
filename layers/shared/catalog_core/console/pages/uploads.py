"""Bringing a file in. It always starts as a dry run, which `imports.py` then shows and applies."""

from typing import Any

from msgspec.structs import replace

from catalog_core.base.errors import Conflict, InvalidInput
from catalog_core.base.times import format_time
from catalog_core.base.validation import validate
from catalog_core.console import import_form
from catalog_core.console.answers import MISTAKES, Answer, Data, Page, Redirect
from catalog_core.console.routing import Router
from catalog_core.console.visit import Form, Visit
from catalog_core.imports import listings, service
from catalog_core.imports.job import Job
from catalog_core.imports.options import JobOptions, ShopFile
from catalog_core.imports.requests import ImportOptions, ImportRequest, options_of
from catalog_core.keys.rules import Scope

router = Router()

_SCOPES = (Scope.IMPORTS, Scope.WRITE)


@router("GET", "/imports/new", *_SCOPES)
def upload_form(visit: Visit) -> Answer:
    return _upload_form(visit, import_form.DEFAULTS)


@router("POST", "/imports/new", *_SCOPES)
def create(visit: Visit) -> Answer:
    """The script sends the file's name, size and time here, and then the file itself straight to the bucket."""
    try:
        request = import_form.request_of(visit.form, visit.form["fileName"]) | _about_file(visit)
        job = service.create_import(visit.runtime, visit.catalog, validate(ImportRequest, request), visit.key.author)
    except MISTAKES as error:
        return _upload_form(visit, visit.form, import_form.beside_fields(error))
    return Data({"uploadUrl": service.upload_link(visit.runtime, job), "start": visit.url(f"/imports/{job.id}/start")})


@router("GET", "/imports/{job_id}/columns", *_SCOPES)
def columns_form(visit: Visit, job_id: str) -> Answer:
    job, file = _previewed(visit, job_id)
    values = import_form.values_of(job.options, file)
    values |= {f"column-{at}": field for at, field in enumerate(_columns(job, file).values())}
    option = job.reading.wrong_option
    return _columns_form(job, file, values, needed=option if option in values else None)


@router("POST", "/imports/{job_id}/columns", *_SCOPES)
def read_again(visit: Visit, job_id: str) -> Answer:
    job, file = _previewed(visit, job_id)
    try:
        options = _corrected(job, file, visit.form)
        again = service.read_again(visit.runtime, visit.catalog, job.id, options, visit.key.author)
    except MISTAKES as error:
        return _columns_form(job, file, visit.form, error=import_form.beside_fields(error))
    return Redirect(f"/imports/{again.id}")


def _upload_form(visit: Visit, values: dict[str, str], error: Exception | None = None) -> Page:
    jobs = listings.list_imports(visit.runtime, visit.catalog, {"limit": 25}).entries
    systems = {job.options.file.read.system for job in jobs if job.options.file}
    context = import_form.CHOICES | {"systems": sorted(filter(None, systems))}
    any_link = visit.runtime.bucket("IMPORTS").link("put_object", f"{visit.catalog}/")
    return Page("import_new.html", context, values, error, uploads_to=any_link)


def _about_file(visit: Visit) -> dict[str, Any]:
    size, modified = visit.form["fileSize"], visit.form["fileModified"]
    if not all(figure.isascii() and figure.isdigit() and len(figure) < 20 for figure in (size, modified)):
        raise InvalidInput.at("file", "choose a file. Sending one needs JavaScript")
    # A browser counts milliseconds, and its clock may be ahead of ours.
    as_of = min(1000 * int(modified), visit.runtime.clock.now())
    return {"dryRun": True, "fileSizeBytes": int(size), "asOf": format_time(as_of)}


def _previewed(visit: Visit, job_id: str) -> tuple[Job, ShopFile]:
    job = service.get_import(visit.runtime, visit.catalog, job_id)
    if job.options.file is None or not job.options.dry_run:
        raise Conflict("Only the columns of a previewed file can be corrected.")
    return job, job.options.file


def _columns(job: Job, file: ShopFile) -> dict[str, str]:
    """Each column's field. Where the reader did not get that far, only those that were chosen are known."""
    return {column.name: column.field for column in job.reading.columns} or file.read.maps


def _corrected(job: Job, file: ShopFile, form: Form) -> JobOptions:
    """A column that was left as the reader understood it gets no map, since a format may know more of it."""
    maps = dict(file.read.maps)
    for at, (name, field) in enumerate(_columns(job, file).items()):
        if (chosen := form.get(f"column-{at}", field)) != field:
            maps[name] = chosen
    request = import_form.request_of(form, file.name, maps)
    # The form has no field for these, but they must be checked with those that it has.
    request["file"]["replace"] = file.read.replace
    request["release"] = job.options.release
    if form["fields"] == import_form.values_of(job.options, file)["fields"]:
        # Not split again, since the name of a part of the metadata may have a comma.
        request["fields"] = job.options.fields
    asked = options_of(validate(ImportOptions, request))
    return replace(
        job.options,
        file=asked.file,
        snapshot=asked.snapshot,
        fields=asked.fields,
        owner=asked.owner,
        overwrite_newer=asked.overwrite_newer,
    )


def _columns_form(
    job: Job, file: ShopFile, values: dict[str, str], needed: str | None = None, error: Exception | None = None
) -> Page:
    context = import_form.CHOICES | {"job": job, "columns": _columns(job, file), "needed": needed}
    return Page("import_columns.html", context, values, error)
