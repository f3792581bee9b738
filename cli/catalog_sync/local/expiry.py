"""Which rows and objects have outlived the template's TTL settings and lifecycle rules. ministack applies neither."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from catalog_sync.local.dynamo.table import Row

DAY = 86_400
# A rule with any other property, such as a filter by tag, is not applied.
KNOWN_PROPERTIES = {
    "Id",
    "Status",
    "Prefix",
    "ExpirationInDays",
    "NoncurrentVersionExpiration",
    "ExpiredObjectDeleteMarker",
    "AbortIncompleteMultipartUpload",
}


class Version(NamedTuple):
    # None in a bucket that has no versions.
    id: str | None
    written_at: float
    is_delete_marker: bool = False


def row_has_expired(row: Row, attribute: str, now: float) -> bool:
    return "N" in row.get(attribute, ()) and float(row[attribute]["N"]) <= now


def deletions(rule: Mapping[str, Any], key: str, versions: Sequence[Version], now: float) -> Iterator[str | None]:
    """The IDs of the versions to delete, and None if the key itself is to be deleted. `versions` are oldest first."""
    if rule["Status"] != "Enabled" or not key.startswith(rule.get("Prefix", "")) or rule.keys() - KNOWN_PROPERTIES:
        return
    if noncurrent := rule.get("NoncurrentVersionExpiration"):
        replaced = list(pairwise(versions))
        spared = int(noncurrent.get("NewerNoncurrentVersions", 0))
        for version, successor in replaced[: max(0, len(replaced) - spared)]:
            if successor.written_at + int(noncurrent["NoncurrentDays"]) * DAY <= now:
                yield version.id
    current, days = versions[-1], rule.get("ExpirationInDays")
    if current.is_delete_marker:
        if len(versions) == 1 and (days or rule.get("ExpiredObjectDeleteMarker")):
            yield current.id
    elif days and current.written_at + int(days) * DAY <= now:
        yield None
