"""One running browser: starting it, hearing of its requests, and ending the processes that take too much memory."""

import asyncio
import contextlib
import os
import re
from collections.abc import Awaitable, Callable
from typing import Any, Self

import psutil
from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Playwright

MAX_PROCESS_BYTES = 768 << 20

_WATCH_SECONDS, _CLOSE_SECONDS = 0.25, 3
# Naming any feature replaces Playwright's own list, so what matters of that is repeated.
_UNWANTED_FEATURES = [
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable"),  # They would ask for another URL than the link's.
    *("AvoidCorsURLLoaderRestartOnRedirect", "DestroyProfileOnBrowserClose", "PaintHolding"),  # Playwright needs these.
    *("Translate", "OptimizationHints", "MediaRouter", "DialMediaRouteProvider"),  # They contact other hosts.
    # Each starts a process that stays idle.
    *("SpareRendererForSitePerProcess", "PreloadTopChromeWebUI", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup"),
]
_ARGUMENTS = [
    # Contexts have proxies of their own. Whatever else asks, such as the browser's updater, gets nowhere.
    "--proxy-server=socks5://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # No UDP. Chrome reads one spelling of this switch, and its headless shell the other.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--blink-settings=imagesEnabled=false",
    "--disable-remote-fonts",
    "--disable-gpu",
    "--disable-shared-workers",  # They belong to no page, and would not name mendlink.
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
    "--js-flags=--max-old-space-size=384",
]
_PAUSED = [{"requestStage": "Request"}, {"requestStage": "Response", "resourceType": "Document"}]
_VIEWPORT_WIDTH, _VIEWPORT_HEIGHT, _SCALE = 1280, 800, 0.5

Event = dict[str, Any]


class Chromium:
    """Every request of every page is paused. One from a frame in `listeners` is left to its listener, and any other,
    such as a pop-up's, is refused. Playwright's own routing would let the hops of a redirect pass unseen."""

    def __init__(self, browser: Browser, session: CDPSession, user_agent: str, process_id: int) -> None:
        self._browser, self._session, self._user_agent = browser, session, user_agent
        self.listeners: dict[str, Callable[[Event], Awaitable[None]]] = {}
        self._processes = [each for each in psutil.Process().children(recursive=True) if each.pid == process_id]
        self._watcher = asyncio.create_task(self._watch_memory())

    @classmethod
    async def start(cls, playwright: Playwright, executable: str, profile: str) -> Self:
        """The profile only holds the preferences, which each context inherits."""
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium refuses to start its sandbox as root.
        first = await playwright.chromium.launch_persistent_context(
            profile, executable_path=executable, args=_ARGUMENTS, chromium_sandbox=not is_root, handle_sigint=False
        )
        browser = first.browser
        assert browser is not None
        await first.pages[0].close()
        session = await browser.new_browser_cdp_session()
        agent = (await session.send("Browser.getVersion"))["userAgent"]
        processes = (await session.send("SystemInfo.getProcessInfo"))["processInfo"]
        chromium = cls(browser, session, agent, next(each["id"] for each in processes if each["type"] == "browser"))
        session.on("Fetch.requestPaused", chromium._on_paused)
        await session.send("Fetch.enable", {"patterns": _PAUSED})
        return chromium

    @property
    def is_running(self) -> bool:
        return self._browser.is_connected()

    async def new_context(self, proxy: str, user_agent: str) -> BrowserContext:
        """It starts with no cookies or storage, and leaves none."""
        return await self._browser.new_context(
            proxy={"server": proxy, "bypass": "<-loopback>"},
            user_agent=f"{self._user_agent} {user_agent}",
            viewport={"width": _VIEWPORT_WIDTH, "height": _VIEWPORT_HEIGHT},
            device_scale_factor=_SCALE,
            accept_downloads=False,
            service_workers="block",
            reduced_motion="reduce",
        )

    async def send(self, method: str, **parameters: object) -> Event:
        answer: Event = await self._session.send(method, parameters)
        return answer

    async def refuse(self, event: Event) -> None:
        # As "Aborted", a navigation leaves the page where it is instead of showing an error page.
        await self.send("Fetch.failRequest", requestId=event["requestId"], errorReason="Aborted")

    async def close(self) -> None:
        """It then removes its temporary files."""
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(self._browser.close(), _CLOSE_SECONDS)

    def kill(self) -> None:
        """For a browser that no longer answers."""
        self._watcher.cancel()
        for process in self._family():
            with contextlib.suppress(psutil.Error):
                process.kill()

    async def _on_paused(self, event: Event) -> None:
        with contextlib.suppress(Error):  # The page has been closed meanwhile.
            await self.listeners.get(event.get("frameId", ""), self.refuse)(event)

    def _family(self) -> list[psutil.Process]:
        try:
            return [each for process in self._processes for each in (*process.children(recursive=True), process)]
        except psutil.Error:
            return []

    async def _watch_memory(self) -> None:
        """The limit on the JavaScript heap does not cover buffers, the DOM or blobs."""
        while self.is_running:
            for process in self._family():
                with contextlib.suppress(psutil.Error):
                    used = process.memory_info()
                    if used.rss - getattr(used, "shared", 0) > MAX_PROCESS_BYTES:
                        process.kill()
            await asyncio.sleep(_WATCH_SECONDS)


def why_it_did_not_start(error: Error) -> str:
    if re.search(r"(?i)no usable sandbox|sandboxing failed", error.message):
        return "its sandbox cannot be set up here; on Ubuntu, install Chrome, whose package permits it"
    return error.message.partition("\n")[0].removeprefix("BrowserType.launch_persistent_context: ")
