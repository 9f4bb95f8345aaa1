"""Tracing each link of a built site to the place in the sources that it came from."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import cache, lru_cache, partial

from mendlink.extract.formats import HTML, format_of
from mendlink.model import Occurrence, Target
from mendlink.sources.built_output import literals
from mendlink.sources.built_output.link_matching import Side, pair_links
from mendlink.sources.built_output.output import BuiltLink, Output, fails, modified_at
from mendlink.sources.built_output.page_matching import Label, PageMatcher
from mendlink.sources.built_output.project import Project, is_prose, kind_of
from mendlink.sources.built_output.wording import LinkedText, letters_in, link_features, unresolved_name
from mendlink.sources.files import file_url, parent, path_in, relative
from mendlink.sources.resolving.routes import Mount
from mendlink.urls import scheme_of

CLOCK_SLACK = 2.0  # Seconds. Some file systems keep times no finer.

_TWINS_COMPARED = 100
_SourceLink = tuple[str, Occurrence]


class Trace:
    """`in_sources` says where links lead by the sources alone."""

    def __init__(self, project: Project, output: Output, in_sources: Mapping[Occurrence, Target]) -> None:
        self._project, self._output, self._in_sources = project, output, in_sources
        self.text_of = lru_cache(maxsize=64)(project.text_of)
        self.is_newer = cache(lambda path: modified_at(path) > output.built_at + CLOCK_SLACK)
        self.copies: dict[str, dict[Occurrence, list[BuiltLink]]] = defaultdict(lambda: defaultdict(list))  # By source.
        self.untraced: dict[str, list[tuple[Occurrence, Target]]] = {}  # By page.
        matcher = PageMatcher(project.sources())
        for page, content in output.contents.items():
            if format_of(page) is HTML or (content.occurrences and kind_of(page) != "page"):
                label = Label(page, relative(page, output.folder), content.title, kind_of(page))
                matcher.add_page(label, set(output.text_of(page, content.occurrences).features()))
        self.sources_on, self.source_of, self.page_of, self.slight, self.candidates = matcher.matches()
        if home := self.source_of.get(f"{output.folder}/index.html"):
            output.site.built_from.append(Mount(parent(home)))
        self.pages_with: dict[str, list[str]] = defaultdict(list)
        for page in output.contents:
            self._trace_page(page)
        self._trace_unresolved()
        self._trace_excerpts()
        self._trace_literals()

    def _trace_page(self, page: str) -> None:
        scanned, sources = self._output.scanned(page), self.sources_on.get(page, [])
        free = dict(zip(scanned.occurrences, scanned.targets, strict=True))
        if sources:
            leads_to = {link: target.url.partition("#")[0] for link, target in free.items()}
            theirs = Side(self._output.text_of(page, free), leads_to, is_source=False)
        taken: set[str] = set()
        for source in sources:
            self.pages_with[source].append(page)
            # In a file that changed since the build, the same words may now lead elsewhere.
            by_context = not self.is_newer(source) and (is_prose(source) or self.source_of.get(page) == source)
            pairs = pair_links(self._side_of(source), theirs, free, by_context=by_context)
            for link, copy in pairs.items():
                # Some generators leave a link that they cannot resolve empty, which is to drop it.
                if copy.written.strip() not in ("", "#") or copy.written == link.written:
                    self._add(source, link, BuiltLink(page, copy, free[copy]))
            for copy in pairs.values():
                free.pop(copy, None)
                taken.add(copy.written)
        # One definition serves many links, and a picture is often a link to itself.
        self.untraced[page] = [(link, target) for link, target in free.items() if link.written not in taken]

    def _side_of(self, source: str) -> Side:
        document = self.text_of(source)
        targets = ((link, self._in_sources.get(link)) for link in document.links)
        files = ((link, path_in(target.url)) for link, target in targets if target and target.url.startswith("file:"))
        pages = {link: file_url(self.page_of[file]) for link, file in files if file in self.page_of}
        return Side(document, pages, is_source=True)

    def _add(self, source: str, link: Occurrence, copy: BuiltLink) -> None:
        is_local = is_prose(source) and not scheme_of(link.written)
        self.copies[source][link].append(self._output.as_local(copy) if is_local else copy)

    # A menu is too short to match a page by, but a link that the build could not resolve keeps its destination.

    def _trace_unresolved(self) -> None:
        origins: dict[tuple[str, str], list[_SourceLink]] = defaultdict(list)
        for source in filter(is_prose, self._project.contents):
            for link in self._project.links_of(source) if source not in self.page_of else ():
                if (target := self._in_sources.get(link)) and fails(target):
                    origins[link.written, letters_in(link.text or link.written)].append((source, link))
        for page, links in self.untraced.items() if origins else ():
            left = []
            for copy, target in links:
                name = unresolved_name(copy) if fails(target) else ""
                found = origins.get((name, letters_in(copy.text)), []) if name else []
                for origin in found[:_TWINS_COMPARED]:
                    self._add(*origin, BuiltLink(page, copy, target))
                left += [] if found else [(copy, target)]
            self.untraced[page] = left

    # Listing pages repeat a few lines of many sources, which is too little to match a page by.

    def _trace_excerpts(self) -> None:
        by_feature: dict[int, dict[_SourceLink, None]] = defaultdict(dict)
        failing: set[int] = set()
        for source in filter(is_prose, self._project.contents):
            for link in self._project.links_of(source):
                copies = self.copies.get(source, {}).get(link, [])[:1]
                for each in (link, *(copy.occurrence for copy in copies)):
                    by_feature[_feature(each)][source, link] = None
                    failing.update([_feature(each)] if copies and copies[0].fails else ())

        @cache
        def by_context(feature: int) -> dict[Hashable, list[_SourceLink]]:
            index = defaultdict(list)
            for source, link in by_feature[feature]:
                for side in _sides(self.text_of(source), link):
                    index[side].append((source, link))
            return index

        for page, links in self.untraced.items():
            # A copy that works matters too, since an edit must not break it.
            asked = [pair for pair in links if fails(pair[1]) or (failing and _feature(pair[0]) in failing)]
            asked = [pair for pair in asked if _feature(pair[0]) in by_feature]
            text, traced = self._output.text_of(page, ()) if asked else None, set()
            for copy, target in asked:
                index = by_context(_feature(copy))
                found = (index[side] for side in _sides(text, copy) if side in index) if text else ()
                if origin := self._only_origin(min(found, key=len, default=[]), target):
                    self._add(*origin, BuiltLink(page, copy, target))
                    traced.add(copy)
            self.untraced[page] = [pair for pair in links if pair[0] not in traced] if traced else links

    def _only_origin(self, origins: list[_SourceLink], target: Target) -> _SourceLink | None:
        """Of several alike, one that is known to fail in the same way will do, since that adds nothing to a report."""
        if len(origins) == 1:
            return origins[0]
        for source, link in origins[:_TWINS_COMPARED]:
            if any(copy.target == target for copy in self.copies.get(source, {}).get(link, [])[:1]):
                return source, link
        return None

    # Layouts, menus and components are in formats that are not read, or in syntax that is not.

    def _trace_literals(self) -> None:
        site = self._output.site
        starts = [site.prefix, *filter(None, [site.address])]
        failing = (link for links in self.untraced.values() for link, target in links if fails(target))
        spellings = {link.written: literals.spellings_of(link.written, starts) for link in failing}
        if not spellings:
            return
        places = literals.find_places(self._project.texts(), set().union(*spellings.values()))
        link_at = cache(self._link_at)
        known = {(path, link) for path, links in self.copies.items() for link in links}

        @cache
        def fitting(written: str, text: str) -> dict[str, list[literals.Place]]:
            """By the source, if it is one with pages of its own. Those of layouts are under the empty name."""
            by_source = defaultdict(list)
            for place in (place for spelling in sorted(spellings[written]) for place in places.get(spelling, ())):
                if place.fits(text) and (place.path, link_at(place)) not in known:
                    by_source[place.path if is_prose(place.path) or place.path in self.page_of else ""].append(place)
            return by_source

        for page, links in self.untraced.items():
            left, text = [], cache(partial(self._output.text_of, page, ()))
            for copy, target in links:
                by_source = fitting(copy.written, copy.text) if fails(target) else {}
                found = [place for path in ("", *self.sources_on.get(page, ())) for place in by_source.get(path, ())]
                if 1 < len(found) <= _TWINS_COMPARED:
                    found = [place for place in found if place.has_context(copy, text().context(copy))]
                if len(found) == 1:
                    path, line, column, written = found[0][:4]
                    shown = self._output.workspace.files.shown(path)
                    link = link_at(found[0]) or Occurrence(shown, line, column, written, copy.text, copy.kind)
                    self.copies[path][link].append(BuiltLink(page, copy, target))
                else:
                    left.append((copy, target))
            self.untraced[page] = left

    def _link_at(self, place: literals.Place) -> Occurrence | None:
        """The link that the file's own reader finds there."""
        links = self.text_of(place.path).links
        before = (link for link in reversed(links) if (link.line, link.column) <= (place.line, place.column))
        return link if (link := next(before, None)) and place.written in link.written else None


def _feature(link: Occurrence) -> int:
    return link_features(link.written, link.text)[0]


def _sides(text: LinkedText, link: Occurrence) -> Iterator[Hashable]:
    before, after = text.context(link)
    yield before, after
    yield from [(before, None)] if len(before) > 1 else ()
    yield from [(None, after)] if after else ()
