"""How far each of an item's files has come, as answers show it."""

from collections.abc import Collection
from typing import cast

from catalog_core.aws.runtime import Runtime
from catalog_core.media import permalinks, rules
from catalog_core.media.assets import presigned_links
from catalog_core.media.rules import Source, Status
from catalog_core.media.store import sources_of
from catalog_core.media.views import StoredFile

# At most what a state adds to an answer. A link that is signed by a role has over 1 KB of token.
STATE_BYTES = 2500


class MediumState(StoredFile, total=False):
    sourceId: str
    status: Status
    error: str


def states_of(runtime: Runtime, catalog: str, source_ids: Collection[str]) -> dict[str, MediumState]:
    """A source that has no row yet is pending. The IDs must be distinct. Needs the ShowMedia policy."""
    states: dict[str, MediumState] = {id: {"sourceId": id, "status": "pending"} for id in source_ids}
    sources = sources_of(runtime).get_many([rules.source_key(catalog, id) for id in source_ids])
    files = files_of(runtime, catalog, sources)
    for source in sources:
        state = states[source.id]
        state["status"] = source.status
        if source.error:
            state["error"] = source.error
        cast(StoredFile, state).update(files[source.id])
    return states


def files_of(runtime: Runtime, catalog: str, sources: Collection[Source]) -> dict[str, StoredFile]:
    """By the source's ID. It is empty for a source that is not stored."""
    files: dict[str, StoredFile] = {source.id: {} for source in sources}
    assets = {source.id: source.asset for source in sources if source.asset}
    if not assets:
        return files
    root = runtime.settings["ASSETS_BASE_URL"].rstrip("/")
    secret = permalinks.secret_of(runtime, catalog)
    presigned = presigned_links(runtime, [rules.asset_key(catalog, asset.id) for asset in assets.values()])
    for source_id, asset in assets.items():
        files[source_id] = {
            "assetId": asset.id,
            "assetUrl": presigned[rules.asset_key(catalog, asset.id)],
            "permalink": root + permalinks.path_of(secret, asset),
            "contentType": asset.content_type,
            "sizeBytes": asset.size,
        }
        if asset.width and asset.height:
            files[source_id].update({"width": asset.width, "height": asset.height})
    return files
