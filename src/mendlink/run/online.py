"""The part of a run that asks the web: crawls its seeds, and checks every link as it turns up."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import structs

from mendlink import urls
from mendlink.engine.checker import Checker
from mendlink.engine.result_cache import ResultCache
from mendlink.judge.comparison import second_signs
from mendlink.model import Note, Problem, Scanned
from mendlink.net.gateway import Gateway
from mendlink.run.helpers import Helpers, processes_for
from mendlink.run.session import Session
from mendlink.run.sharing import delegate, split_by_host

if TYPE_CHECKING:
    from mendlink.crawl.crawler import Crawl

_TICK_SECONDS = 0.1


async def check_web_links(
    session: Session,
    gateway: Gateway | None = None,
    tick: Callable[[], None] | None = None,
    helpers: Helpers | None = None,
) -> None:
    """`tick` is called ten times a second. If cancelled, what has been found is still recorded."""
    if gateway is None:
        async with Gateway(session.settings) as gateway:
            return await check_web_links(session, gateway, tick, helpers)
    cache = ResultCache(gateway)
    ticker = asyncio.create_task(_keep_calling(tick)) if tick else None
    try:
        with (
            helpers or Helpers() as helpers,
            Checker(gateway, session.note_finding, hosts=cache.hosts, remember=bool(session.seeds)) as checker,
        ):
            await _Feeder(session, checker, cache, helpers).run()
    finally:
        if ticker:
            ticker.cancel()
        session.now = gateway.clock.now()
        session.collector.findings |= second_signs(session.collector.findings)
        await cache.record(session.collector.findings)
        session.histories = cache.histories
        session.problems += cache.problems
        if cache.reused:
            verb = "link was" if cache.reused == 1 else "links were"
            session.notes.append(
                f"{cache.reused:,} {verb} fine a short while ago and not asked again (--no-cache asks)."
            )
    return None


async def _keep_calling(tick: Callable[[], None]) -> None:
    while True:
        tick()
        await asyncio.sleep(_TICK_SECONDS)


class _Feeder:
    """Hands the collector's new links to the checker, all but those that the cache can answer."""

    def __init__(self, session: Session, checker: Checker, cache: ResultCache, helpers: Helpers) -> None:
        self._session, self._checker, self._cache, self._helpers = session, checker, cache, helpers
        self._crawls: list[Crawl] = []
        self._awaited: dict[str, bool] = {}
        self._news = asyncio.Event()

    async def run(self) -> None:
        for source in self._session.cms_sources:
            from mendlink.run.cms import read_cms

            await read_cms(self._session, source, self._checker.gateway)
        if self._session.seeds:
            crawling = asyncio.create_task(self._crawl())
            crawling.add_done_callback(lambda _: self._news.set())
            try:
                while not crawling.done():
                    await self._news.wait()
                    self._news.clear()
                    await self._feed()
                await crawling
            finally:
                crawling.cancel()
        await self._feed()
        self._submit(self._awaited)
        await self._checker.drain()

    async def _crawl(self) -> None:
        from mendlink.crawl.crawler import Crawl
        from mendlink.crawl.scope import widest_first

        read: set[str] = set()
        self._crawls = [
            Crawl(self._checker, self._session.collector.url_filter, self._take, read=read) for _ in self._session.seeds
        ]
        turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

        async def run(crawl: Crawl, seed: str) -> None:
            async with turns[urls.domain_of(urls.serialise(seed) or "http://invalid/")]:
                await crawl.run(seed)

        await asyncio.gather(*map(run, self._crawls, widest_first(self._session.seeds)))
        self._session.orphans += [page for crawl in self._crawls for page in crawl.orphans]

    def _take(self, item: Scanned | Note | Problem) -> None:
        self._session.take(item)
        self._news.set()

    async def _feed(self) -> None:
        links = dict(self._session.collector.take_new())
        self._session.to_check += len(links)
        # A site that is being crawled may have changed a minute ago, so the cache does not answer for it.
        own = {link for link in links if any(crawl.is_own(link) for crawl in self._crawls)} if self._crawls else set()
        if own_sites := self._session.own_sites:
            own |= {link for link in links if urls.site_of(link) in own_sites}
        self._cache.note(own)
        fresh = await self._cache.recall({link: links[link] for link in links if link not in own} if own else links)
        self._session.collector.findings.update(fresh)
        for link in fresh:
            del links[link]
        self._awaited |= {link: links.pop(link) for link in own if any(c.is_awaited(link) for c in self._crawls)}
        if self._crawls or own_sites:
            self._submit(links)
        else:
            await self._share(links)

    async def _share(self, links: dict[str, bool]) -> None:
        settings = self._session.settings
        helpers = self._helpers.start(processes_for(len(links), settings) - 1)
        ours, *theirs = split_by_host(links, len(helpers) + 1)
        if theirs:
            settings = structs.replace(settings, concurrency=max(1, settings.concurrency // (len(theirs) + 1)))
            self._checker.gateway.pacer.lend(settings.concurrency * len(theirs))
        async with asyncio.TaskGroup() as tasks:
            for helper, share in zip(helpers, theirs, strict=False):
                tasks.create_task(delegate(helper, share, settings, self._cache.hosts, self._session.note_finding))
            if theirs:
                await asyncio.sleep(0)  # Lets them begin while our own share is queued.
            self._submit(ours)
        for left_over in theirs:
            self._submit(left_over)

    def _submit(self, links: dict[str, bool]) -> None:
        for link, trusted in links.items():
            self._checker.submit(link, trusted=trusted)
