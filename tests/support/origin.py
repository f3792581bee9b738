"""A loopback host that answers as a test tells it to: an image host, or a webhook receiver."""

import json
import zlib
from contextlib import suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread


def png(seed=0, padding=0):
    """A whole 1x1 PNG. Each seed gives other bytes."""

    def chunk(kind, content):
        return len(content).to_bytes(4) + kind + content + zlib.crc32(kind + content).to_bytes(4)

    header = chunk(b"IHDR", (1).to_bytes(4) * 2 + bytes([8, 2, 0, 0, 0]))
    picture = chunk(b"IDAT", zlib.compress(b"\0" + seed.to_bytes(3)))
    return b"\x89PNG\r\n\x1a\n" + header + picture + chunk(b"teXt", bytes(padding)) + chunk(b"IEND", b"")


class Visit(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def reply(self, status=200, body=b"", headers=None, length=True):
        """`length` is True for the true Content-Length, a number for a false one, or None for none."""
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        if length is not None:
            self.send_header("Content-Length", len(body) if length is True else length)
        self.close_connection = length is not True
        self.record["status"] = status
        self.leave()
        self.end_headers()
        if self.command != "HEAD" and status != 304:
            self.wfile.write(body)

    def leave(self):
        with self.server.lock:
            self.server.open.discard(self)

    def answer(self):
        origin = self.server
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.record = {"method": self.command, "target": self.path, "headers": self.headers, "body": self.body}
        with origin.lock:
            origin.visits.append(self.record)
            origin.connections.add(self.client_address)
            origin.open.add(self)
            origin.most_at_once = max(origin.most_at_once, len(origin.open))
        with suppress(OSError):
            origin.routes.get(self.path.partition("?")[0], origin.otherwise)(self)
        self.leave()

    do_GET = do_HEAD = do_POST = answer

    def log_message(self, *_):
        pass


def file(content, etag=True, **headers):
    """A host that behaves: it has an ETag, and honours If-None-Match."""
    if etag:
        headers["ETag"] = f'"{sha256(content).hexdigest()[:8]}"' if etag is True else etag

    def answer(visit):
        same = etag and visit.headers.get("If-None-Match") == headers["ETag"]
        visit.reply(304 if same else 200, content, headers)

    return answer


def status(code, **headers):
    return lambda visit: visit.reply(code, b"", {name.replace("_", "-"): value for name, value in headers.items()})


class Origin(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Visit)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes, self.otherwise = {}, status(404)
        self.visits, self.connections, self.open, self.most_at_once = [], set(), set(), 0
        self.lock, self.closing = Lock(), Event()
        self.url = f"http://127.0.0.1:{self.server_port}"
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose here."""

    def serve(self, path, answer):
        self.routes[path] = answer
        return self.url + path

    def hang(self, visit):
        """Answers nothing until the client gives up."""
        visit.close_connection = True
        visit.connection.recv(1)

    def log(self):
        return [(visit["method"], visit.get("status")) for visit in self.visits]

    def downloads(self):
        return self.log().count(("GET", 200))

    def events(self):
        return [json.loads(visit["body"]) for visit in self.visits if visit["method"] == "POST"]
