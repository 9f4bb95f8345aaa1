"""A site's pages, as the suggester and the rewriter need them."""

import functools
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import PurePath

import msgspec
import sqlalchemy as sa

from mendlink.heal.home import Home, page_key, spelled
from mendlink.model import MendlinkError
from mendlink.store import built, views
from mendlink.store.records import Site, StoredDocument
from mendlink.suggest.address import path_of
from mendlink.suggest.index import MAX_TEXT_LENGTH
from mendlink.suggest.pages import Page
from mendlink.suggest.suggester import MAX_PAGES, Likeness, Suggester
from mendlink.watch.ignores import is_web

# A path or a URL; or a mapping with `path`, and any of `title`, `text` and `language`.
PageLike = str | Mapping[str, str | None]
PageSource = Callable[[], Iterable[PageLike]] | Iterable[PageLike]
Embed = Callable[[Sequence[Page]], Likeness]


class Catalogue:
    """It is never altered, so threads may share it. Of two pages with one path, the first counts."""

    def __init__(self, pages: Sequence[Page] = (), embed: Embed | None = None) -> None:
        self.pages = pages
        suggester = Suggester(pages[:MAX_PAGES], embed)
        self.sections = suggester.sections
        self.keys = frozenset(page_key(page.path) for page in pages)
        self.suggest = functools.lru_cache(1_000)(suggester.suggest)


def stored_pages(db: sa.Connection, site: Site, home: Home) -> tuple[list[Page], dict[str, float]]:
    """The pages that sweeps, a CMS and the middleware have told of; and their dates, by their keys."""
    pages, dates = [], {}
    addressed = ((home.key_of(each.url), each) for each in views.pages(db, site) if each.url and home.owns(each.url))
    for path, document in islice(chain(_built_pages(db, site), addressed), MAX_PAGES):
        # What a crawl saw only by signing in is not for any visitor to be shown.
        if document.pushed or not (site.signs_in and is_web(document.name)):
            pages.append(Page(path, document.title, document.text[:MAX_TEXT_LENGTH], document.language))
        if document.date is not None:
            dates[page_key(path)] = document.date
    return sorted(pages, key=lambda page: (page.path, not page.title)), dates


def _built_pages(db: sa.Connection, site: Site) -> list[tuple[str, StoredDocument]]:
    """By their paths. A folder is taken to be served as it is if it is the only one, and has a home page."""
    folders = [source for source in site.sources if not is_web(source)]
    if not site.settings.root_dir and len(folders) != 1:
        return []
    root, pages = PurePath(site.settings.root_dir or folders[0]), []
    for document in islice(built.html_files(db, site), MAX_PAGES):
        file = PurePath(os.path.normpath(os.path.join(site.folder or "", document.name)))
        if file.is_relative_to(root) and (path := "/" + file.relative_to(root).as_posix()) != "/404.html":
            pages.append((spelled(path.removesuffix(file.name) if file.stem == "index" else path), document))
    return pages if site.settings.root_dir or any(path == "/" for path, _ in pages) else []


def given_pages(source: PageSource) -> list[Page]:
    """Those that the application names."""
    pages = []
    for given in islice(source() if callable(source) else source, MAX_PAGES):
        try:
            fields = {"path": given} if isinstance(given, str) else {k: v for k, v in given.items() if v is not None}
            page = msgspec.convert(fields, Page)
        except (AttributeError, msgspec.ValidationError) as error:
            raise MendlinkError(f"pages: each must be a path, or a mapping that has one ({error})") from None
        pages.append(Page(path_of(page.path), page.title, page.text[:MAX_TEXT_LENGTH], page.language))
    return pages
