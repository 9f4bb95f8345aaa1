"""The one browser of this process, which all checks share. It runs while anybody uses it, and is restarted as needed.

It has a thread and an event loop of its own: on Windows, the loop that libcurl needs cannot start programs.
"""

import asyncio
import contextlib
import threading
from collections.abc import AsyncIterator, Coroutine, Hashable
from concurrent.futures import Future
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, TypeVar

from playwright.async_api import BrowserContext, Error, Playwright, async_playwright

from mendlink.browser.chromium import Chromium, why_it_did_not_start
from mendlink.browser.profile import new_profile
from mendlink.browser.proxy import GuardProxy
from mendlink.model import MendlinkError

T = TypeVar("T")

PAGES_AT_ONCE = 3
_IDLE_CONTEXTS = 2
_STOP_SECONDS = 5


class SiteContext:
    """The cookies, storage, cache and proxy that the pages of one site share."""

    def __init__(self, chromium: Chromium, context: BrowserContext, proxy: GuardProxy) -> None:
        self.chromium, self.context, self.proxy = chromium, context, proxy
        self.open_pages = 0

    async def close(self) -> None:
        self.proxy.close()
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(self.context.close(), _STOP_SECONDS)


class BrowserPool:
    _running: ClassVar[dict[str, "BrowserPool"]] = {}
    _lock = threading.Lock()

    def __init__(self, executable: str) -> None:
        self._executable, self._users = executable, 0
        self._loop = asyncio.new_event_loop()
        self._unused = asyncio.Event()
        self._slots, self._opening = asyncio.Semaphore(PAGES_AT_ONCE), asyncio.Lock()
        self._playwright: Playwright | None = None
        self._chromium: Chromium | None = None
        self._starting: asyncio.Task[None] | None = None
        self._profile: TemporaryDirectory[str] | None = None
        self._failure = ""
        self._contexts: dict[Hashable, SiteContext] = {}
        threading.Thread(target=self._run, name="mendlink-browser").start()

    @classmethod
    def acquire(cls, executable: str) -> "BrowserPool":
        """Each call must be followed by `release`."""
        with cls._lock:
            pool = cls._running[executable] = cls._running.get(executable) or cls(executable)
            pool._users += 1
            return pool

    def release(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                del self._running[self._executable]
                self._loop.call_soon_threadsafe(self._unused.set)

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    @contextlib.asynccontextmanager
    async def slot(self, site: Hashable, user_agent: str) -> AsyncIterator[SiteContext]:
        """Waits until one more page may be opened. Raises `MendlinkError` if the browser does not start."""
        async with self._slots:
            async with self._opening:
                chromium = await self._running_browser()
                context = self._contexts.pop(site) if site in self._contexts else await _open(chromium, user_agent)
                self._contexts[site] = context  # The one that was used last comes last.
                context.open_pages += 1
                for key in [key for key, each in self._contexts.items() if not each.open_pages][:-_IDLE_CONTEXTS]:
                    await self._contexts.pop(key).close()
            try:
                yield context
            finally:
                context.open_pages -= 1

    async def _running_browser(self) -> Chromium:
        if not self._failure and not (self._chromium and self._chromium.is_running):
            if self._starting is None or self._starting.done():
                self._starting = asyncio.create_task(self._start())
            await asyncio.shield(self._starting)  # Cancelled halfway, it would leave processes that nobody knows of.
        if self._chromium is None:
            raise MendlinkError(self._failure)
        return self._chromium

    async def _start(self) -> None:
        self._end_browser()
        self._profile = new_profile()
        try:
            self._playwright = self._playwright or await async_playwright().start()
            self._chromium = await Chromium.start(self._playwright, self._executable, self._profile.name)
        except Error as error:
            self._failure = f"the browser {self._executable} does not start ({why_it_did_not_start(error)})"

    def _end_browser(self) -> None:
        if self._chromium:
            self._chromium.kill()
        for context in self._contexts.values():
            context.proxy.close()
        if self._profile:
            self._profile.cleanup()
        self._chromium, self._contexts = None, {}

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve())

    async def _serve(self) -> None:
        await self._unused.wait()
        if self._starting:
            await asyncio.wait([self._starting])
        if self._chromium:
            await self._chromium.close()
        self._end_browser()
        if self._playwright:  # It removes the browser's profile.
            with contextlib.suppress(Exception):
                await asyncio.wait_for(self._playwright.stop(), _STOP_SECONDS)


async def _open(chromium: Chromium, user_agent: str) -> SiteContext:
    proxy = GuardProxy()
    address = await proxy.start()
    try:
        return SiteContext(chromium, await chromium.new_context(address, user_agent), proxy)
    except BaseException:
        proxy.close()
        raise
