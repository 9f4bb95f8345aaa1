"""One address for a page that the site links to with ever new session ids. No I/O."""

from collections import defaultdict
from collections.abc import Callable

from msgspec import structs

from mendlink.model import Scanned, Target
from mendlink.urls.sessions import has_session_id, likely_session_id, without_session_id

_MIN_ADDRESSES = 3


class SessionAddresses:
    """The first spelling of a page's address stands for the later ones, so no URL is asked for that nobody wrote."""

    def __init__(self, is_own: Callable[[str], bool]) -> None:
        self._is_own = is_own
        self._first: dict[str, str] = {}
        self._ids: set[str] = set()

    def merged(self, scanned: Scanned) -> Scanned:
        page = scanned.document.source
        self._first.setdefault(self._page_of(page), page)
        written = dict.fromkeys(t.url.partition("#")[0] for t in scanned.targets if "=" in t.url and not t.finding)
        links = [link for link in written if has_session_id(link) and self._is_own(link)]
        self._learn(page, links)
        # A link without an id is always asked for as it is: the page may fail without one.
        firsts = {link: self._first.setdefault(key, link) for link in links if (key := self._page_of(link)) != link}
        if not firsts:
            return scanned

        def first_spelling(target: Target) -> Target:
            url, mark, fragment = target.url.partition("#")
            return Target(firsts[url] + mark + fragment) if url in firsts and not target.finding else target

        return structs.replace(scanned, targets=list(map(first_spelling, scanned.targets)))

    def _page_of(self, url: str) -> str:
        return without_session_id(url, likely_too=bool(self._ids) and likely_session_id(url) in self._ids)

    def _learn(self, page: str, links: list[str]) -> None:
        """`session_id=…` may pick a talk. A visitor's session has one value, which many of a page's links carry."""
        carriers: defaultdict[str, set[str]] = defaultdict(set)
        for link in links:
            if found := likely_session_id(link):
                carriers[found].add(link)
        if len(carriers) == 1:
            ((found, addresses),) = carriers.items()
            if len(addresses) >= _MIN_ADDRESSES and found != likely_session_id(page):
                self._ids.add(found)
