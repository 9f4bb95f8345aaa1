"""What browsers do about a server's faults: they fall back to HTTP/1.1, and complete a certificate chain."""

import asyncio
from collections.abc import Awaitable, Callable

from msgspec import structs

from mendlink import urls
from mendlink.judge.exchange import HANDSHAKE, Recoverable, Reply, Request
from mendlink.net.client import Workaround

_KEPT_SECONDS = 3600  # A service outlives a host's certificate.


class Workarounds:
    """`by_origin` holds what hosts are known to need. `fetch` is the gateway's, so it is guarded and paced."""

    def __init__(self, fetch: Callable[[Request], Awaitable[Reply]], timeout: float) -> None:
        self._fetch, self._timeout = fetch, timeout
        self.by_origin: dict[str, Workaround] = {}
        self._issuers: dict[str, asyncio.Task[str]] = {}
        self._forget_at: float | None = None

    async def overcome(self, request: Request, reply: Reply) -> Reply:
        """The reply to go by, for a request that met an recoverable. None meets the same recoverable twice."""
        origin = urls.origin_of(request.url)
        if reply.recoverable is Recoverable.HTTP2:
            self._note(origin, http1=True)
            # The server may have acted on a POST, so to repeat it is left to the sender.
            return reply if request.method == "POST" else await self._fetch(request)
        if origin not in self._issuers:
            may_complete = reply.recoverable is Recoverable.MISSING_ISSUER
            self._issuers[origin] = asyncio.create_task(self._look_at_chain(origin, request.trusted, may_complete))
        issuer = await self._issuers[origin]
        if self.by_origin.get(origin, Workaround()).intermediates:
            return await self._fetch(request)
        return structs.replace(reply, issuer=issuer)

    def forget_old(self, now: float) -> None:
        if self._forget_at is None or now >= self._forget_at:
            self._forget_at = now + _KEPT_SECONDS
            self.by_origin.clear()
            self._issuers = {origin: task for origin, task in self._issuers.items() if not task.done()}

    def close(self) -> None:
        for task in self._issuers.values():
            task.cancel()

    async def _look_at_chain(self, origin: str, trusted: bool, may_complete: bool) -> str:
        """Gives the issuer that is not trusted."""
        shown = await self._fetch(Request(origin + "/", HANDSHAKE, trusted, configured=True))
        if may_complete and shown.body:
            from mendlink.net.chains import missing_intermediates

            if found := await missing_intermediates(urls.host_of(origin + "/"), shown.body, self._fetch, self._timeout):
                self._note(origin, intermediates=found)
        return shown.issuer

    def _note(self, origin: str, **needs: object) -> None:
        self.by_origin[origin] = structs.replace(self.by_origin.get(origin, Workaround()), **needs)
