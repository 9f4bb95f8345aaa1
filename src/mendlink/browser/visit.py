"""One page in the browser, from its first request until it has been drawn."""

import asyncio
import contextlib
import time
from importlib.resources import files

from msgspec import Struct, ValidationError, convert, structs
from playwright.async_api import Error, Page, Request

from mendlink import urls
from mendlink.browser.admission import Admission
from mendlink.browser.pool import SiteContext
from mendlink.browser.resources import Resources
from mendlink.browser.traffic import Traffic
from mendlink.judge.exchange import PAGE_BYTES, Drawing, Render, Reply
from mendlink.judge.rendering.page_requests import Need
from mendlink.model import Finding, Reason, Redirect

MAX_SCREENSHOT_BYTES = 64 << 10

_WATCH_SCRIPT, _READ_SCRIPT = ((files(__package__) / name).read_text() for name in ("watch_page.js", "read_page.js"))
_POLL_SECONDS = 0.1
_QUIET_SECONDS, _QUIET_SECONDS_IF_BRIEF, _BRIEF_TEXT = 0.3, 1.0, 100
# Clocks, carousels and long polls never come to rest. A page is waited for this long, for its timers or its requests.
_TIMER_SECONDS, _REQUEST_SECONDS = 5, 15
_CLOSE_SECONDS = 10


class _PageState(Struct, frozen=True):
    started_at: float  # Tells one document from the next.
    is_loading: bool
    is_busy: bool  # It shows a spinner or the like.
    is_scrolled: bool
    timers: int
    text_length: int


class Visit:
    """`run` raises Playwright's `Error` if the browser has gone."""

    def __init__(self, site: SiteContext, admission: Admission, order: Render, seconds: float) -> None:
        self._site, self._order, self._seconds = site, order, seconds
        self._traffic = Traffic(site, admission, order.request, self._on_wait)
        self._deadline = asyncio.timeout(None)
        self._seconds_left = seconds
        self._has_crashed = False

    async def run(self) -> Drawing:
        chromium, started = self._site.chromium, time.monotonic()
        page, frame = None, ""
        try:
            async with self._deadline:
                self._on_wait(False)
                page = await self._site.context.new_page()
                frame = await self._prepare(page)
                chromium.listeners[frame] = self._traffic.on_paused
                drawing = await self._draw(page)
        except TimeoutError:
            drawing = self._after_timeout()
        except (Error, ValidationError):
            if not chromium.is_running:
                raise Error("The browser has gone.") from None
            drawing = structs.replace(self._traffic.document, unsettled="it crashed the page, or took too much memory")
        finally:
            self._traffic.ended.set()
            chromium.listeners.pop(frame, None)
            await self._close(page)
        latency = round((time.monotonic() - started) * 1000)
        return structs.replace(drawing, reply=structs.replace(drawing.reply, latency_ms=latency))

    async def _prepare(self, page: Page) -> str:
        """Gives the id of the page's frame."""
        page.on("requestfailed", self._on_failure)
        page.on("popup", self._close)
        page.on("crash", lambda _: setattr(self, "_has_crashed", True))
        await page.add_init_script(_WATCH_SCRIPT)
        self._session = await self._site.context.new_cdp_session(page)
        return str((await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"])

    async def _draw(self, page: Page) -> Drawing:
        traffic = self._traffic
        resources = Resources(page, lambda: traffic.document.url)
        self._seconds_left = self._seconds
        if error := (await self._session.send("Page.navigate", {"url": self._order.request.url})).get("errorText"):
            traffic.on_navigation_failed(error)
        state = await self._wait_until_drawn(page, resources)
        if state is None or traffic.ended.is_set():
            return traffic.document
        resources.give_up()
        markup = convert(await page.evaluate(_READ_SCRIPT, PAGE_BYTES), str)
        document, url = traffic.document, urls.serialise(page.url)
        if not url or not urls.is_web(url) or not document.reply.status:
            return structs.replace(document, unsettled="the browser ended on no web page")
        # A router changes the address without a request.
        is_same = urls.without_credentials(url) == urls.without_credentials(document.url)
        hops = document.redirects if is_same else (*document.redirects, Redirect(200, urls.without_credentials(url)))
        body = markup.encode(errors="replace")
        reply = structs.replace(document.reply, body=body[:PAGE_BYTES], cut_off=len(body) >= PAGE_BYTES)
        drawing = structs.replace(
            document,
            url=url,
            reply=reply,
            redirects=hops,
            is_drawn=True,
            lacks=resources.lacks.get(Need.NEEDED) or "to the end of its loading" * state.is_busy,
            may_lack=resources.lacks.get(Need.PERHAPS, ""),
            data_is_missing=resources.data_is_missing,
            is_scrolled=state.is_scrolled,
        )
        return structs.replace(drawing, screenshot=await _screenshot(page)) if self._order.screenshot else drawing

    async def _wait_until_drawn(self, page: Page, resources: Resources) -> _PageState | None:
        last: _PageState | None = None
        loaded_at = changed_at = time.monotonic()
        was_needy = False
        while not self._traffic.ended.is_set():
            state, now = await self._state(page), time.monotonic()
            if not state or not last or state.is_loading or state.started_at != last.started_at:
                loaded_at = changed_at = now
            else:
                is_needy = resources.is_waiting(Need.NEEDED)
                if is_needy or resources.is_waiting(Need.PERHAPS) or state.text_length != last.text_length:
                    changed_at = now
                patience = min(_REQUEST_SECONDS if is_needy else _TIMER_SECONDS, self._seconds / 2)
                # Data that has only just come is yet to be drawn.
                if _is_at_rest(state, now - changed_at) or (now - loaded_at > patience and is_needy == was_needy):
                    return state
            last, was_needy = state, resources.is_waiting(Need.NEEDED)
            await asyncio.sleep(_POLL_SECONDS)
        return None

    async def _state(self, page: Page) -> _PageState | None:
        """None between two documents."""
        try:
            state = convert(await page.evaluate("window[Symbol.for('mendlink')]?.()"), _PageState | None)
        except Error:
            if self._has_crashed or page.is_closed():
                raise
            return None
        return state if self._traffic.document.reply.status else None

    def _on_failure(self, request: Request) -> None:
        if request.is_navigation_request() and request.url == self._traffic.document.url.partition("#")[0]:
            self._traffic.on_navigation_failed(request.failure or "")

    def _on_wait(self, is_waiting: bool) -> None:
        """The wait for a host's turn does not count against the page."""
        now, deadline = asyncio.get_running_loop().time(), self._deadline
        if self._traffic.ended.is_set() or deadline.expired():
            return
        if is_waiting and (when := deadline.when()):
            self._seconds_left = when - now
        deadline.reschedule(None if is_waiting else now + self._seconds_left)

    def _after_timeout(self) -> Drawing:
        document = self._traffic.document
        if document.reply.status or not self._traffic.has_connected:
            return structs.replace(document, unsettled=f"it was not drawn within {self._seconds:g} s")
        detail = f"{urls.authority_of(document.url)} did not answer within {self._seconds:g} s."
        return structs.replace(document, reply=Reply(failure=Finding(Reason.TIMEOUT, detail)))

    async def _close(self, page: Page | None) -> None:
        try:
            if page:
                await asyncio.wait_for(page.close(), _CLOSE_SECONDS)
        except TimeoutError:
            self._site.chromium.kill()
        except Error:
            pass  # The browser has gone, and the page with it.


def _is_at_rest(state: _PageState, quiet_seconds: float) -> bool:
    """A brief text may be "Loading" in any language."""
    needed = _QUIET_SECONDS_IF_BRIEF if state.text_length < _BRIEF_TEXT else _QUIET_SECONDS
    return quiet_seconds >= needed and state.text_length > 0 and not state.timers and not state.is_busy


async def _screenshot(page: Page) -> bytes:
    with contextlib.suppress(Error):
        image = await page.screenshot(type="jpeg", quality=60, timeout=10_000)
        return image if len(image) <= MAX_SCREENSHOT_BYTES else b""
    return b""
