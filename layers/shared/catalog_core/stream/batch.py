"""One batch of stream records, sorted into changes of items and changes of records."""

from collections.abc import Iterable
from typing import Any, Generic, NamedTuple, TypeVar

from catalog_core.aws.dynamo import Row
from catalog_core.base.records import Record
from catalog_core.content import rows
from catalog_core.content.stored import Stored
from catalog_core.storage.record_store import from_row

R = TypeVar("R", bound=Record)


class ItemChange(NamedTuple):
    """Either side may be a tombstone, and both may have the same content."""

    old: Stored | None
    new: Stored


class RecordChange(NamedTuple, Generic[R]):
    old: R | None
    new: R


class _Images(NamedTuple):
    old: Row | None
    new: Row


class Batch:
    """A batch can come again, so all that a projector does with it must be safe to repeat."""

    def __init__(self, stream_records: Iterable[dict[str, Any]]) -> None:
        self.items_by_catalog: dict[str, list[ItemChange]] = {}
        self._images_by_kind: dict[str, list[_Images]] = {}
        self._removed_by_kind: dict[str, list[Row]] = {}
        for stream_record in stream_records:
            old, new = stream_record["dynamodb"].get("OldImage"), stream_record["dynamodb"].get("NewImage")
            if not new:
                if old and "kind" in old:
                    self._removed_by_kind.setdefault(old["kind"]["S"], []).append(old)
            elif "kind" in new:
                self._images_by_kind.setdefault(new["kind"]["S"], []).append(_Images(old, new))
            else:
                change = ItemChange(rows.from_row(old) if old else None, rows.from_row(new))
                self.items_by_catalog.setdefault(rows.catalog_of(new), []).append(change)

    def records(self, model: type[R]) -> list[RecordChange[R]]:
        return [
            RecordChange(from_row(old, model) if old else None, from_row(new, model))
            for old, new in self._images_by_kind.get(model.kind, ())
        ]

    def removed(self, model: type[R]) -> list[R]:
        """Those that were deleted or have expired, as they last were."""
        return [from_row(row, model) for row in self._removed_by_kind.get(model.kind, ())]
