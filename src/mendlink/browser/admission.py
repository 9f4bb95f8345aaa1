"""Asking the gateway whether a page's request may go out, and with which headers."""

import asyncio
from collections.abc import Coroutine
from typing import Any, NamedTuple, TypeVar

from msgspec import structs

from mendlink import urls
from mendlink.judge.actions.sign_in import SignIn
from mendlink.judge.exchange import TURN, Reply, Request
from mendlink.model import Finding
from mendlink.net.gateway import Destination, Gateway

T = TypeVar("T")


class Admitted(NamedTuple):
    destination: Destination
    headers: tuple[str, ...]


class Admission:
    """Make it in the gateway's thread, and use it in the browser's."""

    def __init__(self, gateway: Gateway) -> None:
        self._gateway, self._loop = gateway, asyncio.get_running_loop()
        # A name is looked up once, so it cannot be public for a page and private for that page's scripts.
        self._destinations: dict[tuple[str, bool], asyncio.Task[Destination | Finding]] = {}

    async def admit(self, request: Request, *, takes_turn: bool) -> Admitted | Finding:
        return await self._in_gateway(self._admit(request, takes_turn))

    async def heed(self, url: str, reply: Reply) -> Reply:
        async def heed() -> Reply:
            return self._gateway.heed(url, reply)

        return await self._in_gateway(heed())

    async def _admit(self, request: Request, takes_turn: bool) -> Admitted | Finding:
        gateway, key = self._gateway, (urls.origin_of(request.url), request.trusted)
        if not takes_turn and gateway.access.sign_in(request.url) is SignIn.NEVER:
            request = structs.replace(request, signed_in=False)
        if refusal := gateway.refusal(request):
            return refusal
        if key not in self._destinations:
            self._destinations[key] = asyncio.create_task(gateway.destination(request.url, request.trusted))
        destination = await asyncio.shield(self._destinations[key])
        if isinstance(destination, Finding):
            return destination
        if takes_turn and (failure := (await gateway.fetch(structs.replace(request, method=TURN))).failure):
            return failure
        return Admitted(destination, gateway.access.headers_for(request) if gateway.access.applies else ())

    async def _in_gateway(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))
        except RuntimeError:  # The run has ended.
            work.close()
            raise asyncio.CancelledError from None
