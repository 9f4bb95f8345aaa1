"""What the store knows of a site's pages, by their paths."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import PurePath

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import replace

from mendlink import urls
from mendlink.heal.pages.dates import PageDates
from mendlink.heal.pages.filter import FoundPage
from mendlink.heal.site_address import SiteAddress, encode_path, page_key
from mendlink.store.columns import storable
from mendlink.store.healing.documents import dates, html_files
from mendlink.store.healing.known_pages import KnownPage, known_pages, save_known_pages
from mendlink.store.queries import views
from mendlink.store.queries.sites import raise_revision
from mendlink.store.records import BROKEN, Site, State, StoredDocument
from mendlink.store.tables.cache import key_of
from mendlink.suggest.index import MAX_TEXT_LENGTH
from mendlink.suggest.pages import SitePage, is_own_path
from mendlink.suggest.suggester import MAX_PAGES


class StoredPages(Struct, frozen=True):
    """All are by the keys of pages. `broken` are canonical addresses that checks have found not to work."""

    found: list[FoundPage] = []
    lifetimes: list[tuple[str, KnownPage]] = []
    broken: set[str] = set()


def stored_pages(db: sa.Connection, site: Site, site_address: SiteAddress) -> StoredPages:
    """The pages that sweeps, a CMS and the middleware have stored."""
    stored, canonicals = StoredPages(), set()
    addressed = (
        (site_address.key_of(each.url), each)
        for each in views.pages(db, site)
        if each.url and site_address.owns(each.url)
    )
    for path, document in islice(chain(_built_pages(db, site), addressed), MAX_PAGES):
        page = SitePage(path, document.title, document.text[:MAX_TEXT_LENGTH], document.language)
        # What a crawl saw only by signing in is not for any visitor to be shown.
        needs_sign_in = not document.pushed and site.signs_in and urls.is_web(document.name)
        canonical = _canonical(document.canonical, path, site_address)
        stored.found.append(FoundPage(page, document.noindex, canonical, needs_sign_in))
        if document.canonical and document.canonical != document.url and site_address.owns(document.canonical):
            canonicals.add(document.canonical)
    links = views.find_links(db, site, list(canonicals))
    stored.broken.update(page_key(site_address.key_of(url)) for url, link in links.items() if link.state in BROKEN)
    stored.lifetimes.extend(_lifetimes(db, site, site_address))
    return stored


def page_dates(db: sa.Connection, site: Site, site_address: SiteAddress) -> PageDates:
    pages: dict[str, float | None] = {}
    files, path_of_file = [], _file_paths(site)
    for name, url, date in islice(dates(db, site), MAX_PAGES):
        if url is None:
            files.append((name, date))
        path = site_address.key_of(url) if url else path_of_file(name)
        if path and path.startswith("/") and pages.get(key := page_key(path)) is None:
            pages[key] = date
    return PageDates(pages, files)


def live_pages(db: sa.Connection, site: Site, site_address: SiteAddress, targets: Collection[str]) -> dict[str, float]:
    """Those of these paths that are published or have passed their check, by their keys, with when that was."""
    spellings = {spelling for target in targets for spelling in (target.partition("#")[0], page_key(target))}
    addresses = [url for path in spellings for origin in site_address.origins if (url := urls.serialise(origin + path))]
    seen = [(each.url, each.updated_at) for each in views.documents_at(db, site, addresses) if each.published]
    for link in views.find_links(db, site, addresses).values():
        if link.state is State.HEALTHY and link.finding and not link.finding.redirects:
            seen.append((link.url, link.checked_at or 0))
    files = [(path, each.updated_at) for path, each in _built_pages(db, site) if path in spellings] if targets else []
    found = sorted([*files, *((site_address.key_of(url), at) for url, at in seen if url)], key=lambda each: each[1])
    return {page_key(path): at for path, at in found}


def texts_of_links(db: sa.Connection, pages: Mapping[int, str]) -> dict[str, set[str]]:
    """For the key of each page, the texts of the links to it. `pages` are by the ids of those links."""
    texts: dict[str, set[str]] = {key: set() for key in pages.values()}
    for link_id, text in views.link_texts(db, list(pages)):
        texts[pages[link_id]].add(text)
    return texts


def record_listed(db: sa.Connection, site: Site, site_address: SiteAddress, paths: Iterable[str], at: float) -> None:
    """Records that a list of pages held these at that time. The site must be locked."""
    addresses = (urls.serialise(site_address.origin + storable(path)) for path in paths if is_own_path(path))
    save_known_pages(db, [KnownPage(site.id, key_of(f"listed {url}"), url, at, at, at) for url in addresses if url])
    raise_revision(db, site.id, "pages_revision")


def _lifetimes(db: sa.Connection, site: Site, site_address: SiteAddress) -> Iterator[tuple[str, KnownPage]]:
    path_of_file = _file_paths(site)
    for page in known_pages(db, site):
        path = site_address.key_of(page.address) if urls.is_web(page.address) else path_of_file(page.address)
        if path and path.startswith("/"):
            canonical = _canonical(page.canonical, path, site_address)
            life = replace(page, canonical=canonical)
            yield from ((key, life) for key in {page_key(path), canonical} if key and key.startswith("/"))


def _canonical(written: str | None, path: str, site_address: SiteAddress) -> str | None:
    """A page's key if it is the site's own, else a URL."""
    url = urls.join(site_address.origin + path, written) if written else None
    if not url or not urls.is_web(url):
        return None
    if not site_address.owns(url):
        return url
    return key if is_own_path(key := page_key(site_address.key_of(url))) else None


def _built_pages(db: sa.Connection, site: Site) -> list[tuple[str, StoredDocument]]:
    """By their paths. A folder is taken to be served as it is if it is the only one, and has a home page."""
    if _root(site) is None:
        return []
    path_of_file = _file_paths(site)
    files = islice(html_files(db, site), MAX_PAGES)
    pages = [(path, document) for document in files if (path := path_of_file(document.name))]
    return pages if site.settings.root_dir or any(path == "/" for path, _ in pages) else []


def _root(site: Site) -> PurePath | None:
    folders = site.folders
    return PurePath(site.settings.root_dir or folders[0]) if site.settings.root_dir or len(folders) == 1 else None


def _file_paths(site: Site) -> Callable[[str], str | None]:
    root = _root(site)

    def path_of_file(name: str) -> str | None:
        file = PurePath(os.path.normpath(os.path.join(site.folder or "", name)))
        if root is None or not file.is_relative_to(root):
            return None
        path = "/" + file.relative_to(root).as_posix()
        return (
            None if path == "/404.html" else encode_path(path.removesuffix(file.name) if file.stem == "index" else path)
        )

    return path_of_file
