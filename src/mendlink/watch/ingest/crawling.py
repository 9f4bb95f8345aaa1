"""A sweep's crawl of the site's URLs. The site's own links are checked here, so that no page is requested twice."""

import asyncio
from collections.abc import Collection, Iterable

import sqlalchemy as sa
from msgspec.structs import replace

from mendlink import urls
from mendlink.crawl.crawler import Crawl
from mendlink.crawl.pages import scan_response
from mendlink.crawl.scope import is_stylesheet, widest_first
from mendlink.engine.checker import Checker
from mendlink.engine.url_filter import UrlFilter
from mendlink.judge.comparison import second_signs
from mendlink.model import Finding, Kind, Note, Problem, Reason, Scanned
from mendlink.report.text import counted
from mendlink.store.queries.documents import (
    DocumentMark,
    addresses_linked_from,
    document_key,
    documents_by_key,
    scanned_documents,
)
from mendlink.store.records import NOTHING_TO_READ, StoredDocument
from mendlink.watch.gateways import Gateways
from mendlink.watch.ingest.changed_pages import ChangedPages
from mendlink.watch.ingest.coverage import Unread
from mendlink.watch.ingest.scan_record import ScanRecord

_FLUSH_SECONDS = 0.5
_WITNESSES = 3
_MOST_SITEMAPS = 50


class SiteCrawl:
    """`findings` are those of the site's own links. They are recorded once it is known whether it has an outage."""

    def __init__(self, record: ScanRecord, gateways: Gateways) -> None:
        self._record, self._gateways, self._policy = record, gateways, record.policy
        self._service = record.lease.service
        self._changed = ChangedPages(record.policy, record.lease.accepts)
        self._crawls: list[Crawl] = []
        self._read: set[str] = set()
        self._read_sitemaps: set[str] = set()
        self._counted = 0
        self.showing_notices: list[str] = []
        self.findings: dict[str, Finding] = {}

    async def run(self) -> None:
        empty = [seed for seed in widest_first(self._policy.seeds) if not await self._crawl(seed)]
        known = await self._service.read(lambda db: list(scanned_documents(db, self._policy.site)))
        witnesses = await self._ask_for_unreached(known)
        await self._service.call(self._release, witnesses, self._not_read())
        self._note_coverage()
        # The last link of a site's only page may well have been taken out.
        is_one_page = self._record.last_known_id and sum(document.has_url for document in known) == 1
        for seed in () if is_one_page and self._read else empty:
            self._record.add(Problem(seed, NOTHING_TO_READ, fatal=True))
            answer = self._not_read().get(seed)
            self._record.coverage.add(answer.redirects[-1].url if answer and answer.redirects else seed, Unread.DOUBTED)

    async def _crawl(self, seed: str) -> bool:
        """Whether there was anything to read."""
        policy, read = self._policy, self._read
        arrived: list[Scanned] = []
        own: set[str] = set()
        findings: dict[str, Finding] = {}
        read_before, has_content, saw_seed = len(read), False, False

        def emit(item: Scanned | Note | Problem) -> None:
            nonlocal has_content, saw_seed
            if not isinstance(item, Scanned):
                return self._note(seed, item)
            saw_seed = saw_seed or item.document.source == seed
            has_content = has_content or bool(item.occurrences)
            own.update(target.url for target in item.targets if not target.finding and policy.is_own(target.url))
            return arrived.append(item)

        async with self._gateways.of_site(policy) as gateway:
            with Checker(gateway, findings.__setitem__, remember=True) as checker:
                crawl = Crawl(
                    checker,
                    UrlFilter(policy.settings.exclude),
                    emit,
                    with_text=True,
                    read=read,
                    once_linked=self._once_linked,
                )
                self._crawls.append(crawl)
                crawling = asyncio.create_task(crawl.run(policy.site.logins.get(seed, seed)))
                try:
                    while not crawling.done() or arrived:
                        await asyncio.wait([crawling], timeout=_FLUSH_SECONDS)
                        pages, arrived[:] = arrived[:], []
                        sitemaps = sum(page.document.source not in read for page in pages)
                        more, self._counted = len(read) - self._counted + sitemaps, len(read)
                        await self._service.call(self._store, pages, more)
                        if self._changed.is_full:
                            await self._service.call(self._release, [], self._not_read())
                    await crawling
                finally:
                    crawling.cancel()
                for url in own:
                    if not policy.ignored(url):
                        checker.submit(url)
                await checker.drain()
        self._record.orphans += crawl.orphans
        self.findings |= findings | second_signs(findings)
        if has_content or saw_seed or len(read) > read_before:
            return has_content
        # An earlier seed's crawl may have read all of it.
        return any(urls.site_of(url) == urls.site_of(seed) for url in read)

    async def _once_linked(self, failed: Collection[str]) -> list[str]:
        """The known pages that these linked to when they could last be read."""

        def read(db: sa.Connection) -> list[str]:
            def known(names: Iterable[str]) -> list[StoredDocument]:
                return documents_by_key(db, self._policy.site, [document_key(name, pushed=False) for name in names])

            linked = addresses_linked_from(db, [document.id for document in known(failed)])
            return [each.name for each in known({url.partition("#")[0] for url in linked}) if each.url]

        return await self._service.read(read)

    def _note(self, seed: str, item: Note | Problem) -> None:
        self._record.add(item)
        if isinstance(item, Problem):
            if item.fatal:
                self._record.coverage.add_failed_seed(seed)
            if item.cut_short:
                self._record.coverage.add(item.source, Unread.FAILED)

    def _store(self, pages: list[Scanned], more_read: int) -> None:
        if more_read:
            self._record.count_documents(more_read)
        self._read_sitemaps.update(page.document.source for page in pages if page.document.url is None)
        if self._record.last_known_id:
            with self._service.reading() as db:
                pages = self._changed.unchanged(db, pages)
        self._record.store(pages, crawled=True)

    def _release(self, witnesses: list[Scanned], not_read: dict[str, Finding]) -> None:
        with self._service.reading() as db:
            pages = self._changed.release(db, not_read, witnesses)
        self._record.store(pages, crawled=True)

    def _not_read(self) -> dict[str, Finding]:
        return {url: finding for crawl in self._crawls for url, finding in crawl.not_read.items()}

    async def _ask_for_unreached(self, known: list[DocumentMark]) -> list[Scanned]:
        """Asks for the sitemaps that were not found this time, and gives what a few of the unreached pages show.

        A notice that takes the start page's place leads to no other page, so only these can show that it is on all.
        """
        met = self._read | self._read_sitemaps | self._not_read().keys()
        unreached = [
            each for each in known if each.name not in met and any(crawl.may_read(each.name) for crawl in self._crawls)
        ]
        pages = [each.name for each in unreached if each.has_url and self._changed.has_held_any][:_WITNESSES]
        sitemaps = [each.name for each in unreached if not each.has_url and not is_stylesheet(each.name, Kind.LINK)]
        if not pages and not sitemaps:
            return []
        witnesses = []
        async with self._gateways.of_site(self._policy) as gateway:
            with Checker(gateway, lambda *_: None) as checker:
                for url in sitemaps[:_MOST_SITEMAPS]:
                    result = await checker.read(url)
                    is_css = result.response is not None and result.response.reply.media_type == "text/css"
                    if result.finding.reason not in (Reason.NOT_FOUND, Reason.GONE) and not is_css:
                        self._record.coverage.add(url, Unread.DOUBTED)
                for url in pages:
                    response = (await checker.read(url, with_text=True)).response
                    if response and response.succeeded and response.page and response.page.content:
                        page, _ = scan_response(response, own=False)
                        witnesses.append(replace(page, document=replace(page.document, source=url)))
        return witnesses

    def _note_coverage(self) -> None:
        coverage, notices = self._record.coverage, self._changed.notices
        for url in notices:
            coverage.add(url, Unread.DOUBTED)
        for crawl in self._crawls:
            for url, finding in crawl.not_read.items():
                coverage.add_answer(url, finding)
            coverage.add_left_out(crawl.left_out)
        self.showing_notices = [url for url in self.findings if url.partition("#")[0] in notices]
        for url in self.showing_notices:
            del self.findings[url]
        if notices:
            count = counted(len(notices), "page")
            self._record.add(Problem(min(notices), f"shows what looks like an outage notice ({count} in all)"))
