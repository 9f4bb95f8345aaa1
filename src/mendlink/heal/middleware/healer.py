"""The one core behind the ASGI and WSGI middleware and the proxy: what is done with each request and its response."""

import atexit
import logging
import os
import threading
import warnings
from collections.abc import Mapping

from mendlink import urls
from mendlink.heal.messages import ResponseHead, ResponsePart, VisitorRequest
from mendlink.heal.middleware import privacy, registration, validators
from mendlink.heal.middleware.background_sync import BackgroundSync, HealerOptions
from mendlink.heal.middleware.codings import MAX_PAGE, coding_for
from mendlink.heal.middleware.not_found import NotFoundHandler
from mendlink.heal.middleware.relays import Answering, Copying, Mending, Passing, Relay, Remembered, Replacing
from mendlink.heal.middleware.snapshot import Observations, SiteSnapshot
from mendlink.heal.not_found import clicks
from mendlink.heal.pages.catalogue import PageSource
from mendlink.heal.rewrite.rewriter import Rewriter
from mendlink.heal.site_address import page_key
from mendlink.model import MendlinkError
from mendlink.net.clock import Clock
from mendlink.settings.heal import HealSettings
from mendlink.settings.load import load
from mendlink.suggest.address import MAX_PATH_LENGTH
from mendlink.suggest.requests import is_page_request
from mendlink.urls import is_web

START_SECONDS = 3.0  # The longest that starting up waits for the store.
STALE_SECONDS = 30.0  # When the store has not answered for so long, pages are served as they are.

logger = logging.getLogger("mendlink.heal")


class Healer:
    """It may be made before a server forks: each process starts threads of its own when it first serves."""

    def __init__(self, setup: HealerOptions, clock: Clock | None = None) -> None:
        self.settings, self.clock, self._setup = setup.settings, clock or Clock(), setup
        self.snapshot, self.memory = SiteSnapshot(), Remembered()
        self.not_found = NotFoundHandler(setup.settings, self.snapshot)
        self._syncs: dict[int, BackgroundSync] = {}
        self.trouble: Exception | None = None  # What went wrong in starting up.
        warming = threading.Thread(target=self._warm_up, name="mendlink-start", daemon=True)
        warming.start()
        warming.join(START_SECONDS)

    @property
    def sync(self) -> BackgroundSync:
        return self._syncs.get(os.getpid()) or self.start()

    def start(self) -> BackgroundSync:
        """A parent's keeper is kept and never touched: closing its connections would close the parent's."""
        new = BackgroundSync(self._setup, self.snapshot, self.clock)
        if (sync := self._syncs.setdefault(os.getpid(), new)) is new:
            if self.snapshot.read_at is not None:
                self.snapshot.read_at = self.clock.monotonic()  # What was read before will do for a moment.
            sync.start()
            atexit.register(self.close)  # WSGI has no other way to say that the process is ending.
        return sync

    def close(self) -> None:
        atexit.unregister(self.close)
        if sync := self._syncs.pop(os.getpid(), None):
            sync.close()

    def begin(self, request: VisitorRequest) -> "Exchange | None":
        """For a GET or a HEAD. None if the application is to be left alone with it."""
        try:
            notes, read_at = self.sync.notes, self.snapshot.read_at
            if read_at is None or self.clock.monotonic() - read_at > STALE_SECONDS or request.path[:1] != "/":
                return None
            return Exchange(self, request, notes)
        except Exception:
            logger.exception("mendlink failed, and left a request to the application")
            return None

    def _warm_up(self) -> None:
        try:
            BackgroundSync(self._setup, self.snapshot, self.clock).warm_up()
        except Exception as error:
            self.trouble = error


def healer_for(
    site: str, org: str, pages: PageSource | None, config: str | None, settings: Mapping[str, object]
) -> Healer:
    """From a middleware's arguments. Wrong ones are an error; trouble with the store is only a warning."""
    if isinstance(pages, str):
        raise MendlinkError("pages: give a list or a function; for a file, the setting is page_list")
    pages = pages if pages is None or callable(pages) else list(pages)
    healer = Healer(HealerOptions(load(HealSettings, settings, config), site, org, pages))
    if healer.trouble:
        warnings.warn(f"mendlink serves pages as they are for now: {healer.trouble}", RuntimeWarning, stacklevel=3)
    return healer


class Exchange:
    """One request. If it has an `answer`, that is sent. Else the application is asked with `method` and without the
    headers in `withheld`, and its response goes through `relay`."""

    def __init__(self, healer: Healer, request: VisitorRequest, notes: Observations) -> None:
        self._healer, self._request, self._notes = healer, request, notes
        self._snapshot, self._mends = healer.snapshot, healer.snapshot.mends
        self._key = page_key(request.target[: 2 * MAX_PATH_LENGTH])
        self.answer: ResponsePart | None = None
        if request.path == request.root + clicks.ROUTE:
            self.answer = healer.not_found.follow(request, notes, healer.clock.now())
        self._is_signed_in = privacy.is_signed_in(request, healer.settings.anonymous_cookies)
        self._may_mend = bool(self._mends.dead) and not request.is_a_sweep and not self._is_signed_in
        self.method, self.withheld = request.method, frozenset[str]()
        if self._may_mend:
            self._ask_for_the_whole()

    def relay(self, head: ResponseHead) -> Relay:
        try:
            relay = self._relay(head)
        except Exception:
            logger.exception("mendlink failed, and served a response as it was")
            relay = Passing(head)
        return Answering(relay, self._request) if self.withheld or self.method != self._request.method else relay

    def _ask_for_the_whole(self) -> None:
        """Only a page's whole body tells what its length, its ETag and its ranges will be once it is mended."""
        request, snapshot, headers = self._request, self._snapshot, self._request.headers
        if request.method == "GET" and validators.CONDITIONS.isdisjoint(headers) and "range" not in headers:
            return
        is_html = self._key in self._notes.html or self._key in snapshot.catalogue.known
        is_html = is_html or request.path.endswith(("/", ".html", ".htm"))
        if is_html or (
            "range" not in headers and "html" in headers.get("accept", "") and is_page_request(request.path)
        ):
            self.method, self.withheld = "GET", (validators.CONDITIONS | validators.RANGES).intersection(headers)

    def _relay(self, head: ResponseHead) -> Relay:
        self._observe(head)
        if head.status == 404:
            now = self._healer.clock.now()
            answer = self._healer.not_found.answer(self._request, head, self._notes, now, self._is_signed_in)
            return Replacing(answer) if answer else Passing(head)
        is_a_download = head.get("content-disposition").lower().startswith("attachment")
        if head.status != 200 or not head.is_html or is_a_download or (head.length or 0) > MAX_PAGE:
            return Passing(head)
        if self._may_mend and privacy.is_private(head, self._healer.settings.anonymous_cookies):
            return Passing(head)
        if self.method == "HEAD":
            return Passing(head.changed(without=validators.OF_THE_OLD_BYTES) if self._may_mend else head)
        return self._registering(self._mending(head), head)

    def _mending(self, head: ResponseHead) -> Relay:
        if not self._may_mend or "no-transform" in head.get("cache-control").lower():
            return Passing(head)
        coding = coding_for(head.get("content-encoding"))
        if coding is None:
            return Passing(head)
        mends = self._mends.without(frozenset(self._notes.revived))
        dates, target, host = self._snapshot.dates, self._request.target, self._request.host
        date = dates.get(self._key, dates.get(self._request.path))
        rewriter = Rewriter(mends, target, date, head.charset, self._healer.settings.unlink_dead, host)
        version = f"{mends.version} {date} {head.charset} {host} {target}"
        return Mending(head, coding, rewriter, version, self._healer.memory)

    def _registering(self, relay: Relay, head: ResponseHead) -> Relay:
        request, notes, key, now = self._request, self._notes, self._key, self._healer.clock.monotonic()
        is_wanted = self._healer.settings.register_pages and not request.is_a_sweep and notes.sightings.is_due(key, now)
        if not is_wanted or not registration.is_public(request, head):
            return relay
        return Copying(relay, lambda body: notes.saw_page(key, registration.Served(request, head, body), now))

    def _observe(self, head: ResponseHead) -> None:
        """Keeps track of which pages there are."""
        request, notes, key = self._request, self._notes, self._key
        is_served = 200 <= head.status < 300 or head.status == 304
        if head.status < 400 and not self._is_signed_in and (dead := self._mends.own.get(key)):
            notes.saw_dead_page(key, dead, is_served, self._healer.clock.monotonic())
        if is_served:
            notes.saw_there(key, self._snapshot)
            notes.saw_host(request.host, key)
            if head.is_html:
                notes.saw_html(key)
        elif head.status in (404, 410):
            is_this_site = notes.answers_as(request.host, self._mends.home)
            if is_this_site and registration.is_exact(request) and not privacy.has_credentials(request):
                notes.saw_gone(key, self._snapshot)
        elif 300 <= head.status < 400:
            to = urls.join(self._mends.home.origin + request.target, head.get("location"))
            if to and is_web(to):
                notes.saw_redirect(key, page_key(urls.target_of(to)[: 2 * MAX_PATH_LENGTH]))
