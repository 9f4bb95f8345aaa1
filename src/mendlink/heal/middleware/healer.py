"""The one core behind the ASGI and WSGI middleware and the proxy: what is done with each request and its response."""

import atexit
import functools
import os
import threading
import warnings
from typing import Generic, TypeVar

from mendlink import urls
from mendlink.heal import logger
from mendlink.heal.messages import ResponseHead, ResponsePart, VisitorRequest
from mendlink.heal.middleware import privacy, registration, validators
from mendlink.heal.middleware.background_sync import BackgroundSync, HealerOptions
from mendlink.heal.middleware.codings import MAX_PAGE, coding_for
from mendlink.heal.middleware.not_found import NotFoundHandler
from mendlink.heal.middleware.registration import ServedPage
from mendlink.heal.middleware.relays import (
    ConditionalRelay,
    CopyingRelay,
    PassThroughRelay,
    Relay,
    RewriteCache,
    RewritingRelay,
)
from mendlink.heal.middleware.snapshot import Observations, SiteSnapshot
from mendlink.heal.not_found import clicks
from mendlink.heal.pages.catalogue import PageSource
from mendlink.heal.rewrite.rewriter import PageRewriter
from mendlink.heal.site_address import page_key
from mendlink.model import MendlinkError
from mendlink.net.clock import Clock
from mendlink.settings.heal import HealSettings
from mendlink.settings.load import load
from mendlink.suggest.address import MAX_PATH_LENGTH
from mendlink.suggest.requests import is_page_request

A = TypeVar("A")

START_SECONDS = 3.0  # The longest that starting up waits for the store.
STALE_SECONDS = 30.0  # When the store has not answered for so long, pages are served as they are.

_NO_HEADERS = frozenset[str]()
_ABOUT_BYTES = validators.CONDITIONS | {"range"}


class Healer:
    """It may be made before a server forks: each process starts threads of its own when it first serves."""

    def __init__(self, options: HealerOptions, clock: Clock | None = None) -> None:
        self.settings, self.clock, self._options = options.settings, clock or Clock(), options
        self.snapshot, self.cache = SiteSnapshot(), RewriteCache()
        self.not_found = NotFoundHandler(options.settings, self.snapshot, self.clock)
        self._syncs: dict[int, BackgroundSync] = {}
        self.startup_error: Exception | None = None
        warming = threading.Thread(target=self._warm_up, name="mendlink-start", daemon=True)
        warming.start()
        warming.join(START_SECONDS)

    @property
    def sync(self) -> BackgroundSync:
        return self._syncs.get(os.getpid()) or self.start()

    def start(self) -> BackgroundSync:
        """The `BackgroundSync` from before a fork is left alone: closing its connections would close the parent's."""
        new = BackgroundSync(self._options, self.snapshot, self.clock)
        if (sync := self._syncs.setdefault(os.getpid(), new)) is new:
            if self.snapshot.read_at is not None:
                self.snapshot.read_at = self.clock.monotonic()  # The parent's snapshot serves until the first read.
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
            observations, read_at = self.sync.observations, self.snapshot.read_at
            if read_at is None or self.clock.monotonic() - read_at > STALE_SECONDS or request.path[:1] != "/":
                return None
            return Exchange(self, request, observations)
        except Exception:
            logger.exception("mendlink failed, and left a request to the application")
            return None

    def _warm_up(self) -> None:
        try:
            BackgroundSync(self._options, self.snapshot, self.clock).warm_up()
        except Exception as error:
            self.startup_error = error


class Middleware(Generic[A]):
    """Mends the dead links in an application's pages, and turns its 404s into the right page.

    `site` and `org` name a site of the service. `pages` are more pages to suggest, or a function that gives them: each
    a path, or a mapping with `path` and any of `title`, `text` and `language`. `config` is a settings file, and any
    other keyword is a setting, such as `db`. Wrong arguments are an error; trouble with the store is only a warning.
    """

    def __init__(
        self,
        app: A,
        site: str,
        *,
        org: str = "default",
        pages: PageSource | None = None,
        config: str | None = None,
        **settings: object,
    ) -> None:
        if isinstance(pages, str):
            raise MendlinkError("pages: give a list or a function; for a file, the setting is page_list")
        pages = pages if pages is None or callable(pages) else list(pages)
        self.app, self.healer = app, Healer(HealerOptions(load(HealSettings, settings, config), site, org, pages))
        if error := self.healer.startup_error:
            warnings.warn(f"mendlink serves pages as they are for now: {error}", RuntimeWarning, stacklevel=2)

    def close(self) -> None:
        """Writes what this process has observed, and ends its threads."""
        self.healer.close()


class Exchange:
    """One request. If it has an `answer`, that is sent. Else the application is asked with `method` and without the
    headers in `removed_headers`, and its response goes through `relay`."""

    def __init__(self, healer: Healer, request: VisitorRequest, observations: Observations) -> None:
        self._healer, self._request, self._observations = healer, request, observations
        self._snapshot, self._mends = healer.snapshot, healer.snapshot.mends
        self._key = page_key(request.target[: 2 * MAX_PATH_LENGTH])
        self.answer: ResponsePart | None = None
        if clicks.is_click(request):
            self.answer = healer.not_found.follow(request, observations, healer.clock.now())
        self.method, self.removed_headers = request.method, _NO_HEADERS
        if (request.method == "HEAD" or not _ABOUT_BYTES.isdisjoint(request.headers)) and self._may_mend:
            self._request_whole_body()

    @functools.cached_property
    def _is_signed_in(self) -> bool:
        """Reading cookies takes time, and most responses are files, for which it does not matter."""
        return privacy.is_signed_in(self._request, self._healer.settings.anonymous_cookies)

    @property
    def _may_mend(self) -> bool:
        return bool(self._mends.dead) and not self._request.is_a_sweep and not self._is_signed_in

    def relay(self, head: ResponseHead, *, is_alone: bool = False) -> Relay:
        """`is_alone` if the server knows that no other request is waiting."""
        try:
            relay = self._relay(head, is_alone)
        except Exception:
            logger.exception("mendlink failed, and served a response as it was")
            relay = PassThroughRelay(head)
        return (
            ConditionalRelay(relay, self._request)
            if self.removed_headers or self.method != self._request.method
            else relay
        )

    def _request_whole_body(self) -> None:
        """Only a page's whole body tells what its length, its ETag and its ranges will be once it is mended."""
        request, snapshot, headers = self._request, self._snapshot, self._request.headers
        is_html = self._key in self._observations.html or self._key in snapshot.catalogue.known
        is_html = is_html or request.path.endswith(("/", ".html", ".htm"))
        if is_html or (
            "range" not in headers and "html" in headers.get("accept", "") and is_page_request(request.path)
        ):
            self.method, self.removed_headers = "GET", (validators.CONDITIONS | validators.RANGES).intersection(headers)

    def _relay(self, head: ResponseHead, is_alone: bool) -> Relay:
        self._observe(head)
        if head.status == 404:
            return self._not_found(head, is_alone) or PassThroughRelay(head)
        is_a_download = head.get("content-disposition").lower().startswith("attachment")
        if head.status != 200 or not head.is_html or is_a_download or (head.length or 0) > MAX_PAGE:
            return PassThroughRelay(head)
        if self._may_mend and privacy.is_private(head, self._healer.settings.anonymous_cookies):
            return PassThroughRelay(head)
        if self.method == "HEAD":
            return PassThroughRelay(head.changed(without=validators.DESCRIBE_BYTES) if self._may_mend else head)
        return self._registering(self._mending(head), head)

    def _not_found(self, head: ResponseHead, is_alone: bool) -> Relay | None:
        """For a visitor who is signed in, nothing is guessed or recorded."""
        handler, request, observations = self._healer.not_found, self._request, self._observations
        relay = handler.by_rule(request, head, observations, self._is_signed_in)
        if relay or self._is_signed_in:
            return relay
        return handler.by_suggestion(request, head, observations, self._healer.clock.now(), is_alone)

    def _mending(self, head: ResponseHead) -> Relay:
        if not self._may_mend or "no-transform" in head.get("cache-control").lower():
            return PassThroughRelay(head)
        coding = coding_for(head.get("content-encoding"))
        if coding is None:
            return PassThroughRelay(head)
        mends = self._mends.without(frozenset(self._observations.revived))
        date, target, host = self._snapshot.dates.of(self._key), self._request.target, self._request.host
        rewriter = PageRewriter(mends, target, date, head.charset, self._healer.settings.unlink_dead, host)
        version = f"{mends.version} {date} {head.charset} {host} {target}"
        return RewritingRelay(head, coding, rewriter, version, self._healer.cache)

    def _registering(self, relay: Relay, head: ResponseHead) -> Relay:
        request, observations, key, now = self._request, self._observations, self._key, self._healer.clock.monotonic()
        is_wanted = self._healer.settings.register_pages and not request.is_a_sweep
        if not (is_wanted and observations.throttle.is_due(key, now) and registration.is_public_page(request, head)):
            return relay
        return CopyingRelay(relay, lambda body: observations.saw_page(key, ServedPage(request, head, body), now))

    def _observe(self, head: ResponseHead) -> None:
        """Keeps track of which pages there are."""
        request, observations, key = self._request, self._observations, self._key
        is_served = 200 <= head.status < 300 or head.status == 304
        if head.status < 400 and (dead := self._mends.own.get(key)) and not self._is_signed_in:
            observations.saw_dead_page(key, dead, is_served, self._healer.clock.monotonic())
        if is_served:
            observations.saw_live(key, self._snapshot)
            observations.saw_host(request.host, key)
            if head.is_html:
                observations.saw_html(key)
        elif head.status in (404, 410):
            is_this_site = observations.answers_as(request.host, self._mends.site_address)
            if is_this_site and registration.is_exact(request) and not privacy.has_credentials(request):
                observations.saw_gone(key, self._snapshot)
        elif 300 <= head.status < 400:
            to = urls.join(self._mends.site_address.origin + request.target, head.get("location"))
            if to and urls.is_web(to):
                observations.saw_redirect(key, page_key(urls.target_of(to)[: 2 * MAX_PATH_LENGTH]))
