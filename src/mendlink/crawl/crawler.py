"""From a seed URL to every page of its site."""

import asyncio
from collections import Counter
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from msgspec import structs

from mendlink import urls
from mendlink.crawl import scope as rules
from mendlink.crawl.action_links import PageView, with_actions_skipped
from mendlink.crawl.credentials import hand_over_credentials
from mendlink.crawl.pages import scan_response, targets_of, without_images
from mendlink.crawl.scope import Scope
from mendlink.crawl.seeds import parse_seed
from mendlink.crawl.sitemaps import read_sitemaps
from mendlink.engine.checker import Checker
from mendlink.engine.url_filter import UrlFilter
from mendlink.extract.page import MAX_TAGS
from mendlink.judge.check import CheckResult
from mendlink.judge.exchange import PAGE_BYTES, Reply, Request
from mendlink.judge.robots import Robots
from mendlink.judge.wording import is_titled_as_gate
from mendlink.model import Document, Finding, Kind, Note, Problem, Reason, Scanned, Target, Verdict
from mendlink.urls.media import may_be_a_page

Emit = Callable[[Scanned | Note | Problem], None]

_GATE_LINKS = 3  # A page with more is a site's own, whatever its title.
_FORBIDDEN = Finding(
    Reason.POSSIBLE_ACTION, "It was not requested, because robots.txt forbids it to a signed-in crawl."
)
_NEVER_SIGNED_IN = (
    "No page of {} asked for a sign-in, so it was read as a visitor sees it. If members see more at the same "
    "addresses, pass --always-sign-in."
)
_ONLY_THE_SEED = (
    "Only the first page of {} was read. If its links are pages and were skipped, name them with --content-url."
)
_PAGE_LIMIT = f"{PAGE_BYTES >> 20} MB or {MAX_TAGS:,} tags"
_PASSING = (Reason.RATE_LIMITED, Reason.BOT_WALL, Reason.OUR_FAULT)


class _LeftOut(Enum):
    DEPTH = auto()
    PAGES = auto()
    TRAP = auto()
    ROBOTS = auto()
    FAILED = auto()
    SCRIPT = auto()
    SIGNED_OUT = auto()


class _Route(NamedTuple):
    """How a page was reached: by how many links, the last so many of which only led to a calendar's next page."""

    depth: int = 0
    calendar_steps: int = 0


class Crawl:
    """One seed's crawl. It fetches the site's own pages only; checking the links in what it emits is the caller's job.

    A `Problem` with `incomplete` is emitted if pages may have been missed, and a `fatal` one if the seed is of no use.
    `read` holds the URLs of the documents emitted, and can be shared by crawls that may overlap.
    """

    def __init__(
        self,
        checker: Checker,
        url_filter: UrlFilter,
        emit: Emit,
        *,
        with_text: bool = False,
        read: set[str] | None = None,
    ) -> None:
        self._checker, self._url_filter, self._emit, self._with_text = checker, url_filter, emit, with_text
        self._settings = checker.gateway.settings
        self._read = set() if read is None else read
        self._robots = Robots(Reply())
        self._scope: Scope | None = None
        self._access = checker.gateway.access
        self._private = self._signed_in = self._used_credentials = False
        self._asked: set[str] = set()
        self._linked: set[str] = set()
        self._reached: dict[str, str] = {}
        self._cut: dict[str, _LeftOut] = {}
        self._pages = 0
        self._in_flight: dict[str, _Route] = {}
        self._next_level: dict[str, _Route] = {}
        self._settled = asyncio.Event()
        self.orphans: list[str] = []

    def is_awaited(self, link: str) -> bool:
        """Whether the crawl will fetch this link's page in time, so that to check it now would ask for it twice."""
        return link.partition("#")[0] in self._next_level

    def is_own(self, url: str) -> bool:
        return self._scope is not None and self._scope.is_on_host(url)

    async def run(self, written: str) -> None:
        parsed = parse_seed(written, self._settings)
        if parsed is None:
            return self._emit(Problem(urls.without_credentials(written), "is not a valid URL", fatal=True))
        seed, credentials = parsed
        self._scope = scope = Scope(seed)
        await self._prepare_host(seed, credentials)
        self._signed_in = self._access.has_credentials(seed)
        result = await self._checker.read(seed, trusted=True, with_text=self._with_text)
        response = result.response
        if result.finding.reason is not Reason.OK:
            advice = " If it is a page, name it with --content-url." * (result.finding.reason is Reason.POSSIBLE_ACTION)
            return self._emit(Problem(seed, f"cannot be crawled. {result.finding.detail}{advice}", fatal=True))
        if response is None or response.method == "HEAD":
            return None  # Another seed's crawl has been here.
        if (
            response.page
            and is_titled_as_gate(response.page)
            and response.reply.body.lower().count(b"<a ") < _GATE_LINKS
        ):
            wall = (response.page.title or response.page.heading)[:80]
            return self._emit(Problem(seed, f"cannot be crawled: it is behind a wall, “{wall}”", fatal=True))
        start, self._private = response.url, response.reply.private
        if not scope.is_twin(start):
            return self._emit(Problem(seed, f"redirects to another site; crawl {start} if that is meant", fatal=True))
        scope.follow(start)
        if urls.origin_of(start) != urls.origin_of(seed):
            await self._prepare_host(start)
        self._asked |= {seed, start}
        self._linked |= {seed, start}
        self._pages = 1
        origin = urls.origin_of(start)
        if response.reply.is_html:
            self._take(result, _Route())
            await self._finish_levels()
            if self._settings.depth is None:
                guessed = list(dict.fromkeys([f"{origin}{scope.folder}sitemap.xml", f"{origin}/sitemap.xml"]))
                await self._follow_sitemaps(origin, self._robots.sitemaps, guessed)
        elif "xml" in response.reply.media_type or "sitemap" in start:
            await self._follow_sitemaps(origin, [start], [])
            self.orphans.clear()
        else:
            return self._emit(Problem(seed, f"is {response.reply.media_type}, not a page with links", fatal=True))
        return self._conclude(origin + scope.folder)

    async def _prepare_host(self, url: str, credentials: tuple[str, ...] | None = None) -> None:
        gateway, host_policy = self._checker.gateway, self._checker.host_policy
        gateway.treat_as_own(url)
        self._url_filter.real_hosts.add(urls.host_of(url))
        if credentials is not None:
            await host_policy.driver.run(hand_over_credentials(url, credentials, self._access))
        self._robots = await host_policy.driver.run(host_policy.robots(urls.origin_of(url), trusted=True))

    async def _finish_levels(self) -> None:
        while self._in_flight or self._next_level:
            if not self._in_flight:
                level, self._next_level = self._next_level, {}
                for url in sorted(level):
                    self._fetch(url, level[url])
            if self._in_flight:
                self._settled.clear()
                await self._checker.until(self._settled)

    async def _follow_sitemaps(self, origin: str, declared: list[str], guessed: list[str]) -> None:
        assert self._scope
        named: set[str] = set()
        async for item in read_sitemaps(self._checker.host_policy.driver, origin, declared, guessed, self._private):
            if isinstance(item, Problem):
                self._emit(item)
                continue
            url, entries = item
            targets = targets_of(entries, url)
            pairs = zip(entries, targets, strict=True)
            inside = [(entry, target) for entry, target in pairs if target.finding or self._scope.holds(target.url)]
            if entries and not any(self._scope.is_on_host(t.url) for t in targets if not t.finding):
                self._emit(Problem(url, f"the sitemap names no page of {origin}, but {targets[0].url} and the like"))
            scanned = Scanned(Document(url, own=self._private), [e for e, _ in inside], [t for _, t in inside])
            named |= self._offer(scanned, _Route())
            self._emit(scanned)
        await self._finish_levels()
        if _LeftOut.PAGES not in self._cut.values():
            linked = self._linked | {self._reached[url] for url in self._linked if url in self._reached}
            pages = {self._reached.get(url, url) for url in named - linked}
            self.orphans = sorted((pages - linked) & self._read)

    def _on_page(self, url: str, result: CheckResult) -> None:
        self._take(result, self._in_flight.pop(url))
        if result.response and result.response.redirects:
            self._reached[url] = result.response.url
        if result.finding.verdict is Verdict.UNREACHABLE or result.finding.reason in _PASSING:
            self._cut[url] = _LeftOut.FAILED
        elif result.finding.reason is Reason.SCRIPT_ONLY:
            self._cut[url] = _LeftOut.SCRIPT
        elif result.finding.reason is Reason.LOGIN_WALL and self._signed_in:
            self._cut[url] = _LeftOut.SIGNED_OUT
        if not self._in_flight:
            self._settled.set()

    def _take(self, result: CheckResult, route: _Route) -> None:
        response = result.response
        if (
            not response
            or response.method == "HEAD"
            or result.finding.reason is not Reason.OK
            or response.url in self._read
        ):
            return
        url, reply = response.url, response.reply
        assert self._scope
        if not (self._scope.holds(url) if reply.is_html else reply.media_type == "text/css" and self.is_own(url)):
            return
        self._used_credentials |= result.signed_in
        self._read.add(url)
        self._asked.add(url)
        if reply.cut_off or (response.page and response.page.cut_off):
            self._emit(Problem(url, f"was read only in part: it stalled, or is over the limit of {_PAGE_LIMIT}"))
        scanned, content = scan_response(response, own=self._private and reply.private)
        if self._signed_in or content.with_warning:
            view = PageView.MEMBER if result.signed_in else PageView.VISITOR if self._signed_in else PageView.ANONYMOUS
            scanned = with_actions_skipped(scanned, content, view, self._may_act)
        if self._signed_in and self._settings.obey_robots:
            scanned = structs.replace(scanned, targets=list(map(self._unless_forbidden, scanned.targets)))
        if self._pages == 1 and not scanned.occurrences:
            self._emit(Problem(url, "holds no links; if a script adds them, they cannot be seen"))
        self._linked |= self._offer(without_images(scanned, content), route) - {url}
        self._emit(scanned)

    def _may_act(self, url: str) -> bool:
        assert self._scope
        return self._scope.is_twin(url) and not self._access.is_declared_content(url)

    def _unless_forbidden(self, target: Target) -> Target:
        """A site often keeps robots from its actions, so with credentials such a link is not even checked."""
        url = target.url.partition("#")[0]
        if (
            target.finding
            or not (self.is_own(url) and may_be_a_page(url) and self._may_act(url))
            or self._robots.allows(url)
        ):
            return target
        self._cut[url] = _LeftOut.ROBOTS
        return Target(target.url, _FORBIDDEN)

    def _offer(self, scanned: Scanned, route: _Route) -> set[str]:
        """Queues what is worth reading among a document's links, and gives all those on the site's own host."""
        assert self._scope
        own = set()
        for occurrence, target in zip(scanned.occurrences, scanned.targets, strict=True):
            url = target.url.partition("#")[0]
            if target.finding or url in own or not self._scope.is_on_host(url):
                continue
            own.add(url)
            if url not in self._asked and not self._url_filter.excluded(url):
                self._consider(url, occurrence.kind, scanned.document.source, route)
        return own

    def _consider(self, url: str, kind: Kind, page: str, route: _Route) -> None:
        assert self._scope
        is_stylesheet = rules.is_stylesheet(url, kind)
        if not is_stylesheet and not (self._scope.holds(url) and may_be_a_page(url)):
            return
        steps = route.calendar_steps + 1 if rules.is_calendar_step(page, url) else 0
        route = _Route(route.depth + (not is_stylesheet), steps)
        if self._access.refusal(Request(url)):
            return
        if cut := self._limit_on(url, route):
            self._cut[url] = cut
            return
        self._cut.pop(url, None)
        self._asked.add(url)
        self._pages += 1
        if self._settings.depth is None or is_stylesheet:
            self._fetch(url, route)
        else:
            # Level by level, or a page could first be reached by a longer way than its shortest.
            self._next_level[url] = route

    def _limit_on(self, url: str, route: _Route) -> _LeftOut | None:
        if self._settings.obey_robots and not self._robots.allows(url):
            return _LeftOut.ROBOTS
        if rules.is_endless_path(url) or route.calendar_steps > rules.MAX_CALENDAR_STEPS:
            return _LeftOut.TRAP
        if self._settings.depth is not None and route.depth > self._settings.depth:
            return _LeftOut.DEPTH
        return _LeftOut.PAGES if self._pages >= self._settings.max_pages else None

    def _fetch(self, url: str, route: _Route) -> None:
        self._in_flight[url] = route
        self._checker.fetch(url, self._on_page, trusted=self._private, with_text=self._with_text)

    def _conclude(self, where: str) -> None:
        self._emit(Note(f"Crawled {where}; links that lead out of it are checked, not followed."))
        if self._signed_in and not self._used_credentials:
            self._emit(Note(_NEVER_SIGNED_IN.format(where), caveat=True))
        elif self._signed_in and self._pages == 1 and self._settings.depth != 0:
            self._emit(Note(_ONLY_THE_SEED.format(where), caveat=True))
        # With credentials, a rule for some paths only may be all that keeps the crawl from the site's actions.
        may_advise = not self._signed_in or not self._robots.allows(where)
        why = {
            _LeftOut.DEPTH: f"the limit --depth {self._settings.depth} cut the crawl",
            _LeftOut.PAGES: f"the limit --max-pages {self._settings.max_pages} cut the crawl",
            _LeftOut.TRAP: "a limit on endless paths and calendars cut the crawl",
            _LeftOut.ROBOTS: "robots.txt forbids crawling" + " (on your own site, pass --no-obey-robots)" * may_advise,
            _LeftOut.FAILED: "the site did not answer properly",
            _LeftOut.SCRIPT: "links that only a script shows cannot be seen",
            _LeftOut.SIGNED_OUT: "the site asked to sign in, in spite of the credentials",
        }
        for cut, count in sorted(Counter(self._cut.values()).items(), key=lambda pair: pair[0].value):
            example = min(url for url, reason in self._cut.items() if reason is cut)
            message = (
                f"{why[cut]}: {count:,} linked page{'s were' if count > 1 else ' was'} not read, such as {example}"
            )
            self._emit(Problem(where, message, incomplete=cut not in (_LeftOut.ROBOTS, _LeftOut.SCRIPT)))
