"""Reads the jobs, errors and tasks of stored format 1, whose nested values are arrays."""

from typing import Any

Json = dict[str, Any]

_COUNTS = ("total", "created", "updated", "unchanged", "stale", "failed", "removed")
_SNAPSHOT = ("system", "missing", "max_missing_percent")
_LINE_ERROR = ("line_number", "external_id", "type", "message", "raw_line")
_SAME_IN_JOB = (
    "rev",
    "catalog",
    "id",
    "created_at",
    "as_of",
    "file_size",
    "status",
    "error",
    "started_at",
    "finished_at",
    "snapshot_error",
    "heard_at",
)
_NO_PART = -1


def job(old: Json) -> Json:
    new = {name: old[name] for name in _SAME_IN_JOB if name in old}
    new["options"] = {"dry_run": old.get("dry_run", False), "snapshot": _named(_SNAPSHOT, old.get("snapshot"))}
    new["counts"] = _named(_COUNTS, old.get("counts")) or {}
    if old.get("file_version"):
        new["upload"] = {"job_id": old["id"], "version": old["file_version"]}
        new["is_unrecorded"] = True
    if old.get("status") in ("queued", "processing"):
        # Its working files have another layout, so it starts again from its upload.
        new |= {"needs_restart": True, "skips_hold": True, "waiting": [0]}
        new["counts"] = {} if old.get("dry_run") else _counts_for_a_second_run(new["counts"])
    return new


def _counts_for_a_second_run(counts: Json) -> Json:
    """The second run will find unchanged what the first has written."""
    written = {name: counts.get(name, 0) for name in ("created", "updated", "removed")}
    return written | {"unchanged": -(written["created"] + written["updated"])}


def error_row(old: Json) -> Json:
    return old | {"error": _named(_LINE_ERROR, old["error"])}


def task(old: list[Any]) -> Json:
    """No job waits for it. It only has its job restarted."""
    catalog, job_id, *_ = old
    return {"catalog": catalog, "job_id": job_id, "phase": "split", "part": _NO_PART}


def _named(names: tuple[str, ...], values: list[Any] | None) -> Json | None:
    return None if values is None else dict(zip(names, values, strict=True))
