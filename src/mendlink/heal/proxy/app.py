"""A reverse proxy to one upstream, as an ASGI application. It streams bodies through aiohttp."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable

import aiohttp
from yarl import URL

from mendlink.heal import logger
from mendlink.heal.messages import Header
from mendlink.heal.middleware.asgi import Receive, Scope, Send, decoded_headers, encoded_headers
from mendlink.heal.proxy.forwarding import HeaderForwarder

CONNECT_SECONDS = 10
ANSWER_SECONDS = 300  # From the end of the request to the response's headers. A body may take any time.
MAX_HEADER = 64 << 10
MAX_MESSAGE = 16 << 20  # Of a WebSocket.


_RESERVED_CLOSE_CODES = (0, 1005, 1006, 1015)  # These mean that no close code was received (RFC 6455, 7.4.1).


class Proxy:
    def __init__(self, forwarder: HeaderForwarder) -> None:
        self._forwarder = forwarder

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._lifespan(receive, send)
        elif scope["type"] == "websocket":
            await self._pass_websocket(scope, receive, send)
        elif not scope["raw_path"].startswith(b"/"):
            await _fail(send, 400, "The request's target must be a path.")
        else:
            upload = _Upload(receive, scope)
            await _until_one_ends(self._pass_request(scope, upload, send), upload.until_visitor_leaves())

    async def _lifespan(self, receive: Receive, send: Send) -> None:
        await receive()
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=1.5),  # Shorter than servers keep them.
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=("Accept", "Accept-Encoding", "User-Agent", "Content-Type"),
            max_line_size=MAX_HEADER,
            max_field_size=MAX_HEADER,
        ) as self._session:
            await send({"type": "lifespan.startup.complete"})
            await receive()
        await send({"type": "lifespan.shutdown.complete"})

    async def _pass_request(self, scope: Scope, upload: "_Upload", send: Send) -> None:
        url, headers = self._upstream(scope)
        try:
            async with asyncio.timeout(None) as timeout:
                body = upload.chunks(timeout)
                response = await self._session.request(
                    scope["method"], url, headers=headers, data=body, allow_redirects=False
                )
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            logger.error("the upstream gave no answer: %s", str(error) or type(error).__name__)
            return await _fail(send, 504 if isinstance(error, TimeoutError) else 502, "The site is not answering.")
        finally:
            upload.is_answered = True
        async with response:
            pairs = self._forwarder.response(decoded_headers(response.raw_headers), _host_of(scope))
            await send({"type": "http.response.start", "status": response.status, "headers": encoded_headers(pairs)})
            try:
                async for chunk in response.content.iter_any():
                    is_last = response.content.at_eof()
                    await send({"type": "http.response.body", "body": chunk, "more_body": not is_last})
                    if is_last:
                        return None
            except aiohttp.ClientError as error:
                # The server then drops the connection, so that half a body is not taken for a whole one.
                return logger.error("the upstream broke off its answer: %s", error)
            return await send({"type": "http.response.body"})

    async def _pass_websocket(self, scope: Scope, receive: Receive, send: Send) -> None:
        await receive()
        url, headers = self._upstream(scope)
        headers = [pair for pair in headers if not pair[0].startswith("sec-websocket-")]
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                upstream = await self._session.ws_connect(
                    url, headers=headers, protocols=scope["subprotocols"], max_msg_size=MAX_MESSAGE
                )
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            status = getattr(error, "status", 0)
            return await _fail(
                send, status if status >= 400 else 502, "The site takes no WebSocket here.", "websocket."
            )

        async def to_upstream() -> None:
            while (message := await receive())["type"] == "websocket.receive":
                text = message.get("text")
                await (upstream.send_bytes(message["bytes"]) if text is None else upstream.send_str(text))
            await upstream.close(code=_close_code(message.get("code")), message=(message.get("reason") or "").encode())

        async def to_visitor() -> None:
            kinds = {aiohttp.WSMsgType.TEXT: "text", aiohttp.WSMsgType.BINARY: "bytes"}
            while (message := await upstream.receive()).type in kinds:
                await send({"type": "websocket.send", kinds[message.type]: message.data})
            if message.type is aiohttp.WSMsgType.CLOSING:  # The visitor has begun it, and `to_upstream` will end.
                await asyncio.Event().wait()
            is_clean = message.type is aiohttp.WSMsgType.CLOSE
            code, reason = (_close_code(message.data), message.extra or "") if is_clean else (1011, "")
            await send({"type": "websocket.close", "code": code, "reason": reason})

        async with upstream:
            with contextlib.suppress(OSError):  # One side disconnected while the other was sending.
                await send({"type": "websocket.accept", "subprotocol": upstream.protocol})
                await _until_one_ends(to_upstream(), to_visitor())
        return None

    def _upstream(self, scope: Scope) -> tuple[URL, list[Header]]:
        """The target goes on exactly as it came, and can name no other host."""
        origin, scheme = URL(self._forwarder.origin), "https" if scope["scheme"] in ("https", "wss") else "http"
        path, query = scope["raw_path"].decode("latin-1"), scope["query_string"].decode("latin-1")
        url = URL.build(
            scheme=origin.scheme, authority=origin.raw_authority, path=path, query_string=query, encoded=True
        )
        headers = [(name.decode("latin-1"), value.decode(errors="replace")) for name, value in scope["headers"]]
        return url, self._forwarder.request(headers, (scope.get("client") or [""])[0], scheme)


class _Upload:
    """The request's body, read no faster than the upstream takes it."""

    def __init__(self, receive: Receive, scope: Scope) -> None:
        self._receive = receive
        headers = dict(scope["headers"])
        self._has_body = b"transfer-encoding" in headers or headers.get(b"content-length", b"0") != b"0"
        self._chunks: asyncio.Queue[bytes | None] = asyncio.Queue(2)
        self.is_answered = False

    def chunks(self, timeout: asyncio.Timeout) -> AsyncIterator[bytes] | None:
        """The wait for the answer begins when they have all been sent."""

        def begin_to_wait() -> None:
            if not self.is_answered:
                timeout.reschedule(asyncio.get_running_loop().time() + ANSWER_SECONDS)

        async def read() -> AsyncIterator[bytes]:
            while (chunk := await self._chunks.get()) is not None:
                yield chunk
            begin_to_wait()

        if self._has_body:
            return read()
        begin_to_wait()
        return None

    async def until_visitor_leaves(self) -> None:
        while (message := await self._receive())["type"] == "http.request":
            if self._has_body:
                await self._chunks.put(message.get("body", b""))
                if not message.get("more_body"):
                    await self._chunks.put(None)


async def _until_one_ends(*jobs: Awaitable[None]) -> None:
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()


async def _fail(send: Send, status: int, text: str, protocol: str = "") -> None:
    body = text.encode() + b"\n"
    headers = [("content-type", "text/plain"), ("content-length", str(len(body))), ("cache-control", "no-store")]
    await send({"type": f"{protocol}http.response.start", "status": status, "headers": encoded_headers(headers)})
    await send({"type": f"{protocol}http.response.body", "body": body})


def _close_code(code: int | None) -> int:
    return 1000 if code is None or code in _RESERVED_CLOSE_CODES else code


def _host_of(scope: Scope) -> str:
    return next((value.decode("latin-1") for name, value in scope["headers"] if name == b"host"), "")
