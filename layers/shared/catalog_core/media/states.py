"""How far each of an item's files has come, as answers show it."""

from collections.abc import Collection

from typing_extensions import TypedDict

from catalog_core.aws.runtime import Runtime
from catalog_core.media import rules
from catalog_core.media.rules import Source, Status
from catalog_core.media.store import sources_of


class MediumState(TypedDict, total=False):
    sourceId: str
    status: Status
    error: str
    assetId: str
    assetUrl: str
    contentType: str
    sizeBytes: int


def states_of(runtime: Runtime, catalog: str, source_ids: Collection[str]) -> dict[str, MediumState]:
    """A source that has no row yet is pending. The IDs must be distinct."""
    states: dict[str, MediumState] = {id: {"sourceId": id, "status": "pending"} for id in source_ids}
    for source in sources_of(runtime).get_many([rules.source_key(catalog, id) for id in source_ids]):
        states[source.id] = state_of(runtime, source)
    return states


def state_of(runtime: Runtime, source: Source) -> MediumState:
    state: MediumState = {"sourceId": source.id, "status": source.status}
    if source.error:
        state["error"] = source.error
    if asset := source.asset:
        state["assetId"] = asset.id
        state["contentType"] = asset.content_type
        state["sizeBytes"] = asset.size
        state["assetUrl"] = runtime.bucket("ASSETS").link("get_object", rules.asset_key(source.catalog, asset.id))
    return state
