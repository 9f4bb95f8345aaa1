"""A site whose generator hands images to a bundler, and treats links in Markdown and in tags differently."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import unquote

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.formats import CSS, HTML, MARKDOWN, MDX, SVG, format_of
from mendlink.extract.positions import Lines
from mendlink.model import Content, Heading, Kind, Occurrence, Reference
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.bundled.components import Components
from mendlink.sources.generators.bundled.modules import Modules, imported_file
from mendlink.sources.generators.bundled.navigation import Entry, Navigation
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingAnchor, MissingRoute, SiteModel, SourceText
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import is_page_like
from mendlink.sources.resolving.routing import as_browser
from mendlink.sources.resolving.templates import CHANGES_LINKS, letters, mentions

# The roles of links in a page. Those of the navigation are the model's own.
IMAGE, TAG, IMAGE_TAG, COMPONENT = "image", "html link", "html image", "component"

_BRACKETED_ID = re.compile(r"\[#([^\[\]]+)\]\s*$")
_STYLESHEET = re.compile(r"(?:(?:src|app|pages|styles|components|\.vitepress/theme)/.*|[^/]*)\.css")
_PLUGIN = re.compile(r"(?i)\b(?:remark|rehype|markdown-it|astro-|starlight-)(?!Plugins)[\w/-]{1,100}")
_KEEPS_LINKS = re.compile(
    r"(?i)external|auto-?link|valid|check|rehype-?slug|sidebar|nav|card|preview|heading-?(?:id|$)"
)
# The code of a Markdown plugin that changes a link's destination.
_SETS_LINKS = re.compile(r"\b(?:node|link|properties)\.(?:url|href)\b|\blink_open\b|attrSet\(.href")


class BundledSite(ABC):
    """A generator subclasses it, and calls `model` with its data."""

    plain_components: ClassVar[str] = ""  # Those that add no anchors.
    has_bracketed_ids: ClassVar[bool] = False  # `## Heading [#id]`
    reads_md_as_mdx: ClassVar[bool] = False
    parts: ClassVar[str] = ""  # A pattern for other Markdown that the site shows, at addresses that are not known.

    def __init__(self, project: ProjectFiles, config_file: str) -> None:
        self.project, self.files, self.config_file = project, project.files, config_file
        self.modules = Modules(project)
        self.components = Components(project, self.plain_components.split())

    def model(self, navigation_files: Iterable[str], **data: Any) -> SiteModel:
        self.navigation = Navigation(self.modules, navigation_files, self.entries)
        data["unsure_anchors"] = [*data.get("unsure_anchors", ()), self.components, self._in_another_page]
        data["unsure_routes"] = [*data.get("unsure_routes", ()), self._under_another_base, self._is_made_by_the_build]
        self.site: SiteModel = SiteModel(
            project=self.project,
            owns=self._owns,
            config_documents=self.navigation.files,
            parse=self._parse,
            includes=self.includes,
            rewrites_raw_html=True,  # `_parse` sets it apart.
            lookup=lambda source, link: self._lookup(source, link, ""),
            lookup_reference=self._lookup_reference,
            paths_to=self.paths_to,
            unknown_plugins=self.unknown_plugins,
            **data,
        )
        return self.site

    # What a generator says

    @abstractmethod
    def is_page(self, path: str) -> bool: ...

    @abstractmethod
    def entries(self, modules: Modules, file: str) -> Iterable[Entry]:
        """Those of one of the navigation's files, and of what that imports."""

    @abstractmethod
    def link(self, source: str, link: str, role: str) -> Location:
        """For an unescaped path in a page or in the navigation. A Markdown link has no role."""

    def role_of(self, link: Occurrence, text: str, at: int) -> str:
        """For the link at this offset in a page's text."""
        written = link.written.strip()
        is_path = written[:1] not in "#?" and not written.startswith("//") and urls.scheme_of(written) is None
        if not is_path or urls.is_placeholder(written) or len(written) > urls.MAX_URL_LENGTH:
            return ""
        if not text.startswith("<", at):
            return IMAGE if link.kind is Kind.EMBED else ""
        return IMAGE_TAG if link.kind is Kind.EMBED else COMPONENT if text[at + 1 : at + 2].isupper() else TAG

    def includes(self, path: str, text: str) -> Iterable[str]:
        return self.components.includes(path, text)

    def unknown_plugins(self) -> Iterator[str]:
        names = filter(CHANGES_LINKS.search, _PLUGIN.findall(self.code))
        yield from (name for name in names if not _KEEPS_LINKS.search(name))
        if re.search(r"Plugins\b|\bmd\.", self.code) and _SETS_LINKS.search(self.code):
            yield "a Markdown plugin of its own for links"

    @cached_property
    def code(self) -> str:
        """That of the config."""
        return self.modules.code(self.config_file)

    # What it may use

    def with_base(self, source: str, link: str) -> Location:
        return as_browser(self.site, source, self.site.prefix + link[1:] if link.startswith("/") else link)

    def imported(self, source: str, link: str) -> Location:
        """An image that the bundler imports: from beside the page, or by an alias."""
        file = join(parent(source), link)
        if existing := file if self.files.is_file(file) else imported_file(self.project, source, link):
            return found(existing)
        doubt = evidence.BUNDLER_ALIAS if link.startswith(("@", "~")) else self.project.why_absent(file)
        return Location(file, doubt or evidence.NO_FILE)

    def why_absent(self, stem: str) -> Explanation | None:
        """The reason to expect that the build makes a page or a folder of this name."""
        return next(filter(None, (self.project.why_absent(stem + ending) for ending in (".mdx", "/index.mdx"))), None)

    # Documents

    def _owns(self, path: str) -> bool:
        if format_of(path) in (HTML, CSS, SVG):
            is_source = is_within(path, self.project.root) and _STYLESHEET.fullmatch(relative(path, self.project.root))
            return bool(is_source) or self._is_static(path)
        is_part = is_within(path, self.project.root) and re.fullmatch(self.parts, relative(path, self.project.root))
        return path in self.navigation or self.is_page(path) or bool(is_part)

    def _is_static(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self.site.static_roots)

    def _parse(self, page: SourceText) -> Content:
        if page.path in self.navigation:
            return self.navigation.parse(page)
        if page.format not in (MARKDOWN, MDX):
            return page.parse()
        content, lines = (page._replace(format=MDX) if self.reads_md_as_mdx else page).parse(), Lines(page.text)
        roles = [
            (self.role_of(each, page.text, lines.offset(each.line, each.column)), each) for each in content.occurrences
        ]
        return replace(
            content,
            occurrences=[each for role, each in roles if not role],
            references=content.references + [Reference(role, each) for role, each in roles if role],
            headings=list(map(_with_bracketed_id, content.headings)) if self.has_bracketed_ids else content.headings,
        )

    # Links

    def _lookup_reference(self, source: str, written: str, role: str) -> Location:
        link, _, fragment = written.strip().partition("#")
        link = unquote(link.partition("?")[0], errors="replace")
        return self._lookup(source, link, role)._replace(fragment=fragment)

    def _lookup(self, source: str, link: str, role: str) -> Location:
        if format_of(source) in (HTML, CSS, SVG):
            if self._is_static(source):
                return as_browser(self.site, source, link)
            is_public = link.startswith("/") and not self.files.is_file(self.project.path(link))
            return self.with_base(source, link) if is_public else self.imported(source, link)
        location = self.link(source, link, role)
        if location.is_missing and not self.site.routes.of_file:
            return Location(location.path, evidence.NO_PAGES)
        if not location.is_missing or source in self.navigation:
            return location
        for page in self.site.including_pages.get(source, ()):
            if self.link(page, link, role).is_ok:
                return Location(location.path, evidence.RIGHT_WHERE_INCLUDED.named(self.files.shown(page)))
        if self.site.unknown_rules and self._names_something(source, link):
            return Location(location.path, evidence.REWRITTEN.named(self.site.unknown_rules))
        return location

    def paths_to(self, file: str, old: str, role: str) -> Iterator[str]:
        """The spellings to try first: for the navigation an address or its end, and for a static file its address."""
        if role in ("", IMAGE, IMAGE_TAG, TAG, COMPONENT):
            route = self.site.static_route(file) if old.startswith("/") else None
            yield from [route, self.site.prefix + route[1:]] if route else ()
        elif route := self.site.routes.of_file.get(file):
            route = route if old.endswith(".html") else route.removesuffix(".html")
            for spelling in [route] if old.endswith("/") else [route.rstrip("/"), route]:
                ends = (spelling[slash.end() :] for slash in re.finditer("/", spelling))
                yield from ("/" * old.startswith("/") + end for end in ends)

    def _names_something(self, source: str, link: str) -> bool:
        """Whether it is right as a path among the sources, or with the site's base before it."""
        stems = [self.site.file_named(source, link), join(self.project.top, link)]
        tried = [stem + ending for stem in stems for ending in ("", ".md", ".mdx", "/index.md", "/index.mdx")]
        is_there = self.files.first_file(tried) or (not is_page_like(link) and self.files.is_folder(stems[0]))
        return bool(is_there) or self.with_base(source, link).is_ok

    def _is_made_by_the_build(self, missing: MissingRoute) -> Explanation | None:
        stems = (mount.file_at(missing.route.rstrip("/")) for mount in self.site.content if missing.is_page)
        return next(filter(None, map(self.why_absent, filter(None, stems))), None)

    def _under_another_base(self, missing: MissingRoute) -> Explanation | None:
        """A config often chooses its base by a variable of the environment."""
        is_named = self.site.prefix == "/" and missing.has_unknown_top and mentions(self.code, missing.top)
        is_chosen = is_named and re.search(r"\bbase(?:Path)?\b(?!: *[\"'])", self.code)
        return (
            evidence.OTHER_PREFIX.named(missing.top)
            if is_chosen and self.site.routes.find("/" + missing.rest)
            else None
        )

    def _in_another_page(self, missing: MissingAnchor) -> Explanation | None:
        for page in self.site.including_pages.get(missing.page, ()):
            if missing.anchor in self.site.anchors(page):
                return evidence.RIGHT_WHERE_INCLUDED.named(self.files.shown(page))
        return None

    def is_like_a_heading(self, missing: MissingAnchor, pattern: str = "") -> bool:
        """Whether some way to make a slug may give the anchor for a heading in which `pattern` is found."""
        anchors = {_unaccented(missing.anchor), _unaccented(missing.anchor.rstrip("0123456789"))}
        return not anchors.isdisjoint(missing.once(self._unaccented_headings, missing.page, pattern))

    def _unaccented_headings(self, page: str, pattern: str) -> set[str]:
        parts = [self.project.content(page) or Content(), *self.site.included_contents(page)]
        headings = (each for part in parts for each in part.headings)
        return {_unaccented(each.text) for each in headings if re.search(pattern, each.text) and not each.id}


def _unaccented(text: str) -> str:
    return letters(unicodedata.normalize("NFKD", text))


def _with_bracketed_id(heading: Heading) -> Heading:
    declared = _BRACKETED_ID.search(heading.text)
    return replace(heading, text=heading.text[: declared.start()].rstrip(), id=declared[1]) if declared else heading
