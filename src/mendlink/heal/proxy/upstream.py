"""Requests to the site's own server, through libcurl. A body flows no faster than the other side takes it."""

import asyncio
import os
import re
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from mendlink.heal.messages import Header
from mendlink.net import trust
from mendlink.net.clock import Clock, Timer
from mendlink.net.libcurl import pycurl, set_if_supported
from mendlink.net.multi import Ended, Multi

CONNECT_SECONDS = 10
ANSWER_SECONDS = 300  # To take more of a request's body, and then to begin its response, whose body may take any time.
MAX_BUFFERED = 128 << 10  # Of a response that the visitor has yet to take.

_MAX_SPARE_HANDLES = 100
_IDEMPOTENT = frozenset({"GET", "HEAD", "OPTIONS", "PUT", "DELETE"})
# Any other line is no header, and is dropped.
_HEADER_LINE = re.compile(r"^([\w!#$%&'*+.^`|~-]+):[ \t]*([^\0-\x08\n-\x1f\x7f]*)\r?$", re.ASCII | re.MULTILINE)

ReadBody = Callable[[], Awaitable[bytes]]


class UpstreamError(Exception):
    """`status` is the one for the visitor."""

    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(message)
        self.status = status


class UpstreamRequest(NamedTuple):
    """A character of the target and the headers is a byte. `body` gives the next chunk, and an empty one at the end."""

    method: str
    target: str
    headers: list[Header]
    body: ReadBody | None = None
    length: int | None = None


class Upstream:
    def __init__(self, origin: str, max_connections: int, clock: Clock) -> None:
        self._origin, self._clock = origin, clock
        self._multi = Multi(max_connections, self._finish)
        self._transfers: dict[pycurl.Curl, Transfer] = {}
        self._spare: list[pycurl.Curl] = []

    def send(self, request: UpstreamRequest) -> "Transfer":
        """The transfer must be given to `release`, whether or not it has ended."""
        curl = self._spare.pop() if self._spare else self._new_handle()
        transfer = self._transfers[curl] = Transfer(curl, self._multi, request, self._clock)
        self._multi.add(curl)
        return transfer

    def release(self, transfer: "Transfer") -> None:
        transfer.stop()
        del self._transfers[transfer.curl]
        if len(self._spare) < _MAX_SPARE_HANDLES:
            self._spare.append(transfer.curl)
        else:
            transfer.curl.close()

    def close(self) -> None:
        self._multi.close()

    def _finish(self, ended: list[Ended]) -> None:
        for curl, code, message in ended:
            self._transfers[curl].finish(code, message)

    def _new_handle(self) -> pycurl.Curl:
        curl = pycurl.Curl()
        curl.setopt(pycurl.URL, self._origin)  # The target is sent as it is, and so can name no other host.
        curl.setopt(pycurl.PROXY, "")
        curl.setopt(pycurl.NOSIGNAL, True)
        curl.setopt(pycurl.HTTP_VERSION, pycurl.CURL_HTTP_VERSION_1_1)
        curl.setopt(pycurl.CONNECTTIMEOUT, CONNECT_SECONDS)
        curl.setopt(pycurl.TCP_KEEPALIVE, True)
        curl.setopt(pycurl.BUFFERSIZE, MAX_BUFFERED // 2)
        set_if_supported(curl, "MAXAGE_CONN", 1)  # Shorter than servers keep an idle connection.
        if self._origin.startswith("https:"):
            curl.setopt(pycurl.SSLVERSION, pycurl.SSLVERSION_TLSv1_2)
            set_if_supported(curl, "CAINFO", os.fsencode(trust.bundle_path()))
            set_if_supported(curl, "CAPATH", None)
        return curl


class Transfer:
    """One request and its response. `head` and `read` raise `UpstreamError`."""

    def __init__(self, curl: pycurl.Curl, multi: Multi, request: UpstreamRequest, clock: Clock) -> None:
        self.curl, self._multi, self._clock = curl, multi, clock
        self._lines: list[bytes] = []
        self._status = 0
        self._chunks: list[bytes] = []
        self._buffered = 0  # It includes what `read` gave last, which the visitor may not have taken yet.
        self._is_paused = self._is_over = False
        self._error: UpstreamError | None = None
        self._waiter: asyncio.Future[None] | None = None
        self._timer: Timer | None = None
        self._upload = _Upload(self._timed(request.body), self._resume) if request.body else None
        self._prepare(request)

    @property
    def has_more_now(self) -> bool:
        """Whether `read` would return at once."""
        return bool(self._chunks) or self._is_over

    async def head(self) -> tuple[int, list[Header]]:
        """The status, and the headers with their names in lower case."""
        while not self._status:
            await self._wait()
        lines = b"".join(self._lines).decode("latin-1")
        return self._status, [(name.lower(), value.rstrip(" \t")) for name, value in _HEADER_LINE.findall(lines)]

    async def read(self) -> tuple[bytes, bool]:
        """What has come of the body, and whether that is the last."""
        if not self._chunks:
            self._buffered = 0
            self._resume()
        while not self._chunks and (self._error or not self._is_over):
            await self._wait()
        chunk, self._chunks = b"".join(self._chunks), []
        self._buffered = len(chunk)
        return chunk, self._is_over and not self._error

    def finish(self, code: int, message: str) -> None:
        if code or not self._status:
            self._error = UpstreamError(message or "no response", 504 if code == pycurl.E_OPERATION_TIMEDOUT else 502)
        self.stop()

    def stop(self) -> None:
        self._is_over = True
        self._multi.remove(self.curl)
        self._wake()
        self._stop_timer()
        if self._upload:
            self._upload.task.cancel()

    def _prepare(self, request: UpstreamRequest) -> None:
        curl = self.curl
        curl.setopt(pycurl.HTTPGET, True)
        if self._upload:
            curl.setopt(pycurl.UPLOAD, True)
            curl.setopt(pycurl.INFILESIZE_LARGE, -1 if request.length is None else request.length)
            curl.setopt(pycurl.READFUNCTION, self._on_upload)
        else:
            self._start_timer()
        if request.method == "HEAD":
            curl.setopt(pycurl.NOBODY, True)
        # If a kept connection fails, libcurl repeats a request that has no body, which a POST must not be.
        curl.setopt(pycurl.FRESH_CONNECT, not self._upload and request.method not in _IDEMPOTENT)
        curl.setopt(pycurl.CUSTOMREQUEST, request.method)
        curl.setopt(pycurl.REQUEST_TARGET, request.target.encode("latin-1"))
        # To libcurl, `name;` is an empty header, and `name:` leaves out one that it would add.
        lines = [(f"{name}: {value}" if value else f"{name};").encode("latin-1") for name, value in request.headers]
        curl.setopt(pycurl.HTTPHEADER, [*lines, b"accept:", b"expect:", b"user-agent:"])
        curl.setopt(pycurl.HEADERFUNCTION, self._on_header)
        curl.setopt(pycurl.WRITEFUNCTION, self._on_body)

    def _timed(self, read: ReadBody) -> ReadBody:
        """The time that the visitor takes to send does not count against the upstream."""

        async def read_off_the_clock() -> bytes:
            self._stop_timer()
            try:
                return await read()
            finally:
                self._start_timer()

        return read_off_the_clock

    def _start_timer(self) -> None:
        if not self._status and not self._is_over:
            self._timer = self._clock.call_later(ANSWER_SECONDS, self._time_out)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _time_out(self) -> None:
        if not self._status:
            self.finish(pycurl.E_OPERATION_TIMEDOUT, f"nothing came for {ANSWER_SECONDS} s")

    async def _wait(self) -> None:
        if self._error:
            raise self._error
        self._waiter = asyncio.get_running_loop().create_future()
        await self._waiter

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)

    def _resume(self) -> None:
        if self._is_paused and not self._is_over:
            self._is_paused = False
            self._multi.resume(self.curl)

    def _on_header(self, line: bytes) -> None:
        if self._status:  # A trailer.
            return
        if len(line) > len(b"\r\n"):
            self._lines.append(line)
        elif (status := int(self._lines[0].split()[1][:3])) >= 200:
            self._status = status
            self._wake()
        else:  # An interim response, such as 103 Early Hints.
            self._lines = []

    def _on_body(self, chunk: bytes) -> int | None:
        if self._buffered >= MAX_BUFFERED:
            self._is_paused = True
            return int(pycurl.WRITEFUNC_PAUSE)
        self._chunks.append(chunk)
        self._buffered += len(chunk)
        self._wake()
        return None

    def _on_upload(self, size: int) -> bytes | int:
        assert self._upload
        chunk = self._upload.take(size)
        self._is_paused |= chunk == pycurl.READFUNC_PAUSE
        return chunk


class _Upload:
    """A request's body, read one chunk ahead of libcurl. `on_more` is called when `take` has something new to say."""

    def __init__(self, read: ReadBody, on_more: Callable[[], None]) -> None:
        self._unsent = memoryview(b"")
        self._when_empty: bytes | int = pycurl.READFUNC_PAUSE
        self._is_taken = asyncio.Event()
        self.task = asyncio.create_task(self._run(read, on_more))

    def take(self, size: int) -> bytes | int:
        chunk, self._unsent = self._unsent[:size], self._unsent[size:]
        if not self._unsent:
            self._is_taken.set()
        return bytes(chunk) or self._when_empty

    async def _run(self, read: ReadBody, on_more: Callable[[], None]) -> None:
        try:
            while chunk := await read():
                self._unsent = memoryview(chunk)
                self._is_taken.clear()
                on_more()
                await self._is_taken.wait()
        except Exception:  # The upstream must not take half a body for a whole one.
            self._when_empty = pycurl.READFUNC_ABORT
        else:
            self._when_empty = b""
        on_more()
