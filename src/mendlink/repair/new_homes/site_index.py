"""What is known of one live site's pages. All of the site's dead links share it."""

import asyncio
import heapq
from collections import Counter, defaultdict

from mendlink import urls
from mendlink.extract.main_content import MainContent
from mendlink.repair.new_homes.site_reader import MAX_LISTED, ReadPage, SiteReader
from mendlink.suggest.content import WordWeights, content_words, jaccard, title_words
from mendlink.suggest.pages import SitePage
from mendlink.suggest.suggester import Suggester
from mendlink.suggest.words import words

_FAILURES_TO_STOP = 3
_AT_ONCE = 4


class SiteIndex:
    """`pages` holds those that have been read, by the URL at which each is."""

    def __init__(self, reader: SiteReader) -> None:
        self._reader, self.origin = reader, reader.origin
        self.pages: dict[str, MainContent] = {}
        self.words: dict[str, frozenset[str]] = {}
        self.weights = WordWeights()
        self._ends: dict[str, str | None] = {}
        self._titles: dict[str, str] = {}  # Of each page that is known of: its own, or the text of a link to it.
        self._suggester: Suggester | None = None
        self._is_listed = False
        self._crawled = self._failures = 0

    async def read(self, url: str) -> str | None:
        """The URL at which the page is, if there is one on this site."""
        if url not in self._ends and self._failures < _FAILURES_TO_STOP:
            self._add(url, await self._reader.page(url))
        return self._ends.get(url)

    async def read_listings(self) -> None:
        if not self._is_listed:
            self._is_listed = True
            home = await self._reader.page(self.origin + "/")
            self._add(self.origin + "/", home)
            listed = [] if home.may_pass else await self._reader.listed_pages(home.feeds)
            self._titles = dict.fromkeys(listed, "") | self._titles

    async def crawl(self, most_pages: int) -> bool:
        """Reads pages that may list others, up to so many in all. True if it has read any."""
        before = self._crawled
        while self._failures < _FAILURES_TO_STOP and (
            batch := self._to_crawl(min(most_pages - self._crawled, _AT_ONCE))
        ):
            self._crawled += len(batch)
            for url, page in zip(batch, await asyncio.gather(*map(self._reader.page, batch)), strict=True):
                self._add(url, page)
        self._suggester = None if self._crawled > before else self._suggester
        return self._crawled > before

    async def namesakes(self, url: str, title: str, most: int) -> list[str]:
        """The pages whose addresses and titles are most like these."""
        if self._suggester is None:
            known = [SitePage(urls.target_of(page), text) for page, text in self._titles.items()]
            self._suggester = await asyncio.to_thread(Suggester, known)
        path = urls.target_of(url)
        as_titled = f"{path.partition('?')[0].rstrip('/').rpartition('/')[0]}/{'-'.join(words(title))}"
        chances: defaultdict[str, float] = defaultdict(float)
        for asked in [path, as_titled] if title else [path]:
            for candidate in self._suggester.suggest(asked, limit=most).candidates:
                chances[self.origin + candidate.path] += candidate.score
        wanted = title_words(title)
        for page, text in self._titles.items() if wanted else ():
            if text and len(text) < 3 * len(title) and jaccard(wanted, title_words(text)) == 1:
                chances[page] += 0.5
        return [page for page in heapq.nlargest(most, chances, key=chances.__getitem__) if chances[page] > 0.01]

    def has_namesake(self, url: str) -> bool:
        """Whether another page that is known of has the same last name in its path."""
        name = "/" + url.rstrip("/").rpartition("/")[2]
        return len({page.rstrip("/") for page in self._titles if page.rstrip("/").endswith(name)}) > 1

    def _add(self, url: str, page: ReadPage) -> None:
        self._failures = self._failures + 1 if page.may_pass else 0
        is_here = page.main is not None and urls.site_of(page.url) == urls.site_of(url)
        self._ends[url] = self._ends[page.url] = page.url if is_here else None
        if page.main and is_here and page.url not in self.pages:
            self.pages[page.url], self.words[page.url] = page.main, content_words(page.main)
            self.weights.add(self.words[page.url])
            self._titles[page.url] = page.main.title
            for link, text in page.links.items():
                if not self._titles.get(link) and len(self._titles) < MAX_LISTED:
                    self._titles[link] = text

    def _to_crawl(self, count: int) -> list[str]:
        """Sections with pages of unknown title first, then the shallowest pages of folders that have many."""
        untitled = Counter(_parent(url) for url, title in self._titles.items() if not title)
        children = Counter(map(_parent, self._titles))

        def priority(url: str) -> tuple[object, ...]:
            name = url.rstrip("/")
            return -untitled[name], "?" in url, not children[name], name.count("/"), children[_parent(url)], url

        return sorted(self._titles.keys() - self._ends.keys(), key=priority)[: max(0, count)]


def _parent(url: str) -> str:
    return url.partition("?")[0].rstrip("/").rpartition("/")[0]
