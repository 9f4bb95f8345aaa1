"""Judging the links of a document against a site model."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import filterfalse
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.formats import ASCIIDOC, CSS, HTML, MARKDOWN, MDX, Format, format_of
from mendlink.lazy_regex import lazy_regex
from mendlink.model import MAX_REDIRECTS, Content, Finding, Occurrence, Reason, Target, Verdict
from mendlink.model.documents import WITHOUT_DESTINATION
from mendlink.sources.files import file_url, join, parent
from mendlink.sources.resolving import evidence, routing
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found, has_anchors
from mendlink.sources.resolving.model import MissingAnchor, SiteModel, SourceText
from mendlink.sources.resolving.references import RAW_HTML, with_raw_html_apart
from mendlink.urls.fragments import anchor_of, has_anchor
from mendlink.urls.typos import with_scheme_corrected

_FOUND, ANCHOR_FOUND = evidence.FILE_FOUND.finding(), evidence.ANCHOR_FOUND.finding()
_THEME_IDS = lazy_regex(r"comments?(?:-\d+)?|disqus_thread|(?:main-)?content|main|footer|header|toc|search|__.*")
_PLAIN = lazy_regex(r"(?!(?i:https?)?//)[\w./-]{0,2000}+(?:#[\w.:-]{0,2000}+)?")
_TRIMMED = " \t\n\r\f"  # A browser keeps a no-break space, which `str.strip` would drop.
_IN_FRAGMENT = "!#$%&'()*+,/:;=?@[\\]^{|}"
# Any other may be a placeholder, or need trimming or quoting, even if the page has just such an id.
_LITERAL_ANCHOR = lazy_regex(r"[\w.:-]{1,2000}", re.ASCII)
_PLAIN_FRAGMENT = lazy_regex(r"[!#-;=?-_a-~]*")


class _AnchorTargets(dict[str, Target]):
    """The targets that lead to the anchors of one page, each made when it is first asked for."""

    def __init__(self, url: str, anchors: frozenset[str]) -> None:
        self.url, self.anchors = url, anchors

    def __missing__(self, anchor: str) -> Target:
        target = self[anchor] = Target(_with_fragment(self.url, anchor), ANCHOR_FOUND)
        return target


class _ScopeCache(NamedTuple):
    targets: dict[str, Target]  # By destination.
    pages: dict[str, _AnchorTargets | None]  # By destination without its fragment.


class Resolver:
    """`remap(source, target)` gives the local target that stands for a web link, if there is one."""

    def __init__(self, site: SiteModel, remap: Callable[[str, Target], Target | None] = lambda *_: None) -> None:
        self.site, self._files, self._remap = site, site.files, remap
        self._settings = site.project.settings
        self._scopes: defaultdict[tuple[str, str | None], _ScopeCache] = defaultdict(lambda: _ScopeCache({}, {}))
        self._locations: dict[tuple[str, str], Location] = {}
        self._pages: dict[str, _AnchorTargets] = {}
        self._shared: dict[Target, Target] = {}
        self._on_the_web = lru_cache(maxsize=4096)(urls.resolve)  # Translations and versions repeat their links.
        self._without_fragment = cache(self._describe)
        self._redirecting_page = cache(site.project.redirecting_page)
        self._chain: list[str] = []  # The pages whose refresh is being followed.
        self._whole_text = cache(self._read_whole_text)
        self._known: dict[Hashable, Any] = {}

    def parse(self, path: str, text: str, format: Format) -> Content:
        site = self.site
        content = site.parse(SourceText(path, self._files.shown(path), text, format))
        if not site.generator:
            return content
        language = content.language or (site.language_of and site.language_of(path)) or site.language
        content = replace(content, language=language)
        has_raw_html = format in (MARKDOWN, MDX) and not site.rewrites_raw_html
        return with_raw_html_apart(content, text, from_root_too=site.links_to_sources) if has_raw_html else content

    def resolve(self, source: str, written: str, base: str | None = None) -> Target:
        """Where a destination leads. `base` is the document's `<base>`."""
        if urls.is_hidden_email(written):
            return Target(written, urls.IS_HIDDEN_EMAIL)
        if expand := self.site.expand:
            if isinstance(expanded := expand(source, written), Location):
                return self.target(expanded, expanded.fragment)
            written, base = expanded, new if base and isinstance(new := expand(source, base), str) else base
        if base or not _PLAIN.fullmatch(written):
            return self._resolve_unusual(source, written, base)
        link, _, fragment = written.partition("#")
        return self.target(self._locate(source, link), fragment)

    def references(self, source: str, content: Content) -> Iterator[tuple[Occurrence, Target]]:
        """Those of `content.references` that are links in this site, and where they lead."""
        asciidoc = self.site.asciidoc if format_of(source) is ASCIIDOC else None
        lookup = asciidoc.lookup if asciidoc else self.site.lookup_reference
        for role, occurrence in ((reference.role, reference.occurrence) for reference in content.references):
            if role in WITHOUT_DESTINATION:
                continue
            if role == RAW_HTML:
                link, _, fragment = occurrence.written.strip().partition("#")
                location = routing.as_browser(self.site, source, unquote(link.partition("?")[0], errors="replace"))
                yield occurrence, self.target(location, fragment)
            elif isinstance(result := lookup and lookup(source, occurrence.written, role), Location):
                yield occurrence, self.target(result, result.fragment)
            elif result:
                yield occurrence, self.resolve(source, result)

    def targets(self, source: str, links: Sequence[str], base: str | None = None) -> list[Target]:
        """`resolve` for all the links of a document, each worked out once a scope."""
        known, pages = self._scopes[self.site.scope(source), base]
        own = []  # Where these lead depends on the document, and not just on its scope.
        for written in filterfalse(known.__contains__, links):
            # Most links of a large site lead to one more anchor of a page that an earlier link has found.
            link, _, fragment = written.partition("#")
            page = pages.get(link)
            if page is not None and fragment in page.anchors and _LITERAL_ANCHOR.fullmatch(fragment):
                known[written] = page[fragment]
            else:
                known[written] = target = self.resolve(source, written, base)
                if page is None and target.finding is ANCHOR_FOUND and link[:1] not in ("?", " "):
                    pages[link] = self._pages.get(target.url.partition("#")[0])
            if link[:1] in "? ":
                own.append(written)
        targets = list(map(known.__getitem__, links))
        for written in own:
            del known[written]
        pages.pop("", None)
        return targets

    def file_at(self, source: str, link: str) -> str | None:
        """The file that a plain path leads to, if it is there. It needs no document's content."""
        if not _PLAIN.fullmatch(link) or urls.is_hidden_email(link):
            return None
        location = self._locate(source, link)
        return location.path if location == found(location.path) else None

    def anchor_urls(self, page: str, fragments: set[str]) -> tuple[set[str], set[str]]:
        """The URLs for those fragments that are anchors of the page as they are written, and the other fragments."""
        named = fragments - {""}
        if not (named and self._settings.anchors and has_anchors(page)):
            return set(), fragments
        anchors, url = set(filter(_LITERAL_ANCHOR.fullmatch, named & self.site.anchors(page))), file_url(page)
        return {f"{url}#{anchor}" for anchor in anchors}, fragments - anchors

    def _locate(self, source: str, link: str) -> Location:
        if not link:
            return found(source)
        key = (self.site.scope(source), link)
        if (location := self._locations.get(key)) is None:
            location = routing.locate(self.site, source, link)
            is_import = location.is_missing and format_of(source) is CSS
            if is_import and (doubt := self.site.project.bundlers.doubt_about_import(source, link)):
                location = Location(join(parent(source), link), doubt)
            self._locations[key] = location
        return location

    def _resolve_unusual(self, source: str, written: str, base: str | None) -> Target:
        if urls.has_web_scheme(written):
            return self._resolve_absolute(source, self._on_the_web(written))
        if _is_absolute(written):
            # `//host` takes the scheme of the page.
            page = (base if base and urls.scheme_of(base) else self.site.address) if written[:1] == "/" else None
            return self._resolve_absolute(source, urls.resolve(written, page if page and urls.is_web(page) else None))
        if with_scheme_corrected(written) or urls.is_placeholder(written) or len(written) > urls.MAX_URL_LENGTH:
            return urls.resolve(written)
        if base and urls.is_placeholder(base):
            return Target(written, evidence.BASE_IS_PLACEHOLDER.finding())
        if base and _is_absolute(base):
            return self._resolve_absolute(source, urls.resolve(written, urls.resolve(base).url))
        link, _, fragment = re.sub(r"[\t\r\n]", "", written.strip(_TRIMMED)).partition("#")
        link, mark, query = link.partition("?")
        if format_of(source) is HTML:
            link = link.replace("\\", "/")
        if base and not link.startswith("/"):
            link = _under_base(re.split("[?#]", base)[0], link)
        location = self._locate(source, unquote(link, errors="replace"))
        return self.target(location if location.evidence else Location(location.path + mark + query, None), fragment)

    def _resolve_absolute(self, source: str, target: Target) -> Target:
        if not target.finding and (local := self._remap(source, target)):
            return local
        if (own := self.site.address) is None or target.finding:
            return target
        # A site's own pages link to it with either scheme.
        address, _, fragment = target.url.partition("#")
        if not (address.partition("?")[0].partition(":")[2] + "/").startswith(own.partition(":")[2]):
            return target
        location = routing.at_own_address(self.site, source, unquote(urls.path_of(address), errors="replace"))
        return self.target(location, fragment) if location else target

    def target(self, location: Location, fragment: str) -> Target:
        """`fragment` is as it is written."""
        (url, finding), page = self._without_fragment(location), location.page
        if page and (onward := self._after_refresh(page, fragment)):
            finding = onward
        elif fragment and page and self._settings.anchors:
            if url not in self._pages:
                self._pages[url] = _AnchorTargets(url, self.site.anchors(page))
            if fragment in self.site.anchors(page):
                return self._pages[url][fragment]
            if self._settings.checks_anchor(_with_fragment(url, fragment)):
                finding = self._judge_fragment(page, fragment)
        target = Target(_with_fragment(url, fragment), finding)
        return self._shared.setdefault(target, target)

    def _after_refresh(self, page: str, fragment: str) -> Finding | None:
        """What is found where an immediate meta refresh leads. None if the page itself is to be judged."""
        stub = self._redirecting_page(page) if self.site.kind != "repository" else None
        # GitHub shows HTML as text, and a page that reloads itself is still there to be read.
        if stub is None or self._chain[-1:] == [page] or fragment in self.site.anchors(page):
            return None
        if page in self._chain or len(self._chain) >= MAX_REDIRECTS:
            return evidence.REDIRECT_LOOP.named(self._files.shown(page)).finding()
        link, _, own_fragment = (stub.redirects_to or "").partition("#")
        self._chain.append(page)
        try:
            end = self.resolve(page, f"{link}#{fragment}" if fragment and not own_fragment else link, stub.base).finding
        finally:
            self._chain.pop()
        if end is None or end.verdict is Verdict.SKIPPED:
            return None  # It leaves the site, and is checked as the page's own link.
        if end.reason is Reason.MISSING_FILE:
            return evidence.BAD_REDIRECT.named(link[:200]).finding()
        # A script beside the refresh may map old anchors to new ones, as mdBook's does.
        return None if end.reason is Reason.MISSING_ANCHOR and "<script" in self._files.text(page).lower() else end

    def _describe(self, location: Location) -> tuple[str, Finding | None]:
        path, why = location.path, location.evidence
        if why is None or why is evidence.FILE_FOUND:
            return (file_url(path), _FOUND) if why else (path, None)
        if why is evidence.NO_FILE and self._files.listing(parent(path)).is_dangling(path.rpartition("/")[2]):
            why = evidence.DANGLING_SYMLINK
        elif why is evidence.NO_FILE and (twin := self._files.in_other_case(path)):
            why = evidence.OTHER_CASE.named(self._files.shown(twin))
        return file_url(path), why.finding(self._files.shown(path), location.fragment)

    def _judge_fragment(self, page: str, fragment: str) -> Finding:
        """For one that is not among the page's anchors as it is written."""
        name, anchors = fragment.partition(":~:")[0], self.site.anchors(page)
        # The forge's prefix is not in the sources, but a link may have it.
        if has_anchor(anchors, name) or has_anchor(anchors, name.removeprefix("user-content-")):
            return ANCHOR_FOUND
        if anchor_of(fragment) is None:
            return _FOUND
        anchor = unquote(name, errors="replace")
        return (self._doubt_about_anchor(page, anchor) or evidence.NO_ANCHOR).finding(self._files.shown(page), anchor)

    def _doubt_about_anchor(self, page: str, anchor: str) -> Explanation | None:
        site, content = self.site, self.site.project.content(page)
        if content is None or content.dynamic:
            return evidence.DYNAMIC_PAGE if content else evidence.UNREADABLE_PAGE
        if site.asciidoc and format_of(page) is ASCIIDOC:
            return site.asciidoc.doubt_about_anchor(MissingAnchor(page, anchor, "", False))
        if site.generator and page not in site.routes.of_file:
            return None if site.static_route(page) else evidence.PARTIAL
        text, unread = self._whole_text(page) if site.generator else ("", None)
        if unread:
            return evidence.UNREAD_INCLUDE.named(self._files.shown(unread))
        if site.generator and _THEME_IDS.fullmatch(anchor):
            return evidence.THEME
        missing = MissingAnchor(page, anchor, text, not (content.headings or content.occurrences), self._known)
        return next(filter(None, (rule(missing) for rule in site.unsure_anchors)), None)

    def _read_whole_text(self, page: str) -> tuple[str, str | None]:
        """That of a page with all that it includes, and the first included file that cannot be read."""
        texts = self.site.with_includes(page)
        unread = (path for path in texts if not self._files.is_file(path) or not self.site.project.holds(path))
        return "\n".join(texts.values()), next(unread, None)


def _with_fragment(url: str, fragment: str) -> str:
    if _PLAIN_FRAGMENT.fullmatch(fragment):
        return f"{url}#{fragment}" if fragment else url
    return f"{url}#{quote(fragment, safe=_IN_FRAGMENT, errors='replace')}"


def _under_base(base: str, link: str) -> str:
    """A relative link as it would have to be written on a page without this <base>."""
    if base.rpartition("/")[2] in (".", ".."):
        base += "/"
    return base[: base.rfind("/") + 1] + link if link else base


def _is_absolute(written: str) -> bool:
    return urls.scheme_of(written) is not None or written.lstrip().startswith("//")
