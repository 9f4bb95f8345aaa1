"""Where a built site is published, as its own links show."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.formats import HTML, format_of
from mendlink.model import Content
from mendlink.sources.resolving.model import SiteModel

_PAGES_SAMPLED = 60
_MAX_FOLDERS = 5


def published_at(site: SiteModel, contents: Mapping[str, Content], configured: str) -> str:
    """A URL or only a path, with a final slash. `configured` is what a generator's config says, if anything."""
    paths = [path for path in contents if format_of(path) is HTML]
    pages = {path: contents[path] for path in paths[:: len(paths) // _PAGES_SAMPLED + 1]}
    splits = cache(partial(_splits, site))
    canonicals = ((path, splits(page.canonical or "")) for path, page in pages.items())
    named = _commonest(start for path, found in canonicals for start, file in found if file == path)
    sitemap = contents.get(f"{site.sources}/sitemap.xml", Content()).occurrences[:_PAGES_SAMPLED]
    named = named or _commonest(start for entry in sitemap for start, _ in splits(entry.written))

    # A start that is on most pages comes from the layout, so it is the build's own and no author's mistake.
    on_pages: Counter[str] = Counter()
    links: Counter[str] = Counter()
    home = site.static_file("/")
    for page in pages.values():
        written = [link.written for link in page.occurrences]
        starts = [start for link in written for start, file in splits(link) if file != home]
        on_pages.update(set(starts))
        links.update(starts + ["." for link in written if link[:1] not in "/#" and not urls.scheme_of(link)])
    usual = [start for start, _ in links.most_common() if 2 * on_pages[start] > len(pages)]
    path = next((start for start in usual if start.startswith("/")), "")
    # Some sites link to their translations on other hosts from every page, but not more than to their own pages.
    if usual and urls.has_web_scheme(usual[0]) and links[usual[0]] > links["."]:
        return usual[0]
    address = named or configured
    return address if address and path in ("", _path_of(address)) else path or "/"


def _splits(site: SiteModel, link: str) -> list[tuple[str, str]]:
    """Each start of a link after which a file of the site is named, with that file."""
    is_absolute = urls.has_web_scheme(link)
    link = ((urls.serialise(link) or "") if is_absolute else link).partition("#")[0].partition("?")[0]
    if not link or not (is_absolute or link.startswith("/")) or link.startswith("//"):
        return []
    found = ((link[: at + 1], site.static_file(unquote(link[at:]))) for at in _slashes(link, is_absolute))
    # An "edit this page" link ends in the name of a source, of which the output may hold a copy.
    return [(start, file) for start, file in found if file and not file.endswith((".md", ".txt"))]


def _slashes(link: str, is_absolute: bool) -> Iterator[int]:
    at = link.find("/", link.find("//") + 2 if is_absolute else 0)
    for _ in range(_MAX_FOLDERS):
        if at >= 0:
            yield at
            at = link.find("/", at + 1)


def _commonest(starts: Iterable[str]) -> str:
    return next((start for start, _ in Counter(starts).most_common(1)), "")


def _path_of(address: str) -> str:
    return urls.path_of(address) if urls.has_web_scheme(address) else address
