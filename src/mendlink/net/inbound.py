"""Limits on the connections that a server has accepted, so that idle and stalled clients cannot keep others out.

Neither uvicorn nor aiohttp has them. They wrap the server's own protocol, and so know nothing of HTTP.
"""

import asyncio
from typing import cast

from mendlink.net.clock import Clock

BACKLOG = 2048
FIRST_REQUEST_SECONDS = 20  # For all of its headers.
NEXT_REQUEST_SECONDS = 75  # Longer than load balancers keep a connection, so that they are the ones to close it.
STALL_SECONDS = 60

_SLOW_SECONDS = 2  # A client that pauses for no longer than this is slow, and not stalled.


class ConnectionLimits:
    """A connection that waits for its client is closed when its time is up, or sooner to make room for a new one."""

    def __init__(self, capacity: int, clock: Clock) -> None:
        self.capacity, self.clock = capacity, clock
        self.open: set[Connection] = set()
        # Each with the time at which it began to wait, the earliest first.
        self.idle: dict[Connection, float] = {}
        self.stalled: dict[Connection, float] = {}
        self.is_draining = False

    async def enforce(self) -> None:
        """Runs until it is cancelled."""
        while True:
            await self.clock.sleep(1)
            self.close_overdue()

    def close_overdue(self) -> None:
        now = self.clock.monotonic()
        for connection, since in [*self.idle.items(), *self.stalled.items()]:
            if now - since >= connection.patience:
                connection.time_out()

    def make_room(self) -> None:
        """Closes the connection that has waited longest. If all the others are being served, that is the new one."""
        if len(self.open) <= self.capacity:
            return
        connection, since = next(iter(self.idle.items()))
        stalled, stalled_since = next(iter(self.stalled.items()), (connection, since))
        (stalled if stalled_since + _SLOW_SECONDS < since else connection).abort()

    async def drain(self, seconds: float) -> None:
        """Lets the requests that have begun end, for so long at most, and closes every connection."""
        self.is_draining, deadline = True, self.clock.monotonic() + seconds
        for connection in list(self.idle):
            connection.transport.close()
        while self.open and self.clock.monotonic() < deadline:
            await self.clock.sleep(0.05)
        for connection in list(self.open):
            connection.abort()


class Connection(asyncio.Protocol):
    """The server says when a request begins and ends, and when it waits for more of the request's body."""

    transport: asyncio.Transport

    def __init__(self, inner: asyncio.Protocol, limits: ConnectionLimits) -> None:
        self._inner, self._limits = inner, limits
        self.patience = FIRST_REQUEST_SECONDS
        self._requests = self._waits = self._unsent = 0

    def begin_request(self) -> None:
        self._requests += 1
        self._note_state()

    def end_request(self) -> None:
        self._requests -= 1
        self._note_state()
        if self._limits.is_draining:
            self.transport.close()

    def begin_wait(self) -> None:
        self._waits += 1
        self._note_state()

    def end_wait(self) -> None:
        self._waits -= 1
        self._note_state()

    def time_out(self) -> None:
        """A client that has taken some of a large write in the meantime gets more time."""
        if self.transport.get_write_buffer_size() < self._unsent:
            self._note_state()
        else:
            self.abort()

    def abort(self) -> None:
        self._forget()
        self.transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._inner.connection_made(transport)
        self._limits.open.add(self)
        self._limits.idle[self] = self._limits.clock.monotonic()
        self._limits.make_room()

    def connection_lost(self, exc: Exception | None) -> None:
        self._forget()
        self._inner.connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._inner.data_received(data)

    def eof_received(self) -> bool | None:
        return self._inner.eof_received()

    def pause_writing(self) -> None:
        self.begin_wait()
        self._inner.pause_writing()

    def resume_writing(self) -> None:
        self.end_wait()
        self._inner.resume_writing()

    def _note_state(self) -> None:
        limits = self._limits
        limits.idle.pop(self, None)
        limits.stalled.pop(self, None)
        if self in limits.open and (self._waits or not self._requests):
            (limits.stalled if self._waits else limits.idle)[self] = limits.clock.monotonic()
            self.patience = STALL_SECONDS if self._waits else NEXT_REQUEST_SECONDS
            self._unsent = self.transport.get_write_buffer_size()

    def _forget(self) -> None:
        self._limits.open.discard(self)
        self._note_state()
