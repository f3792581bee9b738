"""What the item endpoints take and answer."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NotRequired, cast

from pydantic import Field, PlainValidator, SkipValidation, with_config
from typing_extensions import TypedDict

from catalog_core.base.validation import CLOSED, Id, Time, printable, text
from catalog_core.content.canonical import ItemKey, readable_key
from catalog_core.content.payload import Code, ExternalSystem, ItemPayload, KeyPayload
from catalog_core.content.stored import Stored
from catalog_core.items.rules import Decision
from catalog_core.items.service import Duplicate, error_type, summarise
from catalog_core.items.writer import Result
from catalog_core.storage.paging import PageQuery

MAX_BULK = 500


@with_config(CLOSED)
class BulkRequest(TypedDict):
    # Each is checked later, so that it fails alone.
    items: Annotated[list[SkipValidation[ItemPayload]], Field(min_length=1, max_length=MAX_BULK)]


@with_config(CLOSED)
class ListQuery(PageQuery, total=False):
    externalSystem: ExternalSystem
    status: Literal["active", "draft", "archived"]
    sku: Annotated[Code, PlainValidator(text(100, required=True))]


@with_config(CLOSED)
class DeleteQuery(TypedDict, total=False):
    sourceUpdatedAt: Annotated[Time, Field(description="When the source deleted it.")]
    voopId: Annotated[Id, Field(description="Deletes only this incarnation, which makes a retry safe.")]


@with_config(CLOSED)
class DeleteByKeyQuery(KeyPayload, DeleteQuery):
    pass


class UpsertAnswer(TypedDict):
    outcome: Literal["created", "updated", "unchanged", "stale"]
    voopId: str | None
    externalSystem: str
    externalId: str
    contentHash: str | None
    version: int | None


class DeleteAnswer(TypedDict):
    outcome: Literal["deleted", "stale"]


class BulkResult(TypedDict):
    externalSystem: str | None
    externalId: str | None
    status: Literal["created", "updated", "unchanged", "stale", "error"]
    voopId: NotRequired[str | None]
    contentHash: NotRequired[str | None]
    error: NotRequired[str]
    errorType: NotRequired[Literal["validation", "conflict", "duplicate", "database"]]


class BulkSummary(TypedDict):
    created: int
    updated: int
    unchanged: int
    stale: int
    failed: int


class BulkAnswer(TypedDict):
    results: list[BulkResult]
    summary: BulkSummary


def key_of(checked: Any) -> ItemKey:
    return ItemKey(checked["externalSystem"], checked["externalId"])


def upsert_answer(decision: Decision) -> UpsertAnswer:
    row = cast(Stored, decision.row)
    return {
        "outcome": cast(Any, decision.outcome),
        "voopId": row.voop_id,
        "externalSystem": row.key.system,
        "externalId": row.key.id,
        "contentHash": row.hash,
        "version": row.version,
    }


def delete_answer(decision: Decision) -> DeleteAnswer:
    return {"outcome": "stale" if decision.outcome == "stale" else "deleted"}


def bulk_answer(payloads: Sequence[object], results: Sequence[Result]) -> BulkAnswer:
    entries = [_bulk_result(payload, result) for payload, result in zip(payloads, results, strict=True)]
    return {"results": cast(Any, entries), "summary": cast(Any, summarise(results))}


def _bulk_result(payload: Any, result: Result) -> dict[str, object]:
    if isinstance(result, Decision):
        row = cast(Stored, result.row)
        return {
            "externalSystem": row.key.system,
            "externalId": row.key.id,
            "status": result.outcome,
            "voopId": row.voop_id,
            "contentHash": row.hash,
        }
    system, identifier = readable_key(payload) or (_echo(payload, "externalSystem"), _echo(payload, "externalId"))
    return {
        "externalSystem": system,
        "externalId": identifier,
        "status": "error",
        "error": result.describe(f"items.{result.winner}") if isinstance(result, Duplicate) else str(result),
        "errorType": error_type(result),
    }


def _echo(payload: object, name: str) -> str | None:
    value = payload.get(name) if isinstance(payload, dict) else None
    return printable(str(value), 255) if type(value) in (str, int) else None
