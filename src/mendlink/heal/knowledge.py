"""What a process knows of its site. Requests read it and leave notes in it, and touch nothing else. No I/O.

Background threads replace its parts whole, so a request needs no lock.
"""

from collections import deque
from collections.abc import Iterable, Mapping

from mendlink.heal.catalogue import Catalogue
from mendlink.heal.home import NOWHERE, Home, page_key
from mendlink.heal.learning import Choice, Miss
from mendlink.heal.mends import Mends
from mendlink.heal.served import Served, Sightings
from mendlink.store.redirects import RedirectState, StoredRedirect

MAX_EVENTS = 10_000  # That wait to be written; more are dropped.
MAX_WAITING_BYTES = 32 << 20  # Of pages that wait to be registered; more are taken when they are next served.
MAX_NOTED_PATHS = 20_000

_MAX_HOPS = 10
_MAX_HOSTS = 100


class RedirectTable:
    """By the keys of pages. `barred` are the paths whose redirect a person has revoked."""

    def __init__(self, redirects: Iterable[StoredRedirect] = ()) -> None:
        self.active: dict[str, str] = {}
        self.barred: set[str] = set()
        self.live_targets: set[str] = set()
        self.gone_targets: set[str] = set()
        for redirect in redirects:
            if redirect.state is RedirectState.ACTIVE:
                self.active[redirect.path] = redirect.target
                self.live_targets.add(page_key(redirect.target))
            elif redirect.state is RedirectState.WITHDRAWN:
                self.gone_targets.add(page_key(redirect.target))
            else:
                self.barred.add(redirect.path)

    def moves(self, keys: Iterable[str], guesses: Mapping[str, str | None]) -> dict[str, str | None]:
        """Where these missing pages went: as a redirect says, else as the suggester has guessed."""
        guessed = {key: None if key in self.barred else guess for key, guess in guesses.items()}
        return guessed | {key: self.active[key] for key in keys if key in self.active}


class Knowledge:
    """`read_at` is when the store last answered, on the monotonic clock; None if it never has."""

    def __init__(self) -> None:
        self.read_at: float | None = None
        self.secret = b""
        self.mends = Mends(Home(NOWHERE, frozenset(), False))
        self.redirects = RedirectTable()
        self.catalogue = Catalogue()
        self.dates: dict[str, float] = {}
        self.guesses: dict[str, str | None] = {}  # The sure page, if any, for each of its own that a dead link names.


class Notes:
    """What this process has seen of the site's answers, by the keys of pages; and what it has yet to write."""

    def __init__(self) -> None:
        self.sightings = Sightings()
        self.html: set[str] = set()
        self.gone: set[str] = set()
        self._sent_on: dict[str, str] = {}
        self._hosts: set[str] = set()
        self.events: deque[Miss | Choice] = deque(maxlen=MAX_EVENTS)
        self.presence: deque[tuple[str, bool]] = deque(maxlen=MAX_EVENTS)
        self.pages: deque[Served] = deque()
        self.waiting_bytes = 0

    def saw_html(self, key: str) -> None:
        if len(self.html) >= MAX_NOTED_PATHS:
            self.html.clear()
        self.html.add(key)

    def saw_host(self, host: str, key: str) -> None:
        """A server's default site has a home page too, so that one says nothing."""
        if key != "/" and host not in self._hosts:
            if len(self._hosts) >= _MAX_HOSTS:
                self._hosts.clear()
            self._hosts.add(host)

    def answers_as(self, host: str, home: Home) -> bool:
        """Under a made-up name a server may say 404 to everything, which is no sign that a page has gone."""
        return not self._hosts or host in self._hosts or host.removeprefix("www.") in home.names

    def saw_there(self, key: str, knowledge: Knowledge) -> None:
        self._sent_on.pop(key, None)
        if key in self.gone or key in knowledge.redirects.gone_targets:
            self.gone.discard(key)
            self.presence.append((key, True))

    def saw_gone(self, key: str, knowledge: Knowledge) -> None:
        is_known = key in knowledge.catalogue.keys or key in knowledge.redirects.live_targets or key in self.html
        if is_known and key not in self.gone:
            if len(self.gone) >= MAX_NOTED_PATHS:
                self.gone.clear()
            self.gone.add(key)
            self.sightings.forget(key)
            self.presence.append((key, False))

    def saw_redirect(self, key: str, to: str) -> None:
        if len(self._sent_on) >= MAX_NOTED_PATHS:
            self._sent_on.clear()
        self._sent_on[key] = to

    def leads_back(self, target: str, key: str) -> bool:
        """Whether the site's own redirects would bring a visitor from `target` to `key` again."""
        hop: str | None = target
        for _ in range(_MAX_HOPS):
            if hop is None or hop == key:
                break
            hop = self._sent_on.get(hop)
        return hop == key

    def saw_page(self, key: str, page: Served, now: float) -> None:
        if self.waiting_bytes < MAX_WAITING_BYTES and self.sightings.is_news(key, page.body, now):
            self.waiting_bytes += len(page.body) + 2_000
            self.pages.append(page)
