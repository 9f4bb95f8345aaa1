"""The HTTP client for an archive: rate limits, retries, and a pause after repeated failures."""

import asyncio
import math

from mendlink import urls
from mendlink.judge.exchange import ANY_TYPE, PREVIEW_BYTES, Reply, Request
from mendlink.judge.retry_after import requested_wait
from mendlink.model import MendlinkError, Reason, Verdict
from mendlink.net.gateway import Gateway
from mendlink.net.pacer import Lane
from mendlink.settings.check import CheckSettings

MAX_INDEX_BYTES = 8 << 20
MAX_REPLAY_BYTES = PREVIEW_BYTES
EXTRA_LOOKUP_SECONDS = 60.0  # Wayback's index often takes half a minute, and itself gives up after a whole one.
REPLAYS_PER_LOOKUP = 20  # The Internet Archive allows 24 lookups a minute, and 8 replays a second.
THROTTLE_SECONDS = 60.0  # The Internet Archive blocks for an hour a client that ignores a 429.
PAGES_AT_ONCE = 6  # Enough to keep the archive's queue filled.
FAILURES_BEFORE_PAUSE = 3
PAUSE_SECONDS = 300.0


class ArchiveUnavailable(MendlinkError):
    """The archive did not answer, which says nothing about what it holds."""


class ArchiveClient:
    """Raises `ArchiveUnavailable` for a network failure, or for a 429 or 5xx of the archive's own."""

    def __init__(self, gateway: Gateway, settings: CheckSettings) -> None:
        self._gateway, self._settings, self._clock = gateway, settings, gateway.clock
        self.index_url = _serialised("archive_cdx", settings.index_url)
        self.replay_url = _serialised("archive_url", settings.archive_url).rstrip("/")
        self._failures = 0
        self._paused_until = -math.inf
        self._cause = ""

    async def look_up(self, query: str) -> Reply:
        url = f"{self.index_url}{'&' if '?' in self.index_url else '?'}{query}"
        timeout = self._settings.timeout + EXTRA_LOOKUP_SECONDS
        request = Request(
            url, trusted=True, limit=MAX_INDEX_BYTES, other_types=ANY_TYPE, timeout=timeout, configured=True
        )
        return await self._fetch_with_retries(request, self._lookups())

    async def replay(self, url: str) -> Reply:
        return await self._fetch_with_retries(
            Request(url, trusted=True, limit=MAX_REPLAY_BYTES, other_types=ANY_TYPE, configured=True), self._replays()
        )

    async def call(self, request: Request) -> Reply:
        """Any other request to the archive's host."""
        return await self._fetch_with_retries(request, self._replays())

    def record_success(self) -> None:
        self._failures = 0

    def unavailable(self, cause: str, *, pause: float | None = None) -> ArchiveUnavailable:
        """The error to raise. After a few in a row, requests to the archive are paused."""
        self._failures += 1
        self._cause = f"the archive did not answer: {cause.rstrip('.')}"
        if pause or self._failures >= FAILURES_BEFORE_PAUSE:
            self._paused_until = self._clock.monotonic() + max(pause or 0, PAUSE_SECONDS)
        return ArchiveUnavailable(self._cause)

    async def _fetch_with_retries(self, request: Request, lane: Lane) -> Reply:
        settings, retries, was_throttled = self._settings, 0, False
        while True:
            reply = await self._send(request, lane)
            # An archived error is the site's own, and comes with the date of its capture.
            if reply.header("memento-datetime") or not (reply.failure or reply.status == 429 or reply.status >= 500):
                return reply
            if reply.status == 429:
                named = requested_wait(reply, self._clock.now())
                wait = THROTTLE_SECONDS if named is None else named
                if wait > settings.max_wait or retries == settings.retries or (was_throttled and named is None):
                    self._close(max(wait, THROTTLE_SECONDS))
                    raise self.unavailable("it is throttling this address (429)", pause=max(wait, THROTTLE_SECONDS))
                was_throttled = True
            elif retries == settings.retries or not _is_worth_retrying(request, reply):
                self._raise_if_paused()
                raise self.unavailable(reply.failure.detail if reply.failure else f"it says {reply.status}")
            else:
                await self._clock.sleep(settings.wait_before(retries))
            retries += 1

    async def _send(self, request: Request, lane: Lane) -> Reply:
        self._raise_if_paused()
        future: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()

        def done(reply: Reply) -> None:
            # The hold must be there before the gateway sends whatever is next in the queue.
            if reply.status == 429 and not reply.header("memento-datetime"):
                wait = requested_wait(reply, self._clock.now())
                for held in self._lookups(), self._replays():
                    if wait is None:
                        self._gateway.on_hold(held.host, THROTTLE_SECONDS)  # Other processes share the address.
                    self._gateway.pacer.hold(held, min(THROTTLE_SECONDS if wait is None else wait, PAUSE_SECONDS))
            if not future.done():
                future.set_result(reply)

        self._gateway.send(request, done, lane)
        return await future

    def _raise_if_paused(self) -> None:
        if self._clock.monotonic() < self._paused_until:
            raise ArchiveUnavailable(self._cause)

    def _close(self, seconds: float) -> None:
        """Makes the gateway fail the queued requests without sending them."""
        for lane in self._lookups(), self._replays():
            self._gateway.pacer.close_lane(lane, seconds)

    def _lookups(self) -> Lane:
        return self._gateway.slow_lane(self.index_url, self._settings.archive_interval, apart=True)

    def _replays(self) -> Lane:
        return self._gateway.slow_lane(self.replay_url + "/", self._settings.archive_interval / REPLAYS_PER_LOOKUP)


def _is_worth_retrying(request: Request, reply: Reply) -> bool:
    if request.method == "POST":  # It may have taken effect.
        return False
    if reply.failure is None:
        return True
    # A lookup has a long timeout of its own; waiting for it several times would hold a run up for minutes.
    was_given_longer = request.timeout is not None and reply.failure.reason is Reason.TIMEOUT
    return reply.failure.verdict is Verdict.UNREACHABLE and not was_given_longer


def _serialised(key: str, address: str) -> str:
    if url := urls.serialise(address):
        return url
    raise MendlinkError(f"{key}: {address!r} is not a valid address")
