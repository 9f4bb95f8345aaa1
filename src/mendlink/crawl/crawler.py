"""From a seed URL to every page of its site."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from typing import NamedTuple

from msgspec import structs

from mendlink import urls
from mendlink.crawl import scope as rules
from mendlink.crawl.action_links import PageView, with_actions_skipped
from mendlink.crawl.credentials import hand_over_credentials
from mendlink.crawl.frontier import Frontier
from mendlink.crawl.left_out import LeftOut, describe
from mendlink.crawl.outlinks import OutlinkReader, Outlinks
from mendlink.crawl.pages import scan_response, targets_of
from mendlink.crawl.scope import Scope
from mendlink.crawl.seeds import parse_seed
from mendlink.crawl.session_ids import SessionAddresses
from mendlink.crawl.sitemaps import read_sitemaps
from mendlink.engine.checker import Checker
from mendlink.engine.url_filter import UrlFilter
from mendlink.extract.page import MAX_TAGS
from mendlink.judge.check import CheckResult
from mendlink.judge.detectors.script_only import ScriptOnly
from mendlink.judge.exchange import PAGE_BYTES, Reply, Request
from mendlink.judge.gates import is_titled_as_gate
from mendlink.judge.robots import Robots
from mendlink.model import Document, Finding, Note, Problem, Reason, Scanned, Target, Verdict
from mendlink.sources.cms.systems import hints_on
from mendlink.urls.media import may_be_a_page
from mendlink.urls.routes import route_page, with_route_as_path
from mendlink.urls.sessions import without_session_id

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
_IN_MACHINERY = Finding(
    Reason.IGNORED, "It leads from one history, tool or variant of a page to another; --crawl-all checks it."
)
_DRAW_IT = "--render all has a browser draw it."
_SEED_IS_MARKED = "Even the first page of {} is marked {}, so that was ignored on every page."
_ROUND_PAGES = 1_000
_PAGE_LIMIT = f"{PAGE_BYTES >> 20} MB or {MAX_TAGS:,} tags"
_UNDECIDED = (Verdict.UNREACHABLE, Verdict.UNVERIFIED)
_PASSING = (Reason.RATE_LIMITED, Reason.BOT_WALL, Reason.OUR_FAULT)


class _Route(NamedTuple):
    """How a page was reached: by how many links, the last so many of which only led to a calendar's next page."""

    depth: int = 0
    calendar_steps: int = 0
    next_page: bool = False  # The last link turned the page of a list.


class Crawl:
    """One seed's crawl. It fetches the site's own pages only; checking the links in what it emits is the caller's job.

    A `Problem` with `incomplete` is emitted if pages may have been missed, and a `fatal` one if the seed is of no use.
    `read` holds the URLs of the documents emitted, and can be shared by crawls that may overlap. `not_read` has the
    finding of each page that was asked for and gave no document of that address: it failed, or it redirects.
    `once_linked` gives the pages that failing ones are known to have linked to, so that those are still read.
    """

    def __init__(
        self,
        checker: Checker,
        url_filter: UrlFilter,
        emit: Emit,
        *,
        with_text: bool = False,
        read: set[str] | None = None,
        once_linked: Callable[[Collection[str]], Awaitable[list[str]]] | None = None,
    ) -> None:
        self._checker, self._url_filter, self._emit, self._with_text = checker, url_filter, emit, with_text
        self._settings = checker.gateway.settings
        self._read = set() if read is None else read
        self._once_linked = once_linked
        self._robots = Robots(Reply())
        self._scope: Scope | None = None
        self._access = checker.gateway.access
        self._private = self._signed_in = self._used_credentials = False
        self._asked: set[str] = set()
        self._linked: set[str] = set()
        self._reached: dict[str, str] = {}
        self._cut: dict[str, LeftOut] = {}
        self._pages = 0
        self._frontier: Frontier
        self._sessions = SessionAddresses(self.is_own)
        self._outlinks: OutlinkReader
        self._routes: dict[str, _Route] = {}
        self._next_level: dict[str, tuple[bool, bool]] = {}
        self._awaited: set[str] = set()
        self._arrived: dict[str, tuple[Outlinks, Scanned | None]] = {}
        self._in_flight = 0
        self._settled = asyncio.Event()
        self.orphans: list[str] = []
        self.not_read: dict[str, Finding] = {}

    @property
    def left_out(self) -> dict[str, LeftOut]:
        """The linked pages that were not read, and why."""
        return self._cut | dict(self._frontier.unread()) if self._pages else {}

    def is_awaited(self, link: str) -> bool:
        """Whether the crawl may yet fetch this link's page, so that to check it now could ask for it twice."""
        return link.partition("#")[0] in self._awaited or route_page(link, is_docsify=True) in self._awaited

    def is_own(self, url: str) -> bool:
        return self._scope is not None and self._scope.is_on_host(url)

    def may_read(self, url: str) -> bool:
        return self.is_own(url) and (not self._settings.obey_robots or self._robots.allows(url))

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
        self._note_if_not_read(seed, result.finding)
        if (
            response
            and response.page
            and response.page.script_only
            and response.succeeded
            and self._settings.render != "all"
        ):
            return self._emit(Problem(seed, f"cannot be crawled. {ScriptOnly.sentence} {_DRAW_IT}", fatal=True))
        if result.finding.reason is not Reason.OK:
            advice = " If it is a page, name it with --content-url." * (result.finding.reason is Reason.POSSIBLE_ACTION)
            return self._emit(Problem(seed, f"cannot be crawled. {result.finding.detail}{advice}", fatal=True))
        if response is None or response.method == "HEAD":
            return None  # Another seed's crawl has been here.
        if response.page and response.page.script_only:
            return self._emit(Problem(seed, "cannot be crawled: the browser could not draw it", fatal=True))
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
        for hint in hints_on(start, response.reply):
            self._emit(hint)
        if urls.origin_of(start) != urls.origin_of(seed):
            await self._prepare_host(start)
        self._asked |= {seed, start}
        self._linked |= {seed, start}
        self._pages = 1
        self._frontier = Frontier(scope, read_all=self._settings.crawl_all)
        self._outlinks = OutlinkReader(scope, self._asked)
        origin = urls.origin_of(start)
        if response.reply.is_html:
            self._take(result)
            self._follow_links(start, start, _Route())
            await self._read_rounds()
            if self._settings.depth is None:
                guessed = list(dict.fromkeys([f"{origin}{scope.folder}sitemap.xml", f"{origin}/sitemap.xml"]))
                await self._follow_sitemaps(origin, self._robots.sitemaps, guessed)
                await self._read_behind_failures()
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

    async def _read_rounds(self) -> None:
        while True:
            batch = self._frontier.next_round(min(_ROUND_PAGES, self._settings.max_pages - self._pages))
            if not batch and not self._next_level:
                return
            if not batch:
                level, self._next_level = self._next_level, {}
                for url, (listed, next_page) in level.items():
                    if url not in self._asked:
                        self._frontier.add(url, listed=listed, next_page=next_page)
                continue
            self._asked.update(batch)
            self._pages += len(batch)
            self._in_flight = len(batch)
            self._settled.clear()
            for url in batch:
                self._checker.fetch(url, self._on_page, trusted=self._private, with_text=self._with_text)
            await self._checker.until(self._settled)
            # A page that was asked for by its own address belongs to that, and not to one that redirects to it.
            for url in sorted(batch, key=self._reached.__contains__):
                self._follow_links(url, self._reached.get(url, url), self._routes.pop(url))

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
            listed = {t.url.partition("#")[0] for t in scanned.targets if not t.finding}
            named |= listed
            for page in sorted(filter(may_be_a_page, listed - self._asked)):
                if self._admits(page, _Route()):
                    self._frontier.add(page, listed=True)
            self._emit(scanned)
        await self._read_rounds()
        if all(cause is not LeftOut.PAGES for _, cause in self._frontier.unread()):
            linked = self._linked | {self._reached[url] for url in self._linked if url in self._reached}
            pages = {self._reached.get(url, url) for url in named - linked}
            self.orphans = sorted((pages - linked) & self._read)

    async def _read_behind_failures(self) -> None:
        assert self._scope
        done: set[str] = set()
        while self._once_linked:
            failed = {url for url, found in self.not_read.items() if found.verdict in _UNDECIDED} - done
            if not failed:
                return
            done |= failed
            for url in sorted(await self._once_linked(failed)):
                is_new = url not in self._asked and url not in self._frontier and self._scope.holds(url)
                if is_new and self._admits(url, _Route(1)):
                    self._frontier.add(url, listed=True)
            await self._read_rounds()

    def _on_page(self, url: str, result: CheckResult) -> None:
        self._in_flight -= 1
        self._take(result)
        self._note_if_not_read(url, result.finding)
        page = result.response and result.response.page
        if result.response and result.response.redirects:
            self._reached[url] = result.response.url
        if result.finding.verdict is Verdict.UNREACHABLE or result.finding.reason in _PASSING:
            self._cut[url] = LeftOut.FAILED
        elif result.finding.reason in (Reason.OK, Reason.SCRIPT_ONLY) and page and page.script_only:
            self._cut[url] = LeftOut.SCRIPT
        elif result.finding.reason is Reason.LOGIN_WALL and self._signed_in:
            self._cut[url] = LeftOut.SIGNED_OUT
        if not self._in_flight:
            self._settled.set()

    def _note_if_not_read(self, url: str, finding: Finding) -> None:
        if finding.reason is not Reason.OK or finding.redirects:
            self.not_read[url] = finding

    def _take(self, result: CheckResult) -> None:
        response = result.response
        if (
            not response
            or response.method == "HEAD"
            or result.finding.reason is not Reason.OK
            or (response.page and response.page.script_only)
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
        self._cut.pop(url, None)
        self._frontier.discard(url)
        is_undrawn = not (response.page and response.page.rendered)
        if is_undrawn and result.scripts and (result.finding.rendered or self._settings.render == "all"):
            self._cut[url] = LeftOut.SCRIPT
        if reply.cut_off or (response.page and response.page.cut_off):
            broke_off = reply.cut_off and len(reply.body) < PAGE_BYTES
            cause = "its transfer broke off" if broke_off else f"it is over the limit of {_PAGE_LIMIT}"
            self._emit(Problem(url, f"was read only in part: {cause}", fatal=self._pages == 1, cut_short=True))
        scanned, content = scan_response(response, own=self._private and reply.private)
        if self._signed_in or content.with_warning:
            view = PageView.MEMBER if result.signed_in else PageView.VISITOR if self._signed_in else PageView.ANONYMOUS
            scanned = with_actions_skipped(scanned, content, view, self._may_act)
        if self._signed_in and self._settings.obey_robots:
            scanned = structs.replace(scanned, targets=list(map(self._unless_forbidden, scanned.targets)))
        if self._pages == 1 and not scanned.occurrences:
            self._emit(Problem(url, "holds no links" + "; if a script adds them, pass --render all" * is_undrawn))
        scanned = self._sessions.merged(scanned)
        page = self._outlinks.read(scanned, content, response.page, is_seed=self._pages == 1)
        self._linked.update(page.links.keys() - {url})
        self._awaited.update(page.unread)
        # Which links of a variant or a tool are worth a request is known only when the round is over.
        is_held = "?" in url or page.nofollow_page or self._frontier.is_tool(url) or self._frontier.is_history(url)
        self._arrived[url] = page, scanned if is_held else None
        if not is_held:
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
            or (self._robots.allows(url) and self._robots.allows(without_session_id(url)))
        ):
            return target
        self._cut[url] = LeftOut.ROBOTS
        return Target(target.url, _FORBIDDEN)

    def _follow_links(self, asked: str, reached: str, route: _Route) -> None:
        if reached not in self._arrived:
            return
        page, held = self._arrived.pop(reached)
        frontier, is_named = self._frontier, route.depth == 0  # By the user or a sitemap.
        is_worthwhile = frontier.record(asked, page)
        is_machinery = not (self._settings.crawl_all or is_named) and (
            not is_worthwhile or frontier.is_history(reached)
        )
        unchecked: set[str] = set()
        for url, is_stylesheet in page.unread.items():
            if url in self._asked or url in self._next_level or (url in frontier and not is_machinery):
                continue
            next_page = not is_stylesheet and frontier.turns_page(reached, url, from_repeat=is_machinery)
            steps = (
                route.calendar_steps + 1
                if rules.is_calendar_step(with_route_as_path(reached), with_route_as_path(url))
                else 0
            )
            onward = _Route(route.depth + (not is_stylesheet), steps, next_page)
            unwanted = None if is_stylesheet or next_page else self._unwanted(url, page, route, is_machinery)
            if unwanted and is_machinery and ("?" in url or frontier.is_tool(url) or frontier.is_history(url)):
                unchecked.add(url)
            if url in frontier or not self._admits(url, onward, unwanted):
                continue
            if self._settings.depth is None:
                frontier.add(url, listed=is_stylesheet, next_page=next_page)
            else:
                # Level by level, or a page could first be reached by a longer way than its shortest.
                self._next_level[url] = is_stylesheet, next_page
        if held:
            self._emit(_with_links_skipped(held, unchecked))

    def _unwanted(self, url: str, page: Outlinks, route: _Route, is_machinery: bool) -> LeftOut | None:
        if self._settings.crawl_all:
            return None
        if is_machinery and self._frontier.is_history(url):
            return LeftOut.HISTORY
        # Sites mark the later pages of their lists nofollow, although nothing else may lead to what they list.
        if url in page.nofollow or (page.nofollow_page and not route.next_page):
            return LeftOut.NOFOLLOW
        return LeftOut.REPEAT if is_machinery and self._frontier.is_combination(url) else None

    def _admits(self, url: str, route: _Route, unwanted: LeftOut | None = None) -> bool:
        if self._url_filter.excluded(url) or self._access.refusal(Request(url)):
            return False
        if self._settings.depth == 0 and route.depth > 0:
            return False  # One page was asked for, so nothing is missing.
        if cause := unwanted or self._limit_on(url, route):
            if not (unwanted and url in self._cut):
                self._cut[url] = cause
            return False
        self._cut.pop(url, None)
        self._routes[url] = route
        self._awaited.add(url)
        return True

    def _limit_on(self, url: str, route: _Route) -> LeftOut | None:
        if self._settings.obey_robots and not self._robots.allows(url):
            return LeftOut.ROBOTS
        if rules.is_endless_path(with_route_as_path(url)) or route.calendar_steps > rules.MAX_CALENDAR_STEPS:
            return LeftOut.TRAP
        return LeftOut.DEPTH if self._settings.depth is not None and route.depth > self._settings.depth else None

    def _conclude(self, where: str) -> None:
        self._emit(Note(f"Crawled {where}; links that lead out of it are checked, not followed."))
        if self._signed_in and not self._used_credentials:
            self._emit(Note(_NEVER_SIGNED_IN.format(where), caveat=True))
        elif self._signed_in and self._pages == 1 and self._settings.depth != 0:
            self._emit(Note(_ONLY_THE_SEED.format(where), caveat=True))
        if self._outlinks.ignored_marks and self._pages > 1 and not self._settings.crawl_all:
            self._emit(Note(_SEED_IS_MARKED.format(where, " and ".join(self._outlinks.ignored_marks))))
        # With credentials, a rule for some paths only may be all that keeps the crawl from the site's actions.
        may_advise = not self._signed_in or not self._robots.allows(where)
        is_closed = self._pages == 1 or not self._robots.allows(where)
        for item in describe(self.left_out, where, self._settings, advise_on_robots=may_advise, is_closed=is_closed):
            self._emit(item)


def _with_links_skipped(scanned: Scanned, links: set[str]) -> Scanned:
    """Each page of an application's machinery links to dozens more, which nobody wrote."""

    def skipped(target: Target) -> Target:
        return (
            target if target.finding or target.url.partition("#")[0] not in links else Target(target.url, _IN_MACHINERY)
        )

    return structs.replace(scanned, targets=list(map(skipped, scanned.targets))) if links else scanned
