"""The sample shop's own web site: its photos, the files of its feeds, and receivers for its webhooks."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from typing import Any, NamedTuple

from catalog_sync.demo.sample.drawings import COLOURS, KINDS, VIEWS, photo
from catalog_sync.demo.serving import serving

WORKING_HOOK, BROKEN_HOOK = "/hooks/storefront", "/hooks/accounts"
_PHOTO = re.compile(f"/photos/({'|'.join(KINDS)})-({'|'.join(COLOURS)})-({'|'.join(VIEWS)}).jpg")


class Site(NamedTuple):
    url: str
    # By their paths. Whatever is put here is served.
    tables: dict[str, bytes]


@contextmanager
def shop_host() -> Iterator[Site]:
    tables: dict[str, bytes] = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if named := _PHOTO.fullmatch(self.path):
                self.reply(200, photo(*named.groups()), "image/jpeg")
            elif self.path in tables:
                self.reply(200, tables[self.path], "text/csv")
            else:
                self.reply(404)

        do_HEAD = do_GET

        def do_POST(self) -> None:
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.reply(200 if self.path == WORKING_HOOK else 503)

        def reply(self, status: int, content: bytes = b"", content_type: str = "text/plain") -> None:
            self.send_response(status)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(content)

        def log_message(self, format: str, *args: Any) -> None:
            """The demo does the telling."""

    with serving(Handler) as url:
        yield Site(url, tables)
