"""Each page of the console, for a small catalog and for a large one."""

import time
from collections.abc import Iterator

import requests

from benchmarks.products import products
from benchmarks.rig import Measure, Rig, new_rig, table
from catalog_core.keys.service import create_key
from catalog_sync import Client
from tests.receivers.shop import RECEIVER
from tests.support.api import direct
from tests.support.origin import Origin, file, png, status

REQUESTS = 20
_PICTURES, _BROKEN_PICTURES = 200, 30


def report(small: int, large: int, seed: int) -> None:
    with new_rig() as rig, Origin() as host:
        host.otherwise = file(png())
        few, many = (dict(_measures(rig, host, size, seed)) for size in (small, large))

    def figures(measure: Measure) -> list[float]:
        totals = (1000 * measure.function_cpu, measure.counts["AWS calls"], measure.counts["read units"])
        return [round(total / REQUESTS, 1) for total in totals]

    rows: list[list[object]] = []
    for page in few:
        pairs = zip(figures(few[page]), figures(many[page]), strict=True)
        rows.append([page, round(1000 / many[page].rate), *(f"{one:g} / {other:g}" for one, other in pairs)])
    title = f"The console, with {small:,} / {large:,} items"
    table(title, "page, ms with the larger, CPU ms, AWS calls, read units", rows)


def _measures(rig: Rig, host: Origin, size: int, seed: int) -> Iterator[tuple[str, Measure]]:
    client, browser = Client(rig.url, create_key(rig.stack.runtime, f"of-{size}")), direct()
    pages = _fill(client, host, size, seed)
    rig.drain()
    console = browser.get(client.console.link()["url"]).url
    # For the search index, and then for the worker that saves it.
    while not browser.get(f"{console}/items").ok:
        time.sleep(1)
    time.sleep(20)
    rig.meter(billing=True)
    for name, path in pages.items():
        yield name, _measure(rig, browser, console + path)
    rig.meter(billing=False)


def _measure(rig: Rig, browser: requests.Session, url: str) -> Measure:
    """The scheduler's run each minute would count too, so this is the quieter of two tries."""
    browser.get(url).raise_for_status()
    tries = [
        rig.measure(REQUESTS, lambda: [browser.get(url).raise_for_status() for _ in range(REQUESTS)]) for _ in range(2)
    ]
    return min(tries, key=lambda measure: (measure.counts["AWS calls"], measure.function_cpu))


def _fill(client: Client, host: Origin, size: int, seed: int) -> dict[str, str]:
    """Gives the path of each page. Every item has a picture, and the held job has a change for each."""
    urls = [f"{host.url}/{number}.png" for number in range(_PICTURES)]
    urls += [host.serve(f"/gone-{number}.png", status(404)) for number in range(_BROKEN_PICTURES)]
    catalog = [
        product | {"media": [{"url": urls[at % len(urls)]}], "groupId": f"g{at // 4}"}
        for at, product in enumerate(products(size, "", seed))
    ]
    webhook = client.webhooks.create(host.serve("/hook", status(200)), ["import.*"])
    feed = client.feeds.create(host.serve("/feed.csv", status(404)), 24 * 60)
    client.imports.run(catalog)
    held = client.imports.run([product | {"price": 100 * product["price"]} for product in catalog])
    if not held["held"]:
        raise SystemExit("the second job should have been held")
    channel = client.channels.wait(client.channels.create(format="google")["id"])
    receiver = client.receivers.create(secret=RECEIVER["secret"], system="shopify", currency="EUR")
    client.profiles.put("acme", owner="acme", fields=["stock"])
    first = catalog[0]
    client.items.patch("erp", first["externalId"], {"stock": -1})
    item = f"?externalSystem=erp&externalId={first['externalId']}"
    return {
        "overview": "",
        "items": "/items",
        "search": f"/items?q={first['name'].split()[0]}&status=active&sort=-price",
        "item": f"/item{item}",
        "edit form": f"/item/edit{item}",
        "imports": "/imports",
        "upload form": "/imports/new",
        "a held job's changes": f"/imports/{held['id']}",
        "its errors": f"/imports/{held['id']}/errors",
        "its details": f"/imports/{held['id']}/details",
        "feeds": "/feeds",
        "feed": f"/feeds/{feed['id']}",
        "receiver": f"/receivers/{receiver['id']}",
        "profile": "/profiles/acme",
        "channel": f"/channels/{channel['id']}",
        "its issues": f"/channels/{channel['id']}/issues",
        "its preview": f"/channels/{channel['id']}/preview",
        "notifications": "/notifications",
        "images": "/images",
        "image": f"/images/{client.items.get('erp', first['externalId'])['media'][0]['sourceId']}",
        "webhooks": "/webhooks",
        "webhook": f"/webhooks/{webhook['id']}",
    }
