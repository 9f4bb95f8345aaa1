"""Real HTTP hosts on loopback that behave as a test tells them to. The `web` fixture gives a `Web`."""

import contextlib
import random
import socket
import socketserver
import struct
import threading
import time
from dataclasses import dataclass, field

RESET = object()  # An answer: drop the connection.
HANG = object()  # An answer: say nothing.

_WORDS = (  # noqa: SIM905
    "apple basket cellar drift ember fable gravel hollow inlet jetty kettle ledger mortar nettle oyster pebble quarry "
    "rafter saddle thistle umber vessel walnut yarrow and of the near beyond kept sold mended"
).split()


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes = b""
    at: float = field(default_factory=time.monotonic)


@dataclass
class Answer:
    """`body` may be text, bytes, or an iterator of bytes, which is sent until it ends or the client leaves."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


def words(seed, count=200):
    return " ".join(random.Random(str(seed)).choices(_WORDS, k=count))


def page(title="A page", body=None, head=""):
    """A page in a site's template, with text that depends on its title."""
    menu = "".join(f"<li>{words(n, 3)}</li>" for n in range(15))
    body = f"<p>{words(title)}</p>" if body is None else body
    return (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body><ul>{menu}</ul>"
        f"<h1>{title}</h1>{body}<footer>{words('footer', 130)}</footer></body></html>"
    )


def redirect(location, status=302, **headers):
    return Answer(status, headers={"Location": location, **headers})


class Host(socketserver.ThreadingTCPServer):
    """`routes` maps a path with its query to an answer; any other path gets `otherwise`.

    An answer is an `Answer`, text (200, HTML), a status, raw bytes for the wire, `RESET`, `HANG`, or a function from
    the request to one of these.
    """

    daemon_threads = True
    request_queue_size = 256

    def __init__(self, routes, otherwise, address, tls):
        super().__init__((address, 0), _Conversation)
        self.routes, self.otherwise, self.tls, self.seen = routes, otherwise, tls, []
        self.origin = f"{'https' if tls else 'http'}://{address}:{self.server_address[1]}"

    def url(self, path="/"):
        return self.origin + path

    def asked(self, path):
        """The methods with which a path was asked for, in order."""
        return [request.method for request in self.seen if request.path == path]


class _Conversation(socketserver.BaseRequestHandler):
    def handle(self):
        with contextlib.suppress(OSError, ValueError), contextlib.ExitStack() as stack:
            wire = self.request
            wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self.server.tls:
                wire = stack.enter_context(self.server.tls.wrap_socket(wire, server_side=True))
            reader = stack.enter_context(wire.makefile("rb"))
            while self._exchange(wire, reader):
                pass

    def _exchange(self, wire, reader):
        method, path, _ = reader.readline().decode("latin-1").split(" ")
        lines = iter(lambda: reader.readline().decode("latin-1").strip(), "")
        headers = {}
        for name, _, value in (line.partition(":") for line in lines):  # A repeated header's values are joined.
            headers[name.lower()] = ", ".join(filter(None, [headers.get(name.lower()), value.strip()]))
        request = Request(method, path, headers, reader.read(int(headers.get("content-length", 0))))
        self.server.seen.append(request)
        answer = self.server.routes.get(path, self.server.otherwise)
        while callable(answer):
            answer = answer(request)
        if answer is RESET:
            wire.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        elif answer is HANG:
            reader.read()
        elif isinstance(answer, bytes):
            wire.sendall(answer)
        else:
            answer = Answer(answer) if isinstance(answer, int) else answer
            return _send(wire, request, Answer(body=answer) if isinstance(answer, str) else answer)
        return False


def _send(wire, request, answer):
    body = answer.body.encode() if isinstance(answer.body, str) else answer.body
    whole = isinstance(body, bytes)
    framing = {"Content-Length": len(body)} if whole else {"Connection": "close"}
    headers = {"Content-Type": "text/html; charset=utf-8"} | framing | answer.headers
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    wire.sendall(f"HTTP/1.1 {answer.status} X\r\n{head}\r\n".encode())
    if request.method != "HEAD":
        for chunk in [body] if whole else body:
            wire.sendall(chunk)
    return whole


class Web:
    def __init__(self):
        self._hosts = []

    def host(self, routes=None, otherwise=404, *, address="127.0.0.1", tls=None):
        host = Host({"/robots.txt": 404} | (routes or {}), otherwise, address, tls)
        threading.Thread(target=host.serve_forever, args=(0.01,), daemon=True).start()
        self._hosts.append(host)
        return host

    def close(self):
        for host in self._hosts:
            host.shutdown()
            host.server_close()
