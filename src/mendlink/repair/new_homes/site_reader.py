"""Reading a stranger's site: within its robots.txt, and from the cache where that has the answer."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import TypeVar

import msgspec
from msgspec import Struct

from mendlink import urls
from mendlink.crawl.pages import scan_response
from mendlink.crawl.sitemaps import read_sitemaps
from mendlink.engine.host_policy import HostPolicy
from mendlink.extract.main_content import MainContent
from mendlink.judge.actions.action_urls import why_it_may_act
from mendlink.judge.detectors import judge
from mendlink.judge.evidence import Observation
from mendlink.judge.exchange import Reply, Request
from mendlink.judge.host import HostState
from mendlink.judge.redirects import follow
from mendlink.judge.robots import Robots
from mendlink.judge.wording import is_titled_missing
from mendlink.model import Kind, Problem, Reason, Verdict
from mendlink.net.gateway import Gateway
from mendlink.repair.archive.lookup import Answers
from mendlink.urls.media import may_be_a_page
from mendlink.urls.secrets import is_private_link

T = TypeVar("T")

KEPT_SECONDS = 7 * 86400
MAX_LISTED = 50_000
MAX_SITEMAPS = 20
MAX_LINKS_OF_A_PAGE = 1_000

_FEEDS = (".xml", ".rss", ".atom", "/feed", "/feed/", "/rss", "/rss/")


class ReadPage(Struct, frozen=True, omit_defaults=True):
    """`url` is where the request ended. Without `main`, no page is there. `links` have their texts."""

    url: str
    main: MainContent | None = None
    links: dict[str, str] = {}
    feeds: list[str] = []
    is_private: bool = False
    may_pass: bool = False  # The host did not answer properly.


class SiteReader:
    """`trusted` says that the user wrote a link to this origin."""

    def __init__(self, gateway: Gateway, answers: Answers | None, origin: str, trusted: bool) -> None:
        self._gateway, self._answers, self.origin, self._trusted = gateway, answers, origin, trusted
        self._host = HostPolicy(gateway, {})
        self._robots: Robots | None = None

    async def page(self, url: str) -> ReadPage:
        return await self._cached(f"page {url}", ReadPage, lambda: self._read(url))

    async def listed_pages(self, feeds: list[str]) -> list[str]:
        """What the site's sitemaps name, or else these feeds."""

        async def ask() -> list[str]:
            robots = await self._rules()
            guessed = [url for url in (f"{self.origin}/sitemap.xml", *feeds[:2]) if robots.allows(url)]
            found: dict[str, None] = {}
            reading = read_sitemaps(
                self._host.driver, self.origin, robots.sitemaps, guessed, self._trusted, MAX_SITEMAPS
            )
            async with contextlib.aclosing(reading):
                async for item in reading:
                    entries = [] if isinstance(item, Problem) else item[1]
                    found |= dict.fromkeys(
                        filter(None, (self._own_page(urls.serialise(each.written)) for each in entries))
                    )
                    if len(found) >= MAX_LISTED:
                        break
            return list(found)[:MAX_LISTED]

        return await self._cached(f"listed {self.origin}", list[str], ask)

    async def _rules(self) -> Robots:
        if self._robots is None:
            self._robots = await self._host.driver.run(self._host.robots(self.origin, self._trusted))
        return self._robots

    async def _read(self, url: str) -> ReadPage:
        robots = await self._rules()
        if self._host.hosts.get(self.origin, HostState()).crawl_delay is None:
            return ReadPage(url, may_pass=True)  # A robots.txt that cannot be had forbids all (RFC 9309, 2.3.1.4).

        def refusal(link: str) -> Reply | None:
            is_forbidden = urls.origin_of(link) == self.origin and not robots.allows(link)
            is_private = why_it_may_act(link, signed_in=False) or is_private_link(urls.target_of(link))
            return Reply(410) if is_forbidden or is_private else None

        if refusal(url):
            return ReadPage(url)
        request = Request(url, trusted=self._trusted, signed_in=False, with_links=True, with_main=True)
        response = await self._host.driver.run(follow(request, refusal))
        finding, page = judge(Observation(url, response)), response.page
        if finding.reason is not Reason.OK or not page or not page.content or is_titled_missing(page):
            return ReadPage(response.url, may_pass=finding.verdict is not Verdict.BROKEN and not response.succeeded)
        scanned, content = scan_response(response, own=False)
        links: dict[str, str] = {}
        for place, target in zip(scanned.occurrences, scanned.targets, strict=True):
            link = None if target.finding or content.nofollow_page else self._own_page(target.url)
            if link and place.kind is Kind.LINK and place.written not in content.always_nofollow:
                links[link] = max(links.get(link, ""), place.text, key=len)
        feeds = [each.url for each in scanned.targets if each.url.startswith(self.origin) and each.url.endswith(_FEEDS)]
        return ReadPage(
            response.url, page.main, dict(list(links.items())[:MAX_LINKS_OF_A_PAGE]), feeds[:2], response.reply.private
        )

    def _own_page(self, url: str | None) -> str | None:
        """Sitemaps often name a site's twin, with or without `www` or https."""
        is_own = (
            url and urls.is_web(url) and urls.site_of(url) == urls.site_of(self.origin + "/") and may_be_a_page(url)
        )
        return self.origin + urls.target_of(url) if url and is_own else None

    async def _cached(self, question: str, kind: type[T], ask: Callable[[], Awaitable[T]]) -> T:
        answers, now, question = self._answers, self._gateway.clock.now(), f"site {question}"
        if answers and (kept := await asyncio.to_thread(answers.recall, question, now - KEPT_SECONDS)):
            with contextlib.suppress(msgspec.DecodeError):  # Another release wrote it.
                return msgspec.json.decode(kept, type=kind)
        answer = await ask()
        if answers and answer and not (isinstance(answer, ReadPage) and answer.may_pass):
            await asyncio.to_thread(answers.record, question, msgspec.json.encode(answer).decode(), now)
        return answer
