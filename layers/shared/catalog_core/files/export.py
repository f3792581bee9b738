"""Items as a CSV table that a spreadsheet opens unharmed, and that the readers turn back into the same items."""

import codecs
import csv
from collections.abc import Iterable, Mapping
from typing import IO, Any

from catalog_core.content.payload import ROLES
from catalog_core.files.export_cells import COLUMNS, cell_of


def write_csv(items: Iterable[Mapping[str, Any]], out: IO[bytes]) -> None:
    """Takes items as a GET gives them, one at a time."""
    # Without the byte-order mark, Excel takes UTF-8 for the system's own encoding.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(out))
    writer.writerow(column.header for column in COLUMNS.values())
    for item in items:
        content = {**item, "media": [_content_of(medium) for medium in item.get("media") or ()] or None}
        writer.writerow(cell_of(content.get(field), column.kind) for field, column in COLUMNS.items())


def _content_of(medium: Mapping[str, Any]) -> dict[str, str]:
    """Without its state, its default role, and its `sortOrder`, which is its place in the list."""
    role = None if medium.get("role") == ROLES[0] else medium.get("role")
    return {
        name: value for name, value in {"url": medium["url"], "role": role, "alt": medium.get("alt")}.items() if value
    }
