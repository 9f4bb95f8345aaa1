"""A site's pages, as the suggester and the rewriter need them."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from itertools import islice
from typing import Self

import msgspec

from mendlink.heal.pages.filter import FoundPage, public_pages
from mendlink.heal.pages.history import PageHistory
from mendlink.heal.pages.stored import StoredPages
from mendlink.heal.site_address import page_key
from mendlink.model import MendlinkError
from mendlink.suggest.address import MAX_NAME_LENGTH, parse, path_of
from mendlink.suggest.index import MAX_TEXT_LENGTH
from mendlink.suggest.pages import SitePage, Suggestion
from mendlink.suggest.suggester import MAX_PAGES, Likeness, Suggester

# A path or a URL; or a mapping with `path`, and any of `title`, `text` and `language`.
PageLike = str | Mapping[str, str | None]
PageSource = Callable[[], Iterable[PageLike]] | Iterable[PageLike]
Embed = Callable[[Sequence[SitePage]], Likeness]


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
    """It is never altered, so threads may share it."""

    def __init__(self, pages: SitePages | None = None, embed: Embed | None = None) -> None:
        pages = pages or SitePages()
        self.pages, self.known, self.history = pages.public, pages.known, pages.history
        suggester = Suggester(self.pages[:MAX_PAGES], embed)
        self.sections = suggester.sections
        self._suggest = functools.lru_cache(1_000)(suggester.suggest)
        self._former = Suggester(map(SitePage, islice(self.history.former, MAX_PAGES)))

    def suggest(self, key: str, language: str | None = None) -> Suggestion:
        found = self._suggest(key, language)
        return Suggestion(key, found.candidates) if found.redirect and self.is_neighbour(key, found.redirect) else found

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
