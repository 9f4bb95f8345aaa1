"""Which of a site's pages any visitor may be led to. Pages from every source pass through here. No I/O."""

import re
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from mendlink.heal.site_address import page_key
from mendlink.suggest.pages import SitePage
from mendlink.urls.secrets import holds_secret

_MAX_HOPS = 5
_INDEX_FILE = re.compile(r"/(?:index\.(?:html?|php))?(?=\?|$)")


class FoundPage(NamedTuple):
    """`canonical` is a path if it is the site's own, else a URL. It `needs_sign_in` if a sweep used credentials."""

    page: SitePage
    noindex: bool = False
    canonical: str | None = None
    needs_sign_in: bool = False


def public_pages(found: Iterable[FoundPage], broken: Container[str] = ()) -> list[SitePage]:
    """Each once, under its canonical address unless that is among the `broken`.

    A page that one source excludes is excluded for all: a sitemap may well list a page that is `noindex`.
    """
    keyed = [(page_key(each.page.path), each) for each in found]
    hidden = {_name(key) for key, each in keyed if each.noindex and not _is_a_copy(key, each)}
    hidden_copies = {key for key, each in keyed if each.noindex}
    canonicals = {key: each.canonical for key, each in keyed if each.canonical and each.canonical != key}
    home_titles = {each.page.title for key, each in keyed if key == "/"}
    ranked: list[tuple[tuple[bool, bool, int, str], str, SitePage]] = []
    for key, (page, _, _, needs_sign_in) in keyed:
        end = _canonical_of(key, canonicals)
        # Some templates name the home page as the canonical address of every page.
        if end in broken or (end == "/" and page.title not in home_titles and _name(key.partition("?")[0]) != "/"):
            end = key
        is_own = end.startswith("/")
        is_hidden = key in hidden_copies or _name(key) in hidden or _name(end) in hidden
        if needs_sign_in or is_hidden or holds_secret(page.path) or (is_own and end != key and holds_secret(end)):
            continue
        path = end if is_own and end != key else key if "?" in page.path else page.path
        # A sitemap has no titles, so what was read of the same page comes first.
        ranked.append(((not page.title, end != key, len(path), path), _name(end), replace(page, path=path)))
    pages: dict[str, SitePage] = {}
    for _, name, page in sorted(ranked, key=lambda each: each[0]):
        pages.setdefault(name, page)
    return sorted(_without_variants(pages.values()), key=lambda page: page.path)


def _is_a_copy(key: str, found: FoundPage) -> bool:
    return found.canonical is not None and _name(found.canonical) != _name(key)


def _canonical_of(key: str, canonicals: Mapping[str, str]) -> str:
    """Pages that name each other in a circle are taken as they are."""
    end = key
    for _ in range(_MAX_HOPS):
        if end not in canonicals:
            return end
        end = canonicals[end]
    return key


def _name(key: str) -> str:
    """The same for `/docs`, `/docs/` and `/docs/index.html`."""
    return _INDEX_FILE.sub("", key, count=1) or "/"


def _without_variants(pages: Iterable[SitePage]) -> Iterable[SitePage]:
    """`/list?sort=date` is `/list` again if it reads the same."""
    kept: dict[tuple[str, ...], SitePage] = {}
    for page in pages:
        reads = (page.path.partition("?")[0], page.title, page.text) if page.title and page.text else (page.path,)
        kept.setdefault(reads, page)
    return kept.values()
