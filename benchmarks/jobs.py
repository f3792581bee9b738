"""What only a job can do: a snapshot, a dry run, the list of its changes, and its undo. And the change feed."""

from collections.abc import Callable

from benchmarks.products import products
from benchmarks.rig import Scale, new_rig, table
from benchmarks.sync import by_import, timed


def report(scale: Scale) -> None:
    size, seed, latency = scale
    catalog = [product | {"media": []} for product in products(size, "", seed)]
    repriced = [product | {"price": round(product["price"] + 1, 2)} for product in catalog]
    rows: list[list[object]] = []
    with new_rig(latency) as rig:
        client = rig.client()

        def measure(name: str, work: Callable[[], object]) -> None:
            found = rig.measure(size, work)
            reads = round(found.counts["read units"] / size, 2) if found.counts["read units"] else "-"
            rows.append([name, found.rate, round(1e6 * found.function_cpu / size), round(found.peak_mb), reads])

        def check(found: int) -> None:
            if found != size:
                raise SystemExit(f"expected {size:,}, and got {found:,}")

        def last_job() -> str:
            return next(client.imports.list())["id"]

        def undo() -> None:
            check(client.imports.wait(client.imports.undo(last_job())["id"])["counts"]["updated"])

        timed(rig, by_import(rig, catalog), created=size)
        snapshot = by_import(rig, catalog, snapshot={"externalSystem": "erp"})
        measure("unchanged snapshot", lambda: check(snapshot()["unchanged"]))
        rig.meter(billing=True)
        measure("the same, with its units counted", lambda: check(snapshot()["unchanged"]))
        rig.meter(billing=False)

        dry_run, real = by_import(rig, repriced, dry_run=True), by_import(rig, repriced)
        measure("dry run, every item changed", lambda: check(dry_run()["updated"]))
        cursor = client.transport.call("GET", "/changes", query={"cursor": "latest"})["nextCursor"]
        measure("the real run", lambda: check(real()["updated"]))
        measure("listing its changes", lambda: check(sum(1 for _ in client.imports.changes(last_job()))))
        measure("reading them from the feed", lambda: check(len(rig.run("changes", "--cursor", cursor).splitlines())))
        measure("undoing it", undo)
    table(f"Jobs of {scale}", "step, items/s, CPU µs, peak MB so far, read units", rows)
