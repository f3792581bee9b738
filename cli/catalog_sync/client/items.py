"""Items: write, read and delete."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, cast

from catalog_sync.client import bulk
from catalog_sync.client.errors import ApiError
from catalog_sync.client.transport import Time, Transport

if TYPE_CHECKING:
    from catalog_core.content.payload import ItemPayload
    from catalog_core.items.views import BulkAnswer, BulkResult, DeleteAnswer, UpsertAnswer


class Items:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def upsert(self, item: Mapping[str, Any]) -> UpsertAnswer:
        """Creates or replaces an item. The same content again is `unchanged`, and writes nothing."""
        return cast("UpsertAnswer", self._transport.call("POST", "/items/upsert", item))

    def bulk_upsert(self, items: Iterable[Mapping[str, Any]]) -> BulkAnswer:
        """Upserts any number of items. `results[i]` answers the i-th, and a bad one fails alone."""
        results = list(self.upsert_each(items))
        return {"results": results, "summary": bulk.summary(results)}

    def upsert_each(self, items: Iterable[Mapping[str, Any]]) -> Iterator[BulkResult]:
        """As `bulk_upsert`, with one request's worth in memory. Items are sent only as results are taken."""
        return bulk.upsert(self._transport, items)

    def get(self, system: str, external_id: str | int) -> ItemPayload:
        return cast("ItemPayload", self._transport.call("GET", "/item", query=_key(system, external_id)))

    def patch(self, system: str, external_id: str | int, changes: Mapping[str, Any]) -> UpsertAnswer:
        """Changes some fields. None clears one."""
        return cast("UpsertAnswer", self._transport.call("PATCH", "/item", changes, _key(system, external_id)))

    def delete(
        self, system: str, external_id: str | int, *, voop_id: str | None = None, source_updated_at: Time | None = None
    ) -> DeleteAnswer:
        """Only with `voop_id` is it retried after a lost answer: a retry could delete an item created since."""
        query = _key(system, external_id) | {"voopId": voop_id, "sourceUpdatedAt": source_updated_at}
        try:
            return cast("DeleteAnswer", self._transport.call("DELETE", "/item", query=query, repeatable=bool(voop_id)))
        except ApiError as error:
            if error.code == "not_found" and error.may_have_acted:
                return {"outcome": "deleted"}
            raise

    def list(
        self, *, system: str | None = None, status: str | None = None, sku: str | None = None
    ) -> Iterator[ItemPayload]:
        return self._transport.pages("/items", "items", {"externalSystem": system, "status": status, "sku": sku})


def _key(system: str, external_id: str | int) -> dict[str, object]:
    return {"externalSystem": system, "externalId": external_id}
