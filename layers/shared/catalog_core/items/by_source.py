"""The items that use a media source."""

from collections.abc import Iterator, Sequence

from catalog_core.aws.runtime import Runtime
from catalog_core.aws.threads import in_batches
from catalog_core.content import rows
from catalog_core.content.canonical import links_of
from catalog_core.content.stored import Stored
from catalog_core.items.store import ItemStore
from catalog_core.media.service import get_source
from catalog_core.media.states import STATE_BYTES
from catalog_core.media.store import Reference, page_of_references
from catalog_core.storage.paging import MAX_PAGE_BYTES, Page, PageQuery


def items_using(runtime: Runtime, catalog: str, source_id: str, query: PageQuery) -> Page[Stored]:
    source = get_source(runtime, catalog, source_id)
    references = page_of_references(runtime, source, query)
    items: list[Stored] = []
    size = 0
    for position, item in enumerate(_read(ItemStore(runtime, catalog), references.entries)):
        if size > MAX_PAGE_BYTES:
            # The cursor must end where the items do, so start again with as many as fit.
            return items_using(runtime, catalog, source_id, {**query, "limit": position})
        links = links_of(item.content()) if item and item.has_media else ()
        # A reference follows its item a moment later.
        if item and any(link.source_id == source_id for link in links):
            items.append(item)
            size += len(item.json()) + STATE_BYTES * len(links)
    return Page(items, references.cursor)


def _read(store: ItemStore, references: Sequence[Reference]) -> Iterator[Stored | None]:
    """In the references' order, and no further than they are needed."""
    for keys in in_batches([rows.item_key(reference.item) for reference in references], 100):
        found = store.read(keys)
        yield from (found.get(key) for key in keys)
