"""Which URLs belong to a crawl, and which of them are worth reading."""

import re
from collections import Counter
from collections.abc import Iterable

from mendlink.judge import urls
from mendlink.model import Kind

MAX_SEGMENTS = 40
MAX_REPEATS = 3
MAX_CALENDAR_STEPS = 120

_ASSET = re.compile(
    r"\.(?:a?png|avif|bmp|gif|ico|jpe?g|svgz?|tiff?|webp|m?js|map|json|wasm|woff2?|[ot]tf|eot|mp[34g]|m4[av]|og[gv]|wav"
    r"|webm|mov|avi|pdf|epub|docx?|xlsx?|pptx?|od[pst]|zip|[tg]?gz|bz2|xz|zst|tar|7z|rar|jar|whl|deb|rpm|dmg|exe|msi"
    r"|iso|txt|csv|xml|rss|atom|ics|webmanifest)$",
    re.IGNORECASE,
)
_SESSION_ID = re.compile(r";jsessionid=[^/?#]*|(?<=[?&])(?:phpsessid|jsessionid|aspsessionid\w*)=[^&#]*&?", re.I)
# These names may as well pick a conference's session, so the value must look the part too.
_LIKELY_SESSION_ID = re.compile(r"(?<=[?&])(?:sid|sess(?:ion)?(?:[-_]?id)?)=[0-9a-z-]{26,}(?:&|$)", re.IGNORECASE)
_DATED = re.compile(r"(?<!\d)\d{4}[-/]\d\d?(?!\d)|calendar|[?&](?:year|month|date|day|week)=", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")


class Scope:
    """A host and a path. The seed's twin, on https or with `www`, joins it if the seed redirects there."""

    def __init__(self, seed: str) -> None:
        self.origins = {urls.origin_of(seed)}
        self.folder = _folder_of(seed)

    def follow(self, reached: str) -> None:
        """Moves to where the seed has led, if that is the same site."""
        if self.is_twin(reached):
            self.origins.add(urls.origin_of(reached))
            if not self.holds(reached):
                self.folder = _folder_of(reached)

    def is_twin(self, url: str) -> bool:
        name = urls.host_of(url).removeprefix("www.")
        return any(name == urls.host_of(origin + "/").removeprefix("www.") for origin in self.origins)

    def is_on_host(self, url: str) -> bool:
        return urls.origin_of(url) in self.origins

    def holds(self, url: str) -> bool:
        return self.is_on_host(url) and (urls.path_of(url) + "/").startswith(self.folder)


def widest_first(seeds: Iterable[str]) -> list[str]:
    """The order in which to crawl seeds that may overlap: a page is read once, and must be read for the wider scope."""
    return sorted(seeds, key=lambda seed: len(_folder_of(urls.serialise(seed) or "http://invalid/")))


def _folder_of(url: str) -> str:
    """`/docs` and `/docs/index.html` both mean `/docs/`; `/v1.2` is no file."""
    folder, _, name = urls.path_of(url).rpartition("/")
    return f"{folder}/" if not name or re.search(r"\.[A-Za-z]\w{1,4}$", name) else f"{folder}/{name}/"


def may_be_a_page(url: str) -> bool:
    path = urls.path_of(url)
    return not _ASSET.search(path) and not path.lower().endswith(".css")


def is_stylesheet(url: str, kind: Kind) -> bool:
    path = urls.path_of(url).lower()
    return path.endswith(".css") or (kind is Kind.EMBED and ("css" in path or "style" in path) and may_be_a_page(url))


def without_session_id(url: str, page: str | None = None) -> str:
    """Every answer would otherwise name a whole new site. Only a page's own host can have given it a session."""
    if "=" not in url:
        return url
    address, mark, fragment = url.partition("#")
    plain = _SESSION_ID.sub("", address)
    if page and urls.host_of(page) == urls.host_of(url):
        plain = _LIKELY_SESSION_ID.sub("", plain)
    return plain.rstrip("?&") + mark + fragment if plain != address else url


def is_endless_path(url: str) -> bool:
    """A relative link on a page that is served under any path makes ever deeper ones."""
    segments = [segment for segment in urls.path_of(url).split("/") if segment]
    if len(segments) <= MAX_REPEATS:
        return False
    repeats = Counter(segment for segment in segments if not segment.isdigit())
    return len(segments) > MAX_SEGMENTS or max(repeats.values(), default=0) > MAX_REPEATS


def is_calendar_step(page: str, link: str) -> bool:
    return _DATED.search(link) is not None and _NUMBER.sub("", page) == _NUMBER.sub("", link)
