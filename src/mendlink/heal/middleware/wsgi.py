"""The healer as WSGI middleware."""

from collections.abc import Callable, Iterable, Iterator
from http import HTTPStatus
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from mendlink.heal.messages import Header, ResponseHead, ResponsePart, VisitorRequest
from mendlink.heal.middleware.healer import Exchange, Middleware
from mendlink.heal.middleware.relays import PassThroughRelay, Relay
from mendlink.heal.site_address import encode_path


class WSGIMiddleware(Middleware[WSGIApplication]):
    __doc__ = Middleware.__doc__

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_a_read = environ.get("REQUEST_METHOD") in ("GET", "HEAD") and "HTTP_UPGRADE" not in environ
        exchange = self.healer.begin(_request_of(environ)) if is_a_read else None
        if exchange is None:
            return self.app(environ, start_response)
        response = _WsgiResponse(exchange, start_response)
        if exchange.answer:
            return [response.send(exchange.answer)]
        response.body = self.app(_for_application(environ, exchange), response.start)
        # The server may know a faster way to send the application's own object, such as a file.
        return response.body if response.is_untouched else response


class _WsgiResponse:
    def __init__(self, exchange: Exchange, start_response: StartResponse) -> None:
        self._exchange, self._start_response = exchange, start_response
        self.body: Iterable[bytes] = ()
        self.is_untouched = self._is_over = False
        self._status = ""
        self._relay: Relay | None = None
        self._write: Callable[[bytes], object] | None = None

    def start(self, status: str, headers: list[Header], exc_info: Any = None) -> Callable[[bytes], object]:
        self._status = status
        if exc_info or not status[:3].isdecimal():
            self.is_untouched = True
            return self._start_response(status, headers, exc_info)
        self._relay = self._exchange.relay(ResponseHead(int(status[:3]), headers))
        if isinstance(self._relay, PassThroughRelay):
            self.is_untouched = True
            self.send(self._relay.feed(b"", False))
        return self._written

    def __iter__(self) -> Iterator[bytes]:
        # Where the chunks are all there already, they need not be taken for a stream.
        is_whole = isinstance(self.body, list | tuple) or getattr(self.body, "streaming", None) is False
        if is_whole:
            yield self._feed(b"".join(self.body), True)
            return
        for chunk in self.body:
            if ready := self._feed(chunk, False):
                yield ready
            if self._is_over:
                break
        yield self._feed(b"", True)

    def close(self) -> None:
        if close := getattr(self.body, "close", None):
            close()

    def send(self, part: ResponsePart) -> bytes:
        """Starts the response if it is time, and gives the bytes."""
        self._is_over = part.last
        if head := part.head:
            is_same = self._status.startswith(str(head.status))
            status = self._status if is_same else f"{head.status} {HTTPStatus(head.status).phrase}"
            self._write = self._start_response(status, head.headers)
        return part.body

    def _feed(self, chunk: bytes, last: bool) -> bytes:
        if self.is_untouched or self._relay is None:
            return chunk
        return b"" if self._is_over else self.send(self._relay.feed(chunk, last))

    def _written(self, chunk: bytes) -> None:
        if (ready := self._feed(chunk, False)) and self._write:
            self._write(ready)


def _request_of(environ: WSGIEnvironment) -> VisitorRequest:
    headers = {key[5:].replace("_", "-").lower(): value for key, value in environ.items() if key.startswith("HTTP_")}
    if user := environ.get("REMOTE_USER"):
        headers["remote-user"] = user
    root, path = (
        encode_path(environ.get(key, "").encode("latin-1", "replace")) for key in ("SCRIPT_NAME", "PATH_INFO")
    )
    query, peer = environ.get("QUERY_STRING", ""), environ.get("REMOTE_ADDR") or ""
    return VisitorRequest(environ["REQUEST_METHOD"], root + path or "/", query, headers, peer, root.rstrip("/"))


def _for_application(environ: WSGIEnvironment, exchange: Exchange) -> WSGIEnvironment:
    if exchange.method == environ["REQUEST_METHOD"] and not exchange.removed_headers:
        return environ
    removed_headers = {"HTTP_" + name.upper().replace("-", "_") for name in exchange.removed_headers}
    return {key: value for key, value in environ.items() if key not in removed_headers} | {
        "REQUEST_METHOD": exchange.method
    }
