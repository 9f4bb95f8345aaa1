"""One process of the proxy: it serves a listening socket until it is told to stop."""

import asyncio
import logging
import signal
import socket

from aiohttp import web
from aiohttp.http import HttpProcessingError

from mendlink.exhaustion import claim_descriptors
from mendlink.heal.middleware.background_sync import HealerOptions
from mendlink.heal.middleware.healer import Healer
from mendlink.heal.proxy.app import Proxy
from mendlink.heal.proxy.connection import VisitorConnection
from mendlink.heal.proxy.forwarding import HeaderForwarder
from mendlink.net.inbound import BACKLOG, ConnectionLimits
from mendlink.run import loop
from mendlink.watch.logs import log_to_stderr

DRAIN_SECONDS = 5
MAX_HEADER = 32 << 10
MAX_HEADERS = 128

_OWN_DESCRIPTORS = 64  # For the store, the event loop and connections that are being closed.
_READ_BYTES = 64 << 10


def run(healer: Healer, forwarder: HeaderForwarder, listener: socket.socket) -> None:
    """Until SIGTERM or SIGINT."""

    async def until_stopped() -> None:
        stop, event_loop = asyncio.Event(), asyncio.get_running_loop()
        for number in signal.SIGTERM, signal.SIGINT:
            signal.signal(number, lambda *_: event_loop.is_closed() or event_loop.call_soon_threadsafe(stop.set))
        # Each visitor's connection may need one to the upstream.
        capacity = max(8, (claim_descriptors() - _OWN_DESCRIPTORS) // 2)
        await serve(healer, forwarder, listener, ConnectionLimits(capacity, healer.clock), stop)

    healer.start()
    try:
        loop.run(until_stopped())
    finally:
        healer.close()


def run_as_worker(options: HealerOptions, forwarder: HeaderForwarder, listener: socket.socket) -> None:
    """In a new process, which has inherited nothing."""
    log_to_stderr()
    run(Healer(options), forwarder, listener)


async def serve(
    healer: Healer, forwarder: HeaderForwarder, listener: socket.socket, limits: ConnectionLimits, stop: asyncio.Event
) -> None:
    logging.getLogger("aiohttp.server").addFilter(_is_our_fault)
    logging.getLogger("aiohttp.websocket").setLevel(logging.ERROR)
    proxy = Proxy(healer, forwarder, limits.capacity)
    protocol = web.Server(
        proxy,
        handler_cancellation=True,
        access_log=None,
        auto_decompress=False,
        read_bufsize=_READ_BYTES,
        max_line_size=MAX_HEADER,
        max_field_size=MAX_HEADER,
        max_headers=MAX_HEADERS,
    )
    server = await asyncio.get_running_loop().create_server(
        lambda: VisitorConnection(protocol(), limits), sock=listener, backlog=BACKLOG
    )
    enforcing = asyncio.create_task(limits.enforce())
    await stop.wait()
    server.close()
    await limits.drain(DRAIN_SECONDS)
    enforcing.cancel()
    await protocol.shutdown(1)
    await proxy.close()


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Anybody can send a malformed request, and must not fill the log with tracebacks."""
    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))
