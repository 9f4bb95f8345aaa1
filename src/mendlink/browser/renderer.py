"""What the engine asks to have a page drawn."""

import asyncio
from collections.abc import Callable

from msgspec import structs
from playwright.async_api import Error

from mendlink import urls
from mendlink.browser.admission import Admission
from mendlink.browser.pool import BrowserPool
from mendlink.browser.visit import Visit
from mendlink.judge.exchange import Drawing, Render, Reply
from mendlink.model import MendlinkError
from mendlink.net.failures import our_fault
from mendlink.net.gateway import Gateway
from mendlink.urls.routes import with_route_as_path


class Renderer:
    """Use it in the gateway's event loop, and `close` it. No two renderers share a context."""

    def __init__(self, gateway: Gateway, executable: str) -> None:
        self._gateway, self._admission = gateway, Admission(gateway)
        self._pool = BrowserPool.acquire(executable)
        self._pending: set[asyncio.Future[Drawing]] = set()
        self._is_closed = False
        self._paced_hosts: dict[str, asyncio.Lock] = {}

    def render(self, order: Render, done: Callable[[Drawing | BaseException], None]) -> None:
        def on_done(future: asyncio.Future[Drawing]) -> None:
            self._pending.discard(future)
            if not future.cancelled():
                done(future.exception() or future.result())

        if self._is_closed:
            return
        is_paced = self._gateway.lane(order.request.url).gap > 1
        future = asyncio.wrap_future(self._pool.submit(self._in_turn(order) if is_paced else self._draw(order)))
        self._pending.add(future)
        future.add_done_callback(on_done)

    def close(self) -> None:
        self._is_closed = True
        for future in self._pending:
            future.cancel()
        self._pool.release()

    async def _in_turn(self, order: Render) -> Drawing:
        """Pages that wait for a slow host's turn must not take all the slots."""
        async with self._paced_hosts.setdefault(urls.host_of(order.request.url), asyncio.Lock()):
            return await self._draw(order)

    async def _draw(self, order: Render, *, may_retry: bool = True) -> Drawing:
        request, gateway = order.request, self._gateway
        if refusal := gateway.access.refusal(structs.replace(request, url=with_route_as_path(request.url))):
            return Drawing(url=request.url, reply=Reply(failure=refusal))  # `#/logout` acts as `/logout` does.
        site = self, urls.origin_of(request.url), request.trusted, request.signed_in
        try:
            async with self._pool.slot(site, gateway.user_agent) as context:
                return await Visit(context, self._admission, order, gateway.settings.timeout).run()
        except MendlinkError as error:
            return Drawing(url=request.url, reply=Reply(failure=our_fault(str(error))))
        except Error:
            # Another page may have brought the browser down.
            crashed = Drawing(url=request.url, unsettled="it crashed the browser")
            return await self._draw(order, may_retry=False) if may_retry else crashed
