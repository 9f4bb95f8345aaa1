"""The healer as ASGI middleware."""

from collections.abc import Awaitable, Callable, Iterable, MutableMapping
from typing import Any
from urllib.parse import unquote_to_bytes

from mendlink.heal.messages import Header, ResponseHead, ResponsePart, VisitorRequest, decoded_headers, joined
from mendlink.heal.middleware.healer import Exchange, Healer, Middleware
from mendlink.heal.middleware.relays import PassThroughRelay, Relay
from mendlink.heal.site_address import encode_path

Scope = MutableMapping[str, Any]
Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[[Scope, Receive, Send], Awaitable[None]]

# With these the server would send a body that the middleware never sees.
_FILE_EXTENSIONS = ("http.response.pathsend", "http.response.zerocopysend")


class HealingApp:
    def __init__(self, app: App, healer: Healer) -> None:
        self.app, self.healer = app, healer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._lifespan(scope, receive, send)
        is_a_read = scope["type"] == "http" and scope["method"] in ("GET", "HEAD")
        exchange = self.healer.begin(_request_of(scope)) if is_a_read else None
        if exchange is None:
            return await self.app(scope, receive, send)
        response = _AsgiResponse(exchange, send)
        if exchange.answer:
            return await response.send_part(exchange.answer)
        return await self.app(_for_application(scope, exchange), receive, response.send)

    async def _lifespan(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def sending(message: Message) -> None:
            if message["type"] == "lifespan.startup.complete":
                self.healer.start()
            elif message["type"] == "lifespan.shutdown.complete":
                self.healer.close()  # It blocks, but nothing is served any more.
            await send(message)

        await self.app(scope, receive, sending)


class ASGIMiddleware(Middleware[App], HealingApp):
    __doc__ = Middleware.__doc__


class _AsgiResponse:
    def __init__(self, exchange: Exchange, send: Send) -> None:
        self._exchange, self._send = exchange, send
        self._start: Message = {"type": "http.response.start"}
        self._head: ResponseHead | None = None
        self._relay: Relay | None = None
        self._is_over = False

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start" and not message.get("trailers"):
            pairs = decoded_headers(message.get("headers", ()))
            self._start, self._head = message, ResponseHead(message["status"], pairs)
            relay = self._exchange.relay(self._head)
            if isinstance(relay, PassThroughRelay):  # A stream's headers must not wait for its first event.
                await self.send_part(relay.feed(b"", False))
            else:
                self._relay = relay
        elif self._relay is None or message["type"] != "http.response.body":
            await self._send(message)
        elif not self._is_over:
            await self.send_part(self._relay.feed(bytes(message.get("body", b"")), not message.get("more_body")))

    async def send_part(self, part: ResponsePart) -> None:
        self._is_over = part.last
        if head := part.head:
            await self._send({**self._start, "status": head.status, "headers": encoded_headers(head.headers)})
        if part.body or part.last:
            await self._send({"type": "http.response.body", "body": part.body, "more_body": not part.last})


def encoded_headers(headers: Iterable[Header]) -> list[tuple[bytes, bytes]]:
    return [(name.lower().encode("latin-1"), value.encode("latin-1")) for name, value in headers]


def _request_of(scope: Scope) -> VisitorRequest:
    headers = joined(decoded_headers(scope["headers"]))
    raw = scope.get("raw_path")
    path = encode_path(unquote_to_bytes(raw.partition(b"?")[0]) if raw else scope["path"].encode(errors="replace"))
    root = encode_path(scope.get("root_path", "").rstrip("/").encode(errors="replace"))
    if not (path + "/").startswith(root + "/"):  # Servers differ in whether the path holds it.
        path = root + path
    peer = (scope.get("client") or [""])[0]
    return VisitorRequest(scope["method"], path, scope.get("query_string", b"").decode("latin-1"), headers, peer, root)


def _for_application(scope: Scope, exchange: Exchange) -> Scope:
    """The same object if possible, since outer middleware may read what the application writes into it."""
    extensions = scope.get("extensions") or {}
    if (
        exchange.method == scope["method"]
        and not exchange.removed_headers
        and extensions.keys().isdisjoint(_FILE_EXTENSIONS)
    ):
        return scope
    return {
        **scope,
        "method": exchange.method,
        "headers": [
            pair for pair in scope["headers"] if pair[0].decode("latin-1").lower() not in exchange.removed_headers
        ],
        "extensions": {name: value for name, value in extensions.items() if name not in _FILE_EXTENSIONS},
    }
