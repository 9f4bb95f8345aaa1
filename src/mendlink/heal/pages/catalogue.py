"""A site's pages, as the suggester and the rewriter need them."""

import functools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Self

import msgspec
from msgspec.structs import replace

from mendlink.heal.pages.filter import FoundPage, public_pages
from mendlink.heal.pages.history import PageHistory
from mendlink.heal.pages.stored import StoredPages
from mendlink.heal.site_address import page_key, page_name
from mendlink.model import MendlinkError
from mendlink.suggest.address import MAX_NAME_LENGTH, parse, path_of
from mendlink.suggest.index import MAX_TEXT_LENGTH
from mendlink.suggest.names import MAX_CANDIDATES, in_other_edition
from mendlink.suggest.pages import Candidate, SitePage, Suggestion, is_own_path
from mendlink.suggest.suggester import MAX_PAGES, Likeness, Suggester
from mendlink.suggest.titles import TitleIndex

# A path or a URL; or a mapping with `path`, and any of `title`, `text` and `language`.
PageLike = str | Mapping[str, str | None]
PageSource = Callable[[], Iterable[PageLike]] | Iterable[PageLike]
Embed = Callable[[Sequence[SitePage]], Likeness]

_PROBABLE = 0.7


class SitePages(msgspec.Struct, frozen=True):
    """`public` may be suggested. `known` are the keys of those and of all the others."""

    public: list[SitePage] = []
    known: frozenset[str] = frozenset()
    history: PageHistory = PageHistory()

    @classmethod
    def of(cls, stored: StoredPages, listed: Iterable[SitePage] = ()) -> Self:
        found = [*stored.found, *map(FoundPage, listed)]
        public = public_pages(found, stored.broken)
        keys = frozenset(page_key(page.path) for page in public)
        known = keys.union(page_key(each.page.path) for each in found)
        return cls(public, known, PageHistory.of(stored.lifetimes, keys))


class PageCatalogue:
    """Its answers never change, so threads may share it."""

    def __init__(self, pages: SitePages | None = None, embed: Embed | None = None) -> None:
        pages = pages or SitePages()
        self.pages, self.known, self.history = pages.public, pages.known, pages.history
        suggester = Suggester(self.pages[:MAX_PAGES], embed)
        self.sections = suggester.sections
        self._suggest = functools.lru_cache(1_000)(suggester.suggest)
        self._former = Suggester(map(SitePage, islice(self.history.former, MAX_PAGES)))
        renamed = self.history.renamed()
        by_key = {page_key(page.path): page for page in self.pages} if renamed else {}
        self._renamed = {name: by_key[key] for name, key in renamed.items()}

    def suggest(self, key: str, language: str | None = None) -> Suggestion:
        found = self._suggest(key, language)
        page = self._renamed.get(page_name(key)) if self._renamed else None
        if page and self._may_replace(key, page.path):
            others = [replace(each, score=0.0) for each in found.candidates if each.path != page.path]
            return Suggestion(key, (Candidate(page.path, page.title, 1.0), *others)[:MAX_CANDIDATES], page.path)
        sure = found.redirect or self._successor(key, found.candidates)
        return Suggestion(key, found.candidates, None if sure and self.is_neighbour(key, sure) else sure)

    def new_home(self, key: str, texts: Collection[str]) -> str | None:
        """Where a dead link of the site's own surely belongs. `texts` are those of the links to it."""
        if sure := self.suggest(key).redirect:
            return sure
        titled = self._titles.renamed(key, texts) if texts else None
        return titled if titled and not self.is_neighbour(key, titled) else None

    @functools.cached_property
    def _titles(self) -> TitleIndex:
        return TitleIndex([page for page in self.pages[:MAX_PAGES] if is_own_path(page.path)])

    def _successor(self, key: str, candidates: Sequence[Candidate]) -> str | None:
        """The suggester doubts a namesake because it may always have been there. For a former page, history tells."""
        if page_name(key) not in self.history.former:
            return None
        namesakes = [each for each in candidates if parse(each.path).name == parse(key).name]
        if (
            len(namesakes) != 1
            or namesakes[0].score < _PROBABLE
            or page_key(namesakes[0].path) not in self.history.present
        ):
            return None
        return namesakes[0].path if self._may_replace(key, namesakes[0].path) else None

    def _may_replace(self, key: str, page: str) -> bool:
        """Another version or language of a page may begin with the same words."""
        return not (page_key(key) == page_key(page) or in_other_edition(key, page) or self.history.coexisted(key, page))

    def is_neighbour(self, key: str, page: str) -> bool:
        """Whether `key` is, or may be a misspelling of, a removed page that the site had at the same time as `page`."""
        if not self.history.former:
            return False
        alike = (each.path for each in self._former.suggest(key).candidates)
        meant = [key, *(old for old in alike if _similarity(key, old) >= _similarity(key, page))]
        return any(self.history.coexisted(old, page) for old in meant)


def given_pages(source: PageSource) -> list[SitePage]:
    """Those that the application names."""
    pages = []
    for given in islice(source() if callable(source) else source, MAX_PAGES):
        try:
            fields = {"path": given} if isinstance(given, str) else {k: v for k, v in given.items() if v is not None}
            page = msgspec.convert(fields, SitePage)
        except (AttributeError, msgspec.ValidationError) as error:
            raise MendlinkError(f"pages: each must be a path, or a mapping that has one ({error})") from None
        pages.append(SitePage(path_of(page.path), page.title, page.text[:MAX_TEXT_LENGTH], page.language))
    return pages


def _similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, parse(one).key[-MAX_NAME_LENGTH:], parse(other).key[-MAX_NAME_LENGTH:]).ratio()
