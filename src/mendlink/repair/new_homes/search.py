"""Looking for a dead page on its live site."""

import asyncio
import datetime as dt
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from mendlink import urls
from mendlink.extract.main_content import MainContent
from mendlink.net.gateway import Gateway
from mendlink.repair import addresses
from mendlink.repair.archive.lookup import Answers, Archive
from mendlink.repair.new_homes.comparison import DeadPage, Match, is_derived_page, is_told_by_its_name, match_of
from mendlink.repair.new_homes.patterns import PAGES_TO_PROVE, KnownMoves
from mendlink.repair.new_homes.site_index import SiteIndex
from mendlink.repair.new_homes.site_reader import KEPT_SECONDS, SiteReader
from mendlink.repair.pinning import is_another_edition
from mendlink.repair.same_page import is_same_page
from mendlink.suggest.content import content_words, jaccard
from mendlink.urls.media import names_a_file

# The crawl of one site, in pages.
CRAWL_AT_LEAST, CRAWL_FOR_A_LINK, CRAWL_AT_MOST = 20, 3, 500
CANDIDATES_READ = 4

_MOST_SITES = 30
_GUESSES_READ, _RIVALS, _OFFERED = 2, 4, 3


class Search(NamedTuple):
    """Either a sure `home` with its `evidence`, or `candidates` for a person, or neither."""

    home: str | None = None
    evidence: str = ""
    candidates: tuple[str, ...] = ()


class _Site:
    def __init__(self, begun_at: float) -> None:
        self.begun_at, self.lock = begun_at, asyncio.Lock()
        self.index: SiteIndex | None = None
        self.searched: set[str] = set()


class HomeSearch:
    """URLs have no fragment. `trusted` says that the user wrote the links. It raises `ArchiveUnavailable`."""

    def __init__(self, gateway: Gateway, archive: Archive, answers: Answers | None, *, trusted: bool) -> None:
        self._gateway, self._archive, self._answers, self._trusted = gateway, archive, answers, trusted
        self._sites: dict[str, _Site] = {}
        self._moves: dict[str, KnownMoves] = {}
        self._expected: Counter[str] = Counter()

    def expect(self, dead: Iterable[str]) -> None:
        """A site with more dead links is worth a longer crawl, from its first link on."""
        self._expected = Counter(map(urls.origin_of, set(dead)))

    def learn(self, old: str, new: str) -> None:
        self._moves.setdefault(urls.origin_of(old), KnownMoves()).add(old, new)

    def has_pattern_for(self, url: str) -> bool:
        return any(pages >= PAGES_TO_PROVE for pages in self._guesses(url).values())

    async def find(self, url: str, date: dt.datetime | None, link_text: str, *, ask_archive: bool) -> Search:
        copy = await self._archive.nearest(url, date) if ask_archive else None
        was = copy and copy.replay.main
        dead = DeadPage(url, was or MainContent(link_text), was is not None)
        site = self._site(urls.origin_of(url))
        async with site.lock:  # What one link shows spares the next its search.
            site.searched.add(url)
            index = site.index = site.index or await self._open(urls.origin_of(url), ask_archive)
            search = _PageSearch(dead, index, self._archive, copy.capture.date if copy else None)
            found = await search.by_patterns(self._guesses(url))
            if not found.home and not names_a_file(url):
                await index.read_listings()
                found = await search.by_likeness()
                links = max(len(site.searched), self._expected[urls.origin_of(url)])
                if not found.home and await index.crawl(min(CRAWL_AT_LEAST + CRAWL_FOR_A_LINK * links, CRAWL_AT_MOST)):
                    found = await search.by_likeness()
        if found.home and dead.is_archived:
            self.learn(url, found.home)
        return found

    def _guesses(self, url: str) -> dict[str, int]:
        return self._moves.get(urls.origin_of(url), KnownMoves()).guesses(url)

    def _site(self, origin: str) -> _Site:
        now, site = self._gateway.clock.now(), self._sites.pop(origin, None)
        self._sites[origin] = site = site if site and now - site.begun_at < KEPT_SECONDS else _Site(now)
        if len(self._sites) > _MOST_SITES:
            del self._sites[next(iter(self._sites))]
        return site

    async def _open(self, origin: str, ask_archive: bool) -> SiteIndex:
        """A site that has moved to another domain sends its home page there, or did so when it was last captured."""
        reader = SiteReader(self._gateway, self._answers, origin, self._trusted)
        home = await reader.page(origin + "/")
        moved_to, is_private = home.url, home.is_private
        if home.main is None and ask_archive:
            async for _, replay in self._archive.moves(origin + "/"):
                moved_to, is_private = replay.location, replay.private
                break
        if urls.origin_of(moved_to) != origin:
            reader = SiteReader(self._gateway, self._answers, urls.origin_of(moved_to), self._trusted and is_private)
        return SiteIndex(reader)


class _PageSearch:
    def __init__(self, dead: DeadPage, index: SiteIndex, archive: Archive, captured: dt.datetime | None) -> None:
        self._dead, self._index, self._archive, self._captured = dead, index, archive, captured
        self._words = content_words(dead.was) if dead.is_archived else frozenset()

    async def by_patterns(self, guesses: dict[str, int]) -> Search:
        dead = self._dead
        for guess, pages in list(guesses.items())[:_GUESSES_READ]:
            url = await self._index.read(guess)
            if url and is_same_page(guess, url) and pages >= PAGES_TO_PROVE and self._may_be_its_home(url):
                match, pattern = self._match(url), f"{pages:,} other pages of the site have moved in the same way"
                if not dead.is_archived and not self._index.has_namesake(url):
                    return Search(url, pattern)
                if dead.is_archived and match.is_same_page:
                    return Search(url, f"{pattern}; {match.evidence}")
        return Search()

    async def by_likeness(self) -> Search:
        dead, index = self._dead, self._index
        for url in await index.namesakes(dead.url, dead.was.title, CANDIDATES_READ):
            await index.read(url)
        matches = sorted(map(self._match, filter(self._is_another_page, index.pages)), key=lambda match: -match.score)
        # With no copy there is no text to compare, and a namesake is all that can be offered.
        likely = (match for match in matches[:_OFFERED] if match.is_likely or (match.name_is_kept and not self._words))
        offered = tuple(match.url for match in likely)
        best = await self._without_rival([match for match in matches if self._may_be_its_home(match.url)][:_RIVALS])
        if best is None:
            return Search(candidates=offered)
        return Search(best.url, best.evidence if dead.is_archived else "it is the site's only page of that name")

    async def _without_rival(self, matches: list[Match]) -> Match | None:
        dead, best = self._dead, None
        for match in matches:
            if best and best.leads(match):
                return best
            if not best and not (match.is_same_page if dead.is_archived else is_told_by_its_name(dead, match)):
                if not match.is_likely or not await self._was_beside_it(match.url):
                    return None
            elif not await self._was_beside_it(match.url):
                if best:
                    return None
                best = match
        return best

    async def _was_beside_it(self, url: str) -> bool:
        """Whether the archive shows another page at this address while the dead one was still there."""
        if self._captured is None:
            return False
        copy = await self._archive.nearest(url, self._captured)
        if copy is None or copy.replay.main is None or copy.capture.date > self._captured:
            return False
        return (
            copy.replay.main.title != self._dead.was.title
            or jaccard(content_words(copy.replay.main), self._words) < 0.9
        )

    def _is_another_page(self, url: str) -> bool:
        dead = self._dead
        if is_same_page(dead.url, url) or addresses.is_fallback_page(dead.url, url):
            return False
        return not is_derived_page(dead, url, self._index.pages[url])

    def _may_be_its_home(self, url: str) -> bool:
        return self._is_another_page(url) and not is_another_edition(self._dead.url, url)

    def _match(self, url: str) -> Match:
        index = self._index
        return match_of(self._dead, url, index.pages[url], index.weights.cosine(self._words, index.words[url]))
