"""Tells sources of the links that items have come with."""

from collections.abc import Sequence

from catalog_core.aws.runtime import Runtime
from catalog_core.content.links import Link
from catalog_core.media import rules
from catalog_core.media.rules import Source
from catalog_core.media.store import recheck_interval, sources_of
from catalog_core.storage.record_store import Update


def offer_links(runtime: Runtime, catalog: str, new: Sequence[Link] = (), resigned: Sequence[Link] = ()) -> None:
    """A `new` link is one that its item did not have. A `resigned` one it had, under another signature."""
    # Of many signatures for one source, the last is the one to try.
    links = {link.source_id: link for link in (*new, *resigned)}
    if not links:
        return
    new_ids = {link.source_id for link in new}
    sources, now, recheck = sources_of(runtime), runtime.clock.now(), recheck_interval(runtime)
    known = {source.id: source for source in sources.get_many([rules.source_key(catalog, id) for id in links])}

    def offer(source_id: str) -> Update[Source]:
        def decide(source: Source | None) -> Source:
            return rules.offered(source, catalog, links[source_id], source_id in new_ids, now, recheck)

        return Update(rules.source_key(catalog, source_id), known.get(source_id), decide)

    sources.settle_many([offer(source_id) for source_id in links])
