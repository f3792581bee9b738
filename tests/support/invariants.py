"""What must hold of the tables once the workers are at rest."""

from catalog_core.content import rows
from catalog_core.content.canonical import links_of
from catalog_core.media.rules import Source
from catalog_core.media.store import Reference
from catalog_core.storage.record_store import from_row


def broken_invariants(runtime, catalog):
    def scan(table):
        return [row for page in runtime.table(table).scan() for row in page if rows.catalog_of(row) == catalog]

    items = [item for item in map(rows.from_row, scan("ITEMS")) if item.hash]
    held = sorted((item.sku, rows.sort_key(item.key)) for item in items if item.sku)
    claimed = sorted((row["pk"]["S"].partition("#")[2], row["holder"]["S"]) for row in scan("SKUS"))
    media = scan("MEDIA")
    sources = {source.id: source for source in (from_row(r, Source) for r in media if r["kind"]["S"] == "source")}
    references = {
        (ref.source_id, ref.item) for ref in (from_row(r, Reference) for r in media if r["kind"]["S"] == "reference")
    }
    used = {(link.source_id, rows.sort_key(item.key)) for item in items for link in links_of(item.content())}
    checks = {
        "the SKU claims are exactly the items' SKUs": claimed == held,
        "no two items have one SKU": len(dict(held)) == len(held),
        "no two items have one voopId": len({item.voop_id for item in items}) == len(items),
        "the references are exactly the items' links": references == used,
        "every link has its file": all(id in sources and sources[id].status == "stored" for id, _ in used),
    }
    return [name for name, holds in checks.items() if not holds]
