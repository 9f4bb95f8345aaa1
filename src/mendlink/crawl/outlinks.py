"""Which of a page's links a crawl could follow, and what the page says about them and itself. No I/O."""

from collections.abc import Container
from typing import NamedTuple

from mendlink import urls
from mendlink.crawl.novelty import PageText
from mendlink.crawl.scope import Scope, is_stylesheet
from mendlink.extract.page import Page
from mendlink.model import Content, Document, Kind, Scanned
from mendlink.urls.media import may_be_a_page
from mendlink.urls.routes import route_page


class Outlinks(NamedTuple):
    """No link here has a fragment, but for the hash routes of a page that a browser drew."""

    url: str
    text: PageText
    links: dict[str, Kind]  # All of them.
    unread: dict[str, bool]  # The site's own pages and stylesheets, each with whether it is a stylesheet.
    nofollow: set[str]  # Those of `unread` that are marked so wherever the page has them.
    nofollow_page: bool
    noindex: bool
    other_canonical: str  # The path and query of another page that it names as its canonical address.


class OutlinkReader:
    """A mark that the seed has cannot tell content from the rest, and is ignored."""

    def __init__(self, scope: Scope, asked: Container[str]) -> None:
        self._scope, self._asked = scope, asked
        self._ignores_rel = False
        self.ignored_marks: list[str] = []

    def read(self, scanned: Scanned, content: Content, page: Page | None, *, is_seed: bool) -> Outlinks:
        document, marked = scanned.document, content.always_nofollow
        links: dict[str, Kind] = {}
        followed: set[str] = set()
        may_be_read: set[str] = set()
        for occurrence, target in zip(scanned.occurrences, scanned.targets, strict=True):
            if not target.finding:
                route = route_page(target.url, is_docsify=page.is_docsify) if page and page.rendered else None
                url = (route and route_page(route)) or target.url.partition("#")[0]  # `#/` is the page itself.
                links.setdefault(url, occurrence.kind)
                # A preview is often drawn at an address that looks like a page's, such as `/og?title=Tides`.
                if occurrence.kind is not Kind.EMBED or occurrence.written not in content.images:
                    may_be_read.add(url)
                if marked and occurrence.written not in marked:
                    followed.add(url)
        unread: dict[str, bool] = {}
        for url, kind in links.items():
            if url in may_be_read and url not in self._asked and self._scope.is_on_host(url):
                is_style = is_stylesheet(url, kind)
                if is_style or (self._scope.holds(url) and may_be_a_page(url)):
                    unread[url] = is_style
        nofollow = unread.keys() - followed if marked else set()
        if is_seed:
            self.ignored_marks = ["noindex"] * content.noindex + ["nofollow"] * content.nofollow_page
            self._ignores_rel = bool(nofollow) and all(is_style or url in nofollow for url, is_style in unread.items())
        return Outlinks(
            document.source,
            PageText.of(page or Page(), document.source, noindex=content.noindex),
            links,
            unread,
            set() if self._ignores_rel else nofollow,
            content.nofollow_page and "nofollow" not in self.ignored_marks,
            content.noindex and "noindex" not in self.ignored_marks,
            self._other_canonical(document),
        )

    def _other_canonical(self, document: Document) -> str:
        """A staging site's canonical links name the production host, and a careless template's the home page."""
        if not document.canonical or not urls.is_web(document.canonical):
            return ""
        own, named = urls.target_of(document.source), urls.target_of(document.canonical)
        is_believable = self._scope.is_on_host(document.canonical) and named not in ("/", self._scope.folder)
        return named if named != own and (is_believable or "?" in own) else ""
