"""Made-up addresses that a host should treat as it would treat a link, were the link dead."""

import re

from mendlink import urls
from mendlink.judge.url_pattern import UrlPattern
from mendlink.lazy_regex import lazy_regex
from mendlink.urls.media import Media, media_of

_INDEX = lazy_regex(r"(?:index|default)\.\w+", re.IGNORECASE)
_EXTENSION = lazy_regex(r"\.[A-Za-z][A-Za-z0-9]{0,4}$")
_DECORATION = lazy_regex(
    r"(?:utm_\w+|ref(?:errer|_\w+)?|\w*clid|mc_\w+|_\w+|source|src|via|from|si|lang\w*|hl|locale|amp)(?:=.*)?"
)
_LIKE_AN_ID = lazy_regex(r"^\d+$|\d{3}|^(?=.*\d)[\w-]{5,}$|[a-z][A-Z].*[A-Z]|\.(?:php|aspx?|cgi|jsp|cfm|pl)$")
_SEARCHES = lazy_regex(r"[?&](?:s|q|query|search\w*|keywords?|term)=", re.IGNORECASE)
_NAMES_A_PAGE = lazy_regex(r"[?&](?:\w*id|p|page|title|article|post|item|name|slug|q|s)=|=\d+(?:&|$)", re.IGNORECASE)
_LISTING = lazy_regex(
    r"(?i)/(?:tags?|tagged|categor(?:y|ies|ia|ie)|kategorie|labels?|topics?|authors?|archives?|collections?|brands?"
    r"|jobs|careers|vacancies|events|calendar|agenda|termine|filter|search)/"
)
_VIEWER = lazy_regex(r"(?i)/(?:blob|tree|blame|edit|view|viewer|preview|wiki|packages?|tags?|topics?)/")
# Programs are named so, as Chart.js is, and applications have pages about them.
_MAY_NAME_A_PROGRAM = lazy_regex(r"(?i)\.(?:[cm]?js|css|json|map|txt|xml|wasm)$")
_PLACE_OF_A_FILE = lazy_regex(
    r"(?i:/_?(?:assets?|static|dist|build|public|js|javascripts?|scripts?|css|styles?|stylesheets|vendor|libs?|chunks"
    r"|bundles?|next|nuxt|astro|data|files|downloads?|uploads)/)"
    r"|[.-](?:min|bundle|chunk|(?=[a-z]*[\dA-Z])\w{8,32})\.\w+$"
    r"|^/(?:main|app|index|bundle|styles?|scripts?|sw|manifest|robots|sitemap|feed)\.\w+$"
)


def is_home(url: str) -> bool:
    path = urls.path_of(url)
    return path == "/" or _INDEX.fullmatch(path, 1) is not None


def path_section(url: str) -> UrlPattern:
    """The same folder and extension. A folder's index stands for the folder, so its siblings are other folders."""
    folder, _, name = urls.path_of(url).rpartition("/")
    ending = ""
    if not name or _INDEX.fullmatch(name):
        ending = "/" + name
        folder, _, name = folder.rpartition("/")
    elif extension := _EXTENSION.search(name):
        name, ending = name[: extension.start()], extension[0]
    return UrlPattern(_origin(url), f"{folder}/{{}}{ending}", name.isdigit())


def query_section(url: str) -> UrlPattern | None:
    """The same path with other values, unless the query only says where the reader came from or the like."""
    path, _, query = urls.target_of(url).partition("?")
    pairs = [pair.partition("=") for pair in query.split("&") if pair and not _DECORATION.fullmatch(pair)]
    if not pairs:
        return None
    pattern = "&".join(f"{name}={{}}" if equals else "{}" for name, equals, _ in pairs)
    return UrlPattern(_origin(url), f"{path}?{pattern}", any(value.isdigit() for _, _, value in pairs))


def id_section(url: str) -> UrlPattern | None:
    """The same last part under another id, if a folder above it looks like one."""
    parts = path_section(url).pattern.split("/")
    name = next(n for n, part in enumerate(parts) if "{}" in part)
    chosen = next((n for n in reversed(range(1, name)) if _LIKE_AN_ID.search(parts[n])), None)
    if chosen is None:
        return None
    numeric = parts[chosen].isdigit()
    parts[chosen] = "{}"
    return UrlPattern(_origin(url), "/".join(parts), numeric)


def names_a_picture(url: str) -> bool:
    return media_of(urls.path_of(url)) is Media.IMAGE


def is_surely_a_file(url: str) -> bool:
    """Unlike an application's route that only ends like one, such as `/package/chart.js`."""
    path = urls.path_of(url)
    if media_of(path) is None or _VIEWER.search(path):
        return False
    return not _MAY_NAME_A_PROGRAM.search(path) or _PLACE_OF_A_FILE.search(path) is not None


def names_a_listing(url: str) -> bool:
    return _LISTING.search(urls.path_of(url)) is not None


def query_names_a_page(url: str) -> bool:
    return _NAMES_A_PAGE.search(url) is not None


def is_search(url: str) -> bool:
    return _SEARCHES.search(url) is not None


def same_place(one: str, other: str) -> bool:
    """Whether two addresses differ only as a host's tidying would make them."""
    return _tidied(one) == _tidied(other)


def is_within(url: str, folder: str) -> bool:
    return _tidied(url).startswith(_tidied(folder) + "/")


def _tidied(url: str) -> str:
    path = re.sub(r"(?:/(?:index|default))?\.(?:html?|php|aspx?)$", "", urls.path_of(url).lower())
    return urls.domain_of(url) + path.rstrip("/")


def _origin(url: str) -> str:
    """With the link's credentials, without which every probe would be turned away."""
    return "/".join(url.split("/", 3)[:3])
