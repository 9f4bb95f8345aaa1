"""The browser's only way to the network: a SOCKS5 proxy (RFC 1928) that connects where the guard has allowed.

Intercepting requests is no guard by itself, since WebSockets, WebRTC and preconnections pass it by.
"""

import asyncio
import contextlib

from python_socks import ProxyError
from python_socks.async_.asyncio import Proxy

from mendlink.net.gateway import Destination

MAX_CONNECTIONS = 100
MAX_CONNECTION_BYTES = 256 << 20

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT_BY_NAME = b"\x05\x01\x00\x03"  # Chromium sends even a literal address as a name.
_GRANTED, _REFUSED = (b"\x05" + code + b"\x00\x01" + bytes(6) for code in (b"\x00", b"\x02"))
_CONNECT_SECONDS = 10

Endpoint = tuple[str, int]
_Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class GuardProxy:
    """It connects only to the hosts and ports in `allowed`, at the addresses that were judged, and resolves no name.

    `reached` holds those with which a connection has come about.
    """

    def __init__(self) -> None:
        self.allowed: dict[Endpoint, Destination] = {}
        self.reached: set[Endpoint] = set()
        self._writers: set[asyncio.StreamWriter] = set()
        self._server: asyncio.Server

    async def start(self) -> str:
        """Gives its address."""
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()
        for writer in self._writers:
            writer.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writers.add(writer)
        # asyncio logs an error if the task of a connection ends as cancelled.
        with contextlib.closing(writer), contextlib.suppress(OSError, EOFError, asyncio.CancelledError):
            endpoint = await _read_request(reader, writer)
            far = await self._connect(endpoint) if endpoint and len(self._writers) <= MAX_CONNECTIONS else None
            writer.write(_GRANTED if far else _REFUSED)
            if far:
                await asyncio.gather(_relay(reader, far[1]), _relay(far[0], writer))
        self._writers.discard(writer)

    async def _connect(self, endpoint: Endpoint) -> _Streams | None:
        destination = self.allowed.get(endpoint)
        for address in [] if destination is None else [""] if destination.proxy else destination.addresses:
            assert destination is not None
            with contextlib.suppress(OSError, ValueError, ProxyError):
                async with asyncio.timeout(_CONNECT_SECONDS):
                    if address:
                        streams = await asyncio.open_connection(address.strip("[]"), endpoint[1])
                    else:
                        streams = await asyncio.open_connection(sock=await _upstream(destination).connect(*endpoint))
                self.reached.add(endpoint)
                return streams
        return None


def _upstream(destination: Destination) -> Proxy:
    """Proxy variables are written for libcurl, which takes no scheme for HTTP, and `h` for resolving at the proxy."""
    url = destination.proxy if "://" in destination.proxy else f"http://{destination.proxy}"
    return Proxy.from_url(url.replace("socks5h:", "socks5:", 1))


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Endpoint | None:
    await reader.readexactly((await reader.readexactly(2))[1])
    writer.write(_NO_AUTHENTICATION)
    start = await reader.readexactly(5)
    if start[:4] != _CONNECT_BY_NAME:
        return None
    rest = await reader.readexactly(start[4] + 2)
    return rest[:-2].decode("latin-1").strip("[]"), int.from_bytes(rest[-2:])


async def _relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    size = 0
    with contextlib.closing(writer), contextlib.suppress(OSError):
        while size < MAX_CONNECTION_BYTES and (chunk := await reader.read(1 << 16)):
            size += len(chunk)
            writer.write(chunk)
            await writer.drain()
