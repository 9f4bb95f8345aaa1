"""Passing WebSockets on, message by message."""

import asyncio
import contextlib
import ssl

import aiohttp
from aiohttp import WSMsgType, web
from yarl import URL

from mendlink.heal.messages import Header, decoded_headers
from mendlink.heal.proxy.forwarding import end_to_end
from mendlink.heal.proxy.responses import as_text, failure
from mendlink.heal.proxy.upstream import ANSWER_SECONDS, CONNECT_SECONDS, UpstreamRequest
from mendlink.net import trust

MAX_MESSAGE = 16 << 20
MAX_REFUSAL = 1 << 20
PING_SECONDS = 30

_RESERVED_CLOSE_CODES = (0, 1005, 1006, 1015)  # These mean that no close code was received (RFC 6455, 7.4.1).

_Socket = web.WebSocketResponse | aiohttp.ClientWebSocketResponse


class _Refused(Exception):
    """The upstream has answered with no WebSocket. `answer` is for the visitor."""

    def __init__(self, answer: web.Response) -> None:
        self.answer = answer


class WebSocketProxy:
    def __init__(self, origin: str) -> None:
        self._origin = URL(origin)
        tls = ssl.create_default_context(cafile=trust.bundle_path()) if origin.startswith("https:") else None
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, force_close=True, ssl=tls or True),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent"),
            auto_decompress=False,
            middlewares=[_only_handshakes],
        )

    async def close(self) -> None:
        await self._session.close()

    async def serve(self, request: web.BaseRequest, forwarded: UpstreamRequest) -> web.StreamResponse:
        path, _, query = forwarded.target.partition("?")
        scheme, authority = self._origin.scheme, self._origin.raw_authority
        url = URL.build(scheme=scheme, authority=authority, path=path, query_string=query, encoded=True)
        headers = _for_next_hop(forwarded.headers)
        offered = ",".join(request.headers.getall("Sec-WebSocket-Protocol", ())).replace(",", " ").split()
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                upstream = await self._session.ws_connect(
                    url, headers=headers, protocols=offered, max_msg_size=MAX_MESSAGE
                )
        except _Refused as refusal:
            return refusal.answer
        except (aiohttp.ClientError, TimeoutError, ValueError):
            return failure(502, "The site takes no WebSocket here.")
        async with upstream:
            chosen = [upstream.protocol] if upstream.protocol else []
            visitor = web.WebSocketResponse(protocols=chosen, max_msg_size=MAX_MESSAGE, heartbeat=PING_SECONDS)
            visitor.headers.extend(_headers_of(upstream._response))  # Such as a session's cookie.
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


async def _only_handshakes(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """aiohttp would drop an error's body, and follow a redirect to any host; it has no option against either."""
    response = await send(request)
    if response.status == 101:
        return response
    with contextlib.closing(response):
        if response.status < 400:
            raise aiohttp.ClientError(f"the upstream answers {response.status}")
        body = bytearray()
        async for chunk in response.content.iter_any():
            body += chunk
            if len(body) > MAX_REFUSAL:
                raise _Refused(failure(response.status, "The site takes no WebSocket here."))
    raise _Refused(web.Response(status=response.status, headers=_headers_of(response), body=body))


def _headers_of(response: aiohttp.ClientResponse) -> list[Header]:
    return _for_next_hop(end_to_end(decoded_headers(response.raw_headers)))


def _for_next_hop(headers: list[Header]) -> list[Header]:
    """Each side has a handshake of its own."""
    return [pair for pair in as_text(headers) if not pair[0].startswith("sec-websocket-")]
