"""Servers that run in a thread of the test, on a clock that the test moves, and clients that misbehave."""

import asyncio
import contextlib
import socket
import threading

from mendlink.cli.listening import listen
from mendlink.heal.middleware.background_sync import HealerOptions
from mendlink.heal.middleware.healer import Healer
from mendlink.heal.proxy import server
from mendlink.heal.proxy.forwarding import HeaderForwarder
from mendlink.net.inbound import ConnectionLimits
from mendlink.run.loop import new_event_loop
from mendlink.settings.heal import HealSettings
from tests.support.clock import ManualClock


class Served:
    """`serve(listener, limits, stop)` is a coroutine function. All is ended by `ending`, an `ExitStack`."""

    def __init__(self, ending, serve, capacity=100):
        self.clock, self._ending, self._stop = ManualClock(), ending, asyncio.Event()
        self.limits, self._loop = ConnectionLimits(capacity, self.clock), new_event_loop()
        listener = listen("127.0.0.1", 0)
        self.address = listener.getsockname()
        self.url = "http://{}:{}".format(*self.address)
        self._work = serve(listener, self.limits, self._stop)
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(self._work,), daemon=True)
        self._thread.start()
        ending.callback(self._end)

    def later(self, seconds):
        async def advance():
            self.clock.advance(seconds)
            await asyncio.sleep(0)

        asyncio.run_coroutine_threadsafe(advance(), self._loop).result(30)

    def stop(self):
        self._loop.call_soon_threadsafe(self._stop.set)

    def connect(self, sent=b""):
        return self._ending.enter_context(connect(self.address, sent))

    def _end(self):
        self.stop()
        while self._thread.is_alive():
            self._loop.call_soon_threadsafe(self.clock.advance, 1)
            self._thread.join(0.02)
        self._loop.close()


def proxy_in_thread(site, upstream, capacity=100, preserve_host=None, **settings):
    async def serve(listener, limits, stop):
        healer.clock = limits.clock
        healer.snapshot.read_at = limits.clock.monotonic()
        await server.serve(healer, HeaderForwarder(upstream, preserve_host, []), listener, limits, stop)

    healer = Healer(HealerOptions(HealSettings(db=site.db, **settings), "docs", upstream=upstream + "/"))
    site.ending.callback(healer.close)
    served = Served(site.ending, serve, capacity)
    served.healer = healer
    return served


def connect(address, sent=b""):
    client = socket.create_connection(address, timeout=30)
    client.sendall(sent)
    return client


def read_to_end(client):
    """It times out unless the server closes the connection."""
    received = b""
    with contextlib.suppress(ConnectionResetError):
        while chunk := client.recv(1 << 20):
            received += chunk
    return received
