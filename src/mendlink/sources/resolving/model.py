"""A site model: all that the resolver needs to know of a generator's sources, a built site or a repository.

Paths of files are those of `sources.files`, and `source` is always the document that has the link.
"""

import re
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, Protocol, TypeVar, TypeVarTuple, cast
from urllib.parse import quote, unquote, urlsplit

from msgspec import Struct, field
from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.formats import ASCIIDOC, HTML, MARKDOWN, RST, Format, format_of
from mendlink.extract.patches import Patch, extract_patched
from mendlink.extract.slugs import github_slug, numbered
from mendlink.hosting.configs import CONFIGS, rules_in
from mendlink.hosting.redirects import RedirectRule, RedirectRules
from mendlink.hosting.static_files import files_tried
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content
from mendlink.sources.files import Files, ancestors, is_within, join, parent, relative
from mendlink.sources.resolving.build_scripts import BuildScripts
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, PageStyle, Route, RouteKind, RouteTable, is_page_like, join_route

MAX_INCLUDED_FILES = 1000

_THEME_FILES = (".css", ".js", ".map", ".ico", ".webmanifest", ".woff", ".woff2", ".ttf", ".eot", ".otf")
_THEME_FOLDER = lazy_regex(r"/(?:(?:assets|css|js|fonts|scss|search|theme)/|[^/]*$)")

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")


class SourceText(NamedTuple):
    """A document that is about to be parsed. `name` is its path as reports give it."""

    path: str
    name: str
    text: str
    format: Format

    def parse(self, patches: Iterable[Patch] = ()) -> Content:
        """`patches` are what the generator's preprocessor does to the text."""
        return extract_patched(self.text, patches, lambda patched: self.format.extract(patched, self.name))


class MissingRoute(NamedTuple):
    site: "SiteModel"
    source: str
    route: str

    @property
    def top(self) -> str:
        return self.route.split("/")[1]

    @property
    def rest(self) -> str:
        """The route without `top`, and without a first slash."""
        return self.route[1:].partition("/")[2]

    @property
    def is_page(self) -> bool:
        return is_page_like(self.route)

    @property
    def has_unknown_top(self) -> bool:
        """Whether nothing of the site starts with the same name."""
        in_static = any(self.site.files.is_folder(join(folder, self.top)) for folder in self.site.static_roots)
        mounted = [mount.path.strip("/").partition("/")[0] for mount in self.site.static if mount.path]
        return self.top not in self.site.routes.top_names and not in_static and self.top not in mounted

    @property
    def is_theme_file(self) -> bool:
        """Whether a theme may have it: a file that a template asks for, or one that is where themes keep theirs."""
        is_from_a_page = self.source in self.site.routes.of_file
        return self.route.endswith(_THEME_FILES) and (not is_from_a_page or _THEME_FOLDER.match(self.route) is not None)


class MissingAnchor(NamedTuple):
    page: str
    anchor: str
    text: str  # That of the page and of all that it includes.
    is_bare: bool  # The page has neither headings nor links, so a template is likely to fill it.
    known: dict[Hashable, Any] | None = None  # The results of `once`, which a site's missing anchors share.

    def once(self, work: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """`work(*arguments)`, done only once. To search a page anew for each missing anchor would be quadratic."""
        known, key = {} if self.known is None else self.known, (work, arguments)
        if key not in known:
            known[key] = work(*arguments)
        return cast("_Result", known[key])


class UnsureRoutes(Struct, frozen=True):
    """Routes that a build may add: those with this `prefix` in which `pattern` is found and for which `when` holds."""

    doubt: Explanation
    prefix: str | tuple[str, ...] = "/"
    pattern: str = ""
    when: Callable[[MissingRoute], object] | None = None

    def __call__(self, missing: MissingRoute) -> Explanation | None:
        matches = missing.route.startswith(self.prefix) and re.search(self.pattern, missing.route)
        return self.doubt if matches and (self.when is None or self.when(missing)) else None


class UnsureAnchors(Struct, frozen=True):
    """Anchors that a build may add: those that start as `pattern` says, in pages in whose text `markup` is found."""

    doubt: Explanation
    pattern: str = ""
    markup: str = ""
    when: Callable[[MissingAnchor], object] | None = None

    def __call__(self, missing: MissingAnchor) -> Explanation | None:
        matches = re.match(self.pattern, missing.anchor) and missing.once(re.search, self.markup, missing.text, re.M)
        return self.doubt if matches and (self.when is None or self.when(missing)) else None


RouteRule = Callable[[MissingRoute], Explanation | None]
AnchorRule = Callable[[MissingAnchor], Explanation | None]


class AsciiDocRules(Protocol):
    """See `sources.asciidoc.links`."""

    def lookup(self, source: str, written: str, role: str) -> str | Location | None: ...

    def anchors(self, page: str) -> frozenset[str]: ...

    def forge_anchors(self, page: str) -> frozenset[str]: ...

    def doubt_about_anchor(self, missing: MissingAnchor) -> Explanation | None: ...


def slugged_headings(*slugs: Callable[[str], str]) -> Callable[[str, Content], Iterable[str]]:
    """The usual `heading_ids`: a heading's own `{#id}`, else its slug, with a number if that is taken.

    Give several functions where versions or options of the generator differ; the ids of each count.
    """

    def heading_ids(page: str, content: Content) -> Iterator[str]:
        yield from (heading.id for heading in content.headings if heading.id)
        for slug in slugs:
            yield from numbered(slug(each.text) for each in content.headings if not each.id and not each.html)

    return heading_ids


class SiteModel(Struct, kw_only=True, dict=True, eq=False):
    """A simple generator gives data only. The functions are for the rules that data cannot state."""

    project: ProjectFiles
    sources: str  # The folder of the pages. A missing route is reported as a path in it.
    url: str = ""  # Where the site is published, or only its path, as the config has it.
    base_path: str = ""  # That path, if the config gives it apart from the URL.
    language: str | None = None

    # Routes
    content: Sequence[Mount] = ()  # The folders of pages, if that is not just `sources` at the root.
    page_style: PageStyle | None = None  # Without it the content has no routes but those of `find_routes`.
    find_routes: Callable[[], Iterable[Route]] = tuple
    static: Sequence[Mount] = ()  # The folders whose files are copied as they are...
    is_static: Callable[[str], bool] = bool  # ...if they pass this test.
    optional_endings: tuple[str, ...] = ()  # What may follow a route without changing it, such as ".html".
    fallback_locales: Collection[str] = ()  # Under these, what is not translated is published in the default language.
    has_other_versions: bool = False  # They are published beside this one.
    find_redirects: Callable[[], Iterable[RedirectRule]] = tuple  # Rules that are in none of the host's configs.

    # Documents. These may run in another process, so only what they return is kept.
    owns: Callable[[str], bool] | None = None  # Which files follow this model; by default, those of the content.
    renders_asciidoc: bool = False  # If not, its AsciiDoc files are read as in a repository.
    config_documents: Sequence[str] = ()  # Files such as a menu, which only this model's `parse` can read.
    parse: Callable[[SourceText], Content] = SourceText.parse
    language_of: Callable[[str], str | None] | None = None
    includes: Callable[[str, str], Iterable[str]] | None = None  # The files that a file with this text takes in.

    # Anchors
    heading_ids: Callable[[str, Content], Iterable[str]] = slugged_headings(github_slug)

    # Links. Each function takes the source and the link.
    links_to_sources: bool = False  # A Markdown link may name a file among the sources, and is then rewritten.
    adds_html: bool = False  # A Markdown link may leave out a page's `.html` on any host.
    rewrites_raw_html: bool = False  # Links in raw HTML are treated like those in Markdown.
    defines_labels: bool = False  # Something gives a destination to Markdown labels that a page does not define.
    expand: Callable[[str, str], str | Location] | None = None  # Fills in templates, or looks up a link by name.
    lookup: Callable[[str, str], Location] | None = None  # For an unescaped path, in place of the usual rules.
    lookup_absolute: Callable[[str, str], Location] | None = None  # For the path of a URL at the site's own address.
    lookup_reference: Callable[[str, str, str], str | Location | None] | None = None  # It also takes the role.
    names_of: Callable[[str, str, str], Iterable[str]] | None = None  # It also takes a file: the ways to link to that.
    asciidoc: AsciiDocRules | None = None  # The workspace gives the usual ones to a model that has none.
    scope: Callable[[str], str] = str  # Sources with the same scope share the results of `lookup`.

    # Mending. Whatever these give is resolved before it is used. A role is empty for a plain link.
    paths_to: Callable[[str, str, str], Iterable[str]] | None = None  # For a file, the old path and the role.
    spell_anchor: Callable[[str, str, str], str] | None = None  # For an anchor, the old one and the role.
    has_hash_routes: bool = False  # Links may be written as `#/page` and `page?id=anchor`.

    # Doubts
    unsure_routes: Sequence[RouteRule] = ()
    unsure_anchors: Sequence[AnchorRule] = ()
    unknown_plugins: Callable[[], Iterable[str]] = tuple  # Whatever may change routes or ids, and is not modelled.

    # For the output of a build whose sources are at hand: the folders whose history shows what the site once had.
    built_from: list[Mount] = field(default_factory=list)

    # Set from the generator's row in the table.
    kind: str = ""  # The value of the `project` setting.
    generator: str = ""  # Its name; empty for a built site and a repository.
    config_file: str = ""

    _anchors: dict[str, frozenset[str]] = field(default_factory=dict)

    @property
    def files(self) -> Files:
        return self.project.files

    def __post_init__(self) -> None:
        self.content = self.content or [Mount(self.sources)]

    @cached_property
    def address(self) -> str | None:
        """Where the site is published, with a final slash. The `base_url` setting overrules the config."""
        url = self._url
        is_local = urls.has_web_scheme(url) and urls.host_of(url) in ("localhost", "0.0.0.0")
        if not urls.has_web_scheme(url) or (is_local and not self.project.settings.base_url):
            # GitHub Pages keeps the site's domain in a static file.
            texts = (self.project.text(join(folder, "CNAME")) for folder in self.static_roots if self.generator)
            url = next((urls.serialise(f"https://{domain}") or "" for text in texts for domain in text.split()), "")
        return urls.origin_of(url) + escaped(self.prefix) if url else None

    @cached_property
    def prefix(self) -> str:
        """The unescaped path that the site is under, with a slash at each end."""
        path = urlsplit(self._url).path if urls.has_web_scheme(self._url) or self._url.startswith("/") else ""
        path = path if self.project.settings.base_url else self.base_path or path
        return unquote(f"/{path.strip('/')}/").replace("//", "/")

    @cached_property
    def _url(self) -> str:
        written = self.project.settings.base_url or self.url
        is_path = written.startswith("/") and not written.startswith("//")
        return written if is_path else urls.serialise("https:" + written if written.startswith("//") else written) or ""

    @cached_property
    def static_roots(self) -> list[str]:
        return [mount.folder for mount in self.static if not mount.path]

    @cached_property
    def routes(self) -> RouteTable:
        routes = list(self.find_routes())
        for folder, path, _ in self.content if self.page_style else ():
            for file in filter(self.is_owner_of, self.project.walk(folder)):
                if (style := self.page_style) and file.endswith(style.extensions):
                    routes.append(Route(join_route(path, style.route(relative(file, folder))), RouteKind.PAGE, file))
        return RouteTable(routes)

    @cached_property
    def redirects(self) -> RedirectRules:
        project = self.project
        above = [folder for folder in ancestors(project.root) if is_within(folder, project.top)]
        # The user named the folder of a built site, so it may be a link to somewhere outside the project.
        read = project.text if self.generator else self.files.text
        folders = dict.fromkeys([*self.static_roots, *above])
        texts = ((name, read(join(folder, name))) for folder in folders for name in CONFIGS)
        rules = [rule for name, text in texts if text for rule in rules_in(name, text)]
        return RedirectRules([*self.find_redirects(), *rules])

    @cached_property
    def build_scripts(self) -> BuildScripts:
        return BuildScripts(self.project)

    @cached_property
    def unknown_rules(self) -> str | None:
        """A few words on what puts a generator's rules in doubt."""
        names = ["a config that cannot be read"] if self.project.config_errors else self.unknown_plugins()
        return next((f"{self.generator} with {name}" for name in names), None)

    def is_owner_of(self, path: str) -> bool:
        return self.owns(path) if self.owns else any(is_within(path, mount.folder) for mount in self.content)

    def pages(self) -> dict[str, str]:
        """The file of each page, by its unescaped path on the site's host."""
        routes = self.routes.by_path.items()
        return {self.prefix + path[1:]: route.file for path, route in routes if route.kind is RouteKind.PAGE}

    def file_named(self, source: str, link: str) -> str:
        """The file that a link would name if it were a path among the sources."""
        return join(self.sources if link.startswith("/") else parent(source), link)

    def static_file(self, route: str) -> str | None:
        for mount in self.static:
            for file in map(mount.file_at, files_tried(route)):
                if file and self.files.is_file(file) and self.is_static(file):
                    return file
        return None

    def static_route(self, file: str) -> str | None:
        routes = filter(None, (mount.route_of(file) for mount in self.static))
        return next(filter(self.static_file, routes), None)

    def url_of(self, file: str) -> str | None:
        """Where a document is published, if that is known."""
        if self.address is None or self.routes.is_draft(file):
            return None
        route = self.routes.of_file.get(file) or re.sub(r"/index\.html$", "/", self.static_route(file) or "")
        return self.address + escaped(route[1:]) if route else None

    def doubt_about(self, source: str, route: str) -> Explanation | None:
        missing = MissingRoute(self, source, route)
        return next(filter(None, (rule(missing) for rule in self.unsure_routes)), None)

    def anchors(self, page: str) -> frozenset[str]:
        """Those of a document, which is read for the purpose if it is not among the inputs."""
        if self.asciidoc and format_of(page) is ASCIIDOC:
            return self.asciidoc.anchors(page)
        if page not in self._anchors:
            content = self.project.content(page) or Content()
            if parts := list(self.included_contents(page)):
                ids = [name for part in (content, *parts) for name in part.ids]
                content = replace(content, ids=ids, headings=[h for part in (content, *parts) for h in part.headings])
            self._anchors[page] = frozenset([*content.ids, *self.heading_ids(page, content)])
        return self._anchors[page]

    def with_includes(self, page: str) -> dict[str, str]:
        """The text of a page and of each file that it includes, however indirectly."""
        texts: dict[str, str] = {}
        waiting = [page]
        while waiting and len(texts) <= MAX_INCLUDED_FILES:
            if (path := waiting.pop()) not in texts:
                texts[path] = self.project.text(path)
                waiting += self.includes(path, texts[path]) if self.includes else ()
        return texts

    def _included_in(self, page: str) -> list[tuple[str, str]]:
        return list(self.with_includes(page).items())[1:] if self.includes and self.project.may_include(page) else []

    def included_contents(self, page: str) -> Iterator[Content]:
        """Included text is read in the format of the page, whatever its file is called."""
        for path, text in self._included_in(page):
            format = own if (own := format_of(path)) in (HTML, MARKDOWN, RST) else format_of(page)
            with suppress(ValueError):
                yield self.parse(SourceText(path, self.files.shown(path), text, format or HTML))

    @cached_property
    def including_pages(self) -> dict[str, list[str]]:
        """The pages that take in each included file."""
        pages: dict[str, list[str]] = {}
        for page in filter(self.project.may_include, self.routes.of_file) if self.includes else ():
            for part, _ in self._included_in(page):
                pages.setdefault(part, []).append(page)
        return pages


def escaped(path: str) -> str:
    return quote(path, safe="/!$&'()*+,;=:@", errors="replace")
