"""What the proxy does with a visitor's request: ask the upstream, and pass the response through the healer."""

import functools
from typing import cast

from aiohttp import HttpVersion11, web

from mendlink.heal import logger
from mendlink.heal.messages import ResponseHead, ResponsePart, VisitorRequest, decoded_headers, joined
from mendlink.heal.middleware.healer import Exchange, Healer
from mendlink.heal.middleware.relays import PassThroughRelay, Relay
from mendlink.heal.proxy.connection import VisitorConnection
from mendlink.heal.proxy.forwarding import HeaderForwarder
from mendlink.heal.proxy.responses import VisitorResponse, failure
from mendlink.heal.proxy.sockets import WebSocketProxy
from mendlink.heal.proxy.upstream import Transfer, Upstream, UpstreamError, UpstreamRequest
from mendlink.heal.site_address import respell_path


class Proxy:
    def __init__(self, healer: Healer, forwarder: HeaderForwarder, max_connections: int) -> None:
        self._healer, self._forwarder = healer, forwarder
        self._upstream = Upstream(forwarder.origin, max_connections, healer.clock)
        self._sockets = WebSocketProxy(forwarder.origin)
        self._requests = 0

    async def close(self) -> None:
        self._upstream.close()
        await self._sockets.close()

    async def __call__(self, request: web.BaseRequest) -> web.StreamResponse:
        if request.transport is None:
            return failure(400, "The connection is closed.")
        connection = cast(VisitorConnection, request.transport.get_protocol())
        connection.begin_request()
        try:
            return await self._serve(request, connection)
        finally:
            connection.end_request()
            connection.expects_request = request.content.is_eof()

    async def _serve(self, request: web.BaseRequest, connection: VisitorConnection) -> web.StreamResponse:
        target = request.raw_path.encode(errors="surrogateescape").decode("latin-1")
        if not target.startswith("/"):
            return failure(400, "The request's target must be a path.")
        headers, peer = decoded_headers(request.raw_headers), request.remote or ""
        given = joined(headers)
        forwarded = UpstreamRequest(request.method, target, self._forwarder.request(headers, peer, "http"))
        if given.get("upgrade", "").lower() == "websocket" and web.WebSocketResponse().can_prepare(request):
            return await self._sockets.serve(request, forwarded)
        if request.body_exists and request.method == "HEAD":  # libcurl would announce the body and never send it.
            forwarded = forwarded._replace(headers=[pair for pair in forwarded.headers if pair[0] != "content-length"])
        elif request.body_exists:
            if given.get("expect", "").lower() == "100-continue" and request.version >= HttpVersion11:
                connection.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            body = functools.partial(_read_body, request, connection)
            forwarded = forwarded._replace(body=body, length=request.content_length)
        exchange = None
        if request.method in ("GET", "HEAD"):
            path, _, query = target.partition("?")
            exchange = self._healer.begin(VisitorRequest(request.method, respell_path(path), query, given, peer))
        if exchange and exchange.answer and exchange.answer.head:
            response = VisitorResponse(request, exchange.answer.head)
            await response.send(exchange.answer)
            return response
        return await self._forward(request, _as_asked_by(exchange, forwarded), given.get("host", ""), exchange)

    async def _forward(
        self, request: web.BaseRequest, forwarded: UpstreamRequest, host: str, exchange: Exchange | None
    ) -> web.StreamResponse:
        forwarder = self._forwarder
        number = self._requests = self._requests + 1
        # A redirect to the same address is an ordinary answer to a form, but to these it is a loop.
        read = forwarded.target if forwarded.method in ("GET", "HEAD") and not forwarded.body else None
        transfer = self._upstream.send(forwarded)
        try:
            status, headers = await transfer.head()
            if read and 300 <= status < 400 and forwarder.may_want_own_host(headers, host, read):
                again = self._upstream.send(forwarded._replace(headers=forwarder.with_own_host(forwarded.headers)))
                self._upstream.release(transfer)
                transfer = again
                status, headers = await transfer.head()
                if not forwarder.may_want_own_host(headers, host, read):
                    forwarder.use_own_host_for(host)
            head = ResponseHead(status, forwarder.response(headers, host, read))
            if head.length is None and head.get("content-length"):  # Said twice, which nginx in front would refuse.
                head = head.changed(without=("content-length",))
            relay = exchange.relay(head, is_alone=number == self._requests) if exchange else PassThroughRelay(head)
            return await _pass_on(request, transfer, relay)
        except UpstreamError as error:
            logger.error("the upstream gave no whole answer: %s", error)
            return failure(error.status, "The site is not answering.")
        finally:
            self._upstream.release(transfer)


async def _pass_on(request: web.BaseRequest, transfer: Transfer, relay: Relay) -> web.StreamResponse:
    async def next_part() -> ResponsePart:
        return relay.feed(*await transfer.read())

    # A stream's headers must not wait for its first event.
    part = await next_part() if transfer.has_more_now else relay.feed(b"", False)
    while part.head is None:
        part = await next_part()
    response = VisitorResponse(request, part.head)
    try:
        await response.send(part)
        while not part.last:
            await response.send(part := await next_part())
    except Exception as error:
        if not isinstance(error, ConnectionError):
            logger.error("the upstream's answer is broken off: %s", str(error) or type(error).__name__)
        if request.transport:
            request.transport.close()  # Without its end, half a body is not taken for a whole one.
    return response


async def _read_body(request: web.BaseRequest, connection: VisitorConnection) -> bytes:
    connection.begin_wait()
    try:
        return await request.content.readany()
    finally:
        connection.end_wait()


def _as_asked_by(exchange: Exchange | None, request: UpstreamRequest) -> UpstreamRequest:
    if exchange is None or (exchange.method == request.method and not exchange.removed_headers):
        return request
    headers = [pair for pair in request.headers if pair[0] not in exchange.removed_headers]
    return request._replace(method=exchange.method, headers=headers)
