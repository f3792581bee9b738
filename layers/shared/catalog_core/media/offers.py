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
    offers: dict[str, list[tuple[Link, bool]]] = {}
    for links, is_new in ((new, True), (resigned, False)):
        for link in links:
            offers.setdefault(link.source_id, []).append((link, is_new))
    if not offers:
        return
    sources, now, recheck = sources_of(runtime), runtime.clock.now(), recheck_interval(runtime)
    known = {source.id: source for source in sources.get_many([rules.source_key(catalog, id) for id in offers])}

    def offer(source_id: str) -> Update[Source]:
        # Of many signatures for one source, the last is the one to try.
        link, is_new = offers[source_id][-1][0], offers[source_id][0][1]

        def decide(source: Source | None) -> Source:
            return rules.offered(source, catalog, link, is_new, now, recheck)

        return Update(rules.source_key(catalog, source_id), known.get(source_id), decide)

    sources.settle_many([offer(source_id) for source_id in offers])
