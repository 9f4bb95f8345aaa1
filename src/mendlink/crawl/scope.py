"""Which URLs belong to a crawl, and which of them are worth reading."""

import re
from collections import Counter
from collections.abc import Iterable

from mendlink import urls
from mendlink.model import Kind
from mendlink.urls.media import may_be_a_page
from mendlink.urls.sessions import without_session_id

MAX_SEGMENTS = 40
MAX_REPEATS = 3
MAX_CALENDAR_STEPS = 120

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
        return urls.domain_of(url) in map(urls.domain_of, self.origins)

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


def is_stylesheet(url: str, kind: Kind) -> bool:
    path = urls.path_of(without_session_id(url)).lower()
    return path.endswith(".css") or (kind is Kind.EMBED and ("css" in path or "style" in path) and may_be_a_page(url))


def is_endless_path(url: str) -> bool:
    """A relative link on a page that is served under any path makes ever deeper ones."""
    segments = [segment for segment in urls.path_of(url).split("/") if segment]
    if len(segments) <= MAX_REPEATS:
        return False
    repeats = Counter(segment for segment in segments if not segment.isdigit())
    return len(segments) > MAX_SEGMENTS or max(repeats.values(), default=0) > MAX_REPEATS


def is_calendar_step(page: str, link: str) -> bool:
    return _DATED.search(link) is not None and _NUMBER.sub("", page) == _NUMBER.sub("", link)
