"""The API of a running local stack, over HTTP."""

import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from uuid import uuid4

from catalog_core.keys.service import create_key
from tests.support.api import Answer, Api, direct


class LiveApi(Api):
    def __init__(self, url, key):
        self.url, self.key = url, key

    def send(self, method, path, body, headers):
        with direct() as session:
            response = session.request(method, self.url + path, data=body, headers=headers, timeout=120)
        return Answer(response.status_code, response.headers, response.text)

    def eventually(self, check):
        return eventually(check)


def new_catalog(stack, **options):
    return LiveApi(stack.address.url, create_key(stack.runtime, f"shop-{uuid4().hex[:8]}", **options))


def eventually(check, seconds=120):
    """The first true value of `check`. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


def race(*calls):
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))
