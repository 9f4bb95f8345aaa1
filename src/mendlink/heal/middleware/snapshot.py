"""What a process knows of its site. Requests read the snapshot and add observations, and do nothing else. No I/O.

Background threads replace its parts whole, so a request needs no lock.
"""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any

from mendlink import urls
from mendlink.heal.middleware.registration import RegistrationThrottle, ServedPage
from mendlink.heal.not_found.learning import ClickEvent, NotFoundEvent
from mendlink.heal.pages.catalogue import PageCatalogue
from mendlink.heal.pages.dates import PageDates
from mendlink.heal.redirects.table import RedirectTable
from mendlink.heal.rewrite.mends import Mends
from mendlink.heal.site_address import PLACEHOLDER_ORIGIN, SiteAddress
from mendlink.store.queries.views import DeadLink

MAX_EVENTS = 10_000  # The limit of the write queue; more are dropped.
MAX_WAITING_BYTES = 32 << 20  # Of pages that wait to be registered; more are taken when they are next served.
MAX_NOTED_PATHS = 20_000
RECHECK_SECONDS = 600  # The least time between two requests to check one page again.

_MAX_HOPS = 10
_MAX_HOSTS = 100


class SiteSnapshot:
    """`read_at` is when the store last answered, on the monotonic clock; None if it never has."""

    def __init__(self) -> None:
        self.read_at: float | None = None
        self.secret = b""
        self.mends = Mends(SiteAddress(PLACEHOLDER_ORIGIN, frozenset(), False))
        self.redirects = RedirectTable()
        self.catalogue = PageCatalogue()
        self.dates = PageDates()
        self.guesses: dict[str, str | None] = {}  # For each missing page that a dead link names, the sure suggestion.


class Observations:
    """What this process has seen of the site's answers, by the keys of pages; and what it has yet to write."""

    def __init__(self) -> None:
        self.throttle = RegistrationThrottle()
        self.html: set[str] = set()
        self.gone: set[str] = set()
        self.revived: set[str] = set()  # Pages that dead links lead to, and that have been served since.
        self.rechecks: deque[bytes] = deque(maxlen=MAX_EVENTS)  # The keys of links.
        self._rechecked_at: dict[str, float] = {}
        self._site_redirects: dict[str, str] = {}
        self._hosts: set[str] = set()
        self.events: deque[NotFoundEvent | ClickEvent] = deque(maxlen=MAX_EVENTS)
        self.page_changes: deque[tuple[str, bool]] = deque(maxlen=MAX_EVENTS)
        self.pages: deque[ServedPage] = deque()
        self.waiting_bytes = 0

    def saw_html(self, key: str) -> None:
        _make_room(self.html)
        self.html.add(key)

    def saw_host(self, host: str, key: str) -> None:
        """A server's default site has a home page too, so serving `/` does not show that the host is ours."""
        if key != "/" and host not in self._hosts:
            _make_room(self._hosts, _MAX_HOSTS)
            self._hosts.add(host)

    def answers_as(self, host: str, site_address: SiteAddress) -> bool:
        """Under a made-up name a server may say 404 to everything, which is no sign that a page has gone."""
        return not self._hosts or host in self._hosts or urls.without_www(host) in site_address.names

    def saw_live(self, key: str, snapshot: SiteSnapshot) -> None:
        self._site_redirects.pop(key, None)
        if key in self.gone or key in snapshot.redirects.gone_targets:
            self.gone.discard(key)
            self.page_changes.append((key, True))

    def saw_dead_page(self, key: str, dead: Sequence[DeadLink], is_served: bool, now: float) -> None:
        """The site has answered an anonymous visitor with a page or a redirect where these links are held dead."""
        # A soft 404 was served with 200 when it was found dead, so only a check can tell that it is back.
        if is_served and not all(mend.link.status == 200 for mend in dead):
            self.revived.add(key)
        if now - self._rechecked_at.get(key, -math.inf) >= RECHECK_SECONDS:
            _make_room(self._rechecked_at)
            self._rechecked_at[key] = now
            self.rechecks.extend(mend.link.key for mend in dead)

    def saw_gone(self, key: str, snapshot: SiteSnapshot) -> None:
        self.revived.discard(key)
        is_known = key in snapshot.catalogue.known or key in snapshot.redirects.live_targets or key in self.html
        if is_known and key not in self.gone:
            _make_room(self.gone)
            self.gone.add(key)
            self.throttle.forget(key)
            self.page_changes.append((key, False))

    def saw_redirect(self, key: str, to: str) -> None:
        _make_room(self._site_redirects)
        self._site_redirects[key] = to

    def is_live(self, key: str, snapshot: SiteSnapshot) -> bool:
        is_known = key in snapshot.redirects.live or key in snapshot.catalogue.known or key in self.html
        return is_known and key not in self.gone

    def leads_back(self, target: str, key: str) -> bool:
        """Whether the site's own redirects would bring a visitor from `target` to `key` again."""
        hop: str | None = target
        for _ in range(_MAX_HOPS):
            if hop is None or hop == key:
                break
            hop = self._site_redirects.get(hop)
        return hop == key

    def saw_page(self, key: str, page: ServedPage, now: float) -> None:
        content = page.body + page.head.get("x-robots-tag").encode(errors="replace")
        if self.waiting_bytes < MAX_WAITING_BYTES and self.throttle.has_changed(key, content, now):
            self.waiting_bytes += len(page.body) + 2_000
            self.pages.append(page)


def _make_room(seen: set[str] | dict[str, Any], limit: int = MAX_NOTED_PATHS) -> None:
    """Visitors choose the keys, so memory must be bounded. What is dropped is learned again from later requests."""
    if len(seen) >= limit:
        seen.clear()
