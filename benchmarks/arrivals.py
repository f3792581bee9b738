"""One unchanged list in each form that it may arrive in, against an upload of it as a CSV."""

import csv
import json
import time
from collections.abc import Callable
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from benchmarks.products import products, write_csv
from benchmarks.rig import Measure, Rig, Scale, new_rig, table
from benchmarks.supplier import unchanged
from tests.support.origin import Origin, file

_FILE = {"system": "erp"}


def _records(source: Path) -> list[dict[str, str]]:
    with source.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def _write_zip(source: Path, path: Path) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.write(source, source.name)


def _write_json(source: Path, path: Path) -> None:
    path.write_text(json.dumps({"products": _records(source)}))


def _write_xml(source: Path, path: Path) -> None:
    def element(record: dict[str, str]) -> str:
        cells = "".join(f"<{name}>{escape(cell)}</{name}>" for name, cell in record.items())
        return f"<product>{cells}</product>\n"

    path.write_text(f"<products>{''.join(map(element, _records(source)))}</products>", encoding="utf-8")


_FORMS: dict[str, Callable[[Path, Path], None]] = {"zip": _write_zip, "json": _write_json, "xml": _write_xml}


def _by_feed(rig: Rig, source: Path, size: int) -> Measure:
    """From asking for a fetch to the end of its job. A blank line makes the second file a new one."""
    client = rig.client()

    def finish_job(jobs_before: int) -> None:
        while len(jobs := list(client.imports.list(feed_id=feed_id))) == jobs_before:
            time.sleep(0.02)
        counts = client.imports.wait(jobs[0]["id"])["counts"]
        if counts["unchanged"] != size:
            raise SystemExit(f"expected {size:,} unchanged, and got {counts}")

    def fetch_again() -> None:
        client.feeds.run(feed_id)
        finish_job(jobs_before=1)

    with Origin() as host:
        feed_id = client.feeds.create(host.serve("/list.csv", file(source.read_bytes())), 24 * 60, file=_FILE)["id"]
        finish_job(jobs_before=0)
        rig.drain()
        host.serve("/list.csv", file(source.read_bytes() + b"\r\n"))
        return rig.measure(size, fetch_again)


def report(scale: Scale) -> None:
    with new_rig(scale.latency) as rig:
        source = rig.folder / "list.csv"
        write_csv(source, [product | {"media": []} for product in products(scale.size, "", scale.seed)])
        found = {"csv": unchanged(rig, source, scale.size, file=_FILE)}
        found["csv, by a feed"] = _by_feed(rig, source, scale.size)
        for form, write in _FORMS.items():
            path = source.with_suffix(f".{form}")
            write(source, path)
            found[form] = unchanged(rig, path, scale.size, file=_FILE)
    rows: list[list[object]] = [
        [form, own.seconds, own.seconds / found["csv"].seconds, round(own.peak_mb)] for form, own in found.items()
    ]
    table(f"The forms of an unchanged list of {scale}", "form, seconds, time against the CSV, peak MB so far", rows)
