"""A libcurl multi handle, driven by the running event loop.

pycurl's own `AsyncCurlMulti` registers every socket with the loop and makes a future for every transfer, which nearly
doubles the cost of a request on a kept-alive connection. This one works in batches, and has the loop watch a socket
only after trying it once more.
"""

import asyncio
from collections.abc import Callable

from mendlink.net.libcurl import pycurl

IDLE_SECONDS = 5

Ended = tuple[pycurl.Curl, int, str]  # With libcurl's error code, which is 0 if it went well, and its message.


class Multi:
    """`finished` is given the transfers that have ended in one turn."""

    def __init__(self, max_connections: int, finished: Callable[[list[Ended]], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._finished = finished
        self._max_connections = max_connections
        self._multi: pycurl.CurlMulti | None = None
        self._active: set[pycurl.Curl] = set()
        self._unwatched: dict[int, int] = {}
        self._watched: set[int] = set()
        self._ready: set[int] = set()
        self._turn: asyncio.Handle | None = None
        self._timer: asyncio.TimerHandle | None = None

    def add(self, curl: pycurl.Curl) -> None:
        if self._multi is None:
            self._multi = pycurl.CurlMulti()
            self._multi.setopt(pycurl.M_MAXCONNECTS, self._max_connections)
            self._multi.setopt(pycurl.M_SOCKETFUNCTION, self._on_socket)
        self._multi.add_handle(curl)
        self._active.add(curl)
        self._turn = self._turn or self._loop.call_soon(self._take_turn)

    @property
    def is_about_to_run(self) -> bool:
        return self._turn is not None

    def resume(self, curl: pycurl.Curl) -> None:
        """Lets a transfer go on that one of its callbacks has paused."""
        curl.pause(pycurl.PAUSE_CONT)
        self._wake()

    def remove(self, curl: pycurl.Curl) -> None:
        """Ends a transfer early, with no call of `finished`."""
        if self._multi is not None and curl in self._active:
            self._multi.remove_handle(curl)
            self._active.remove(curl)
            self._wake()

    def close(self) -> None:
        """Ends every transfer and connection. The next `add` starts afresh."""
        for pending in self._turn, self._timer:
            if pending:
                pending.cancel()
        for descriptor in list(self._watched):
            self._unwatch(descriptor)
        if self._multi is not None:
            for curl in self._active:
                self._multi.remove_handle(curl)
            self._multi.close()
        self._multi = self._turn = self._timer = None
        self._active.clear()
        self._unwatched.clear()
        self._ready.clear()

    def _on_socket(self, what: int, descriptor: int, _multi: object, _data: object) -> None:
        if descriptor in self._watched:
            self._unwatch(descriptor)
        if what == pycurl.POLL_REMOVE:
            self._unwatched.pop(descriptor, None)
        else:
            self._unwatched[descriptor] = what

    def _unwatch(self, descriptor: int) -> None:
        self._watched.remove(descriptor)
        self._loop.remove_reader(descriptor)
        self._loop.remove_writer(descriptor)

    def _wake(self, descriptor: int | None = None) -> None:
        if descriptor is not None:
            self._ready.add(descriptor)
        self._turn = self._turn or self._loop.call_soon(self._take_turn)

    def _take_turn(self) -> None:
        multi, self._turn = self._multi, None
        assert multi is not None
        act = multi.socket_action
        act(pycurl.SOCKET_TIMEOUT, 0)
        ready, self._ready = self._ready, set()
        for descriptor in [*ready, *self._unwatched]:
            act(descriptor, 0)
        for descriptor, what in self._unwatched.items():
            self._watched.add(descriptor)
            if what & pycurl.POLL_IN:
                self._loop.add_reader(descriptor, self._wake, descriptor)
            if what & pycurl.POLL_OUT:
                self._loop.add_writer(descriptor, self._wake, descriptor)
        self._unwatched.clear()

        _, succeeded, failed = multi.info_read()
        if ended := [(curl, 0, "") for curl in succeeded] + failed:
            for curl, _, _ in ended:
                multi.remove_handle(curl)
                self._active.remove(curl)
            self._finished(ended)
        if self._multi is not None:
            self._set_timer(multi.timeout())

    def _set_timer(self, milliseconds: int) -> None:
        if self._timer:
            self._timer.cancel()
        if self._unwatched:
            self._wake()
        elif self._active:
            self._timer = self._loop.call_later(1 if milliseconds < 0 else milliseconds / 1000, self._wake)
        else:
            # libcurl closes idle connections only while it has other work.
            self._timer = self._loop.call_later(IDLE_SECONDS, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if not self._active:
            self.close()
