"""Passing WebSockets on, message by message."""

import asyncio
import contextlib

import aiohttp
from aiohttp import WSMsgType, web
from yarl import URL

from mendlink.heal.proxy.responses import as_text, failure
from mendlink.heal.proxy.upstream import ANSWER_SECONDS, CONNECT_SECONDS, UpstreamRequest

MAX_MESSAGE = 16 << 20
PING_SECONDS = 30

_RESERVED_CLOSE_CODES = (0, 1005, 1006, 1015)  # These mean that no close code was received (RFC 6455, 7.4.1).

_Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


class WebSocketProxy:
    def __init__(self, origin: str) -> None:
        self._origin = URL(origin)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=True),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent"),
            middlewares=[_refuse_redirects],
        )

    async def close(self) -> None:
        await self._session.close()

    async def serve(self, request: web.BaseRequest, forwarded: UpstreamRequest) -> web.StreamResponse:
        path, _, query = forwarded.target.partition("?")
        scheme, authority = self._origin.scheme, self._origin.raw_authority
        url = URL.build(scheme=scheme, authority=authority, path=path, query_string=query, encoded=True)
        headers = [pair for pair in as_text(forwarded.headers) if not pair[0].startswith("sec-websocket-")]
        offered = ",".join(request.headers.getall("Sec-WebSocket-Protocol", ())).replace(",", " ").split()
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                upstream = await self._session.ws_connect(
                    url, headers=headers, protocols=offered, max_msg_size=MAX_MESSAGE
                )
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            status = getattr(error, "status", 0)
            return failure(status if status >= 400 else 502, "The site takes no WebSocket here.")
        async with upstream:
            chosen = [upstream.protocol] if upstream.protocol else []
            visitor = web.WebSocketResponse(protocols=chosen, max_msg_size=MAX_MESSAGE, heartbeat=PING_SECONDS)
            await visitor.prepare(request)
            await asyncio.gather(_copy(visitor, upstream), _copy(upstream, visitor))
        return visitor


async def _copy(source: _Socket, sink: _Socket) -> None:
    """Closing the sink ends the copy in the other direction too."""
    code, reason = 1011, ""
    with contextlib.suppress(ConnectionError):
        while (message := await source.receive()).type in (WSMsgType.TEXT, WSMsgType.BINARY):
            await (sink.send_str if message.type is WSMsgType.TEXT else sink.send_bytes)(message.data)
        if message.type is WSMsgType.CLOSE:
            code, reason = 1000 if message.data in _RESERVED_CLOSE_CODES else message.data, message.extra or ""
    await sink.close(code=code, message=reason.encode())


async def _refuse_redirects(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp would follow one to any host, and has no option against it for a WebSocket."""
    response = await send(request)
    if 300 <= response.status < 400:
        response.close()
        raise aiohttp.ClientError("the upstream answers with a redirect")
    return response
