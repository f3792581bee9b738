"""What stops a bad file: the hold, and a snapshot's limits on what it removes."""

from fractions import Fraction

from catalog_core.content.canonical import Document
from catalog_core.imports.job import Findings, Job
from catalog_core.imports.options import Snapshot

MIN_SUSPECTS = 20
SUSPECT_PRICE_RATIO = 10
_NOT_TO_BE_CLEARED = ("price", "sku", "description", "media")


def suspicion(old: Document, new: Document) -> str | None:
    """What makes an update suspect, if anything."""
    for name in _NOT_TO_BE_CLEARED:
        if name in old and name not in new:
            return f"would clear {name}"
    was, would_be = old.get("price"), new.get("price", 0)
    if was and (would_be >= was * SUSPECT_PRICE_RATIO or would_be * SUSPECT_PRICE_RATIO <= was):
        return f"would take price from {was} to {would_be}"
    return None


def hold_reason(job: Job) -> str | None:
    suspects, lines = job.findings.suspect_lines, job.findings.lines_with_item
    limit = job.options.max_suspect_percent
    if job.skips_hold or job.first_suspect is None or suspects < MIN_SUSPECTS or not _is_over(suspects, lines, limit):
        return None
    return (
        f"{'The real run would be' if job.options.dry_run else 'Nothing was written: the job is'} held, because "
        f"{suspects:,} of the {lines:,} {job.reading.unit}s whose item exists ({_percent(suspects, lines)}) would "
        "clear a price, SKU, description or media, or move a price tenfold, and that is over "
        f"maxSuspectPercent ({limit:g}). For example, {job.first_suspect.description}. "
        f"To look: `catalog-sync imports changes {job.id}`, or GET /imports/{job.id}/changes. "
        f"If the file is right: `catalog-sync imports apply {job.id}`, or POST /imports/{job.id}/apply."
    )


def snapshot_refusal(snapshot: Snapshot, findings: Findings) -> str | None:
    missing, items = findings.missing_items, findings.items_of_system
    if findings.lines_without_key:
        cause = f"the key of {findings.lines_without_key:,} of its lines cannot be read, so any item could be meant"
    elif not findings.lines_of_system:
        cause = "it has no item of that system"
    elif _is_over(missing, items, snapshot.max_missing_percent):
        cause = f"that is over maxMissingPercent ({snapshot.max_missing_percent:g}). If they are really gone, raise it"
    else:
        return None
    return (
        f"Nothing was removed. The file lacks {missing:,} of the {items:,} items of "
        f"'{snapshot.system}' ({_percent(missing, items)}), and {cause}."
    )


def _is_over(part: int, whole: int, percent: float) -> bool:
    return Fraction(100 * part, whole or 1) > Fraction(str(percent))


def _percent(part: int, whole: int) -> str:
    return f"{100 * part / (whole or 1):.4g}%"
