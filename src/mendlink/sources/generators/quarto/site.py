"""Quarto renders each `a.qmd` to `a.html`, rewrites links to sources, and copies the files that pages refer to."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, cached_property
from urllib.parse import unquote

from mendlink.extract.dates import language_of
from mendlink.model import Content
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import ancestors, is_within, join, parent, relative
from mendlink.sources.generators.quarto import markup
from mendlink.sources.generators.yaml_menus import menu_entries
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingRoute, SiteModel, UnsureAnchors, UnsureRoutes
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, PageStyle, Route, RouteKind, join_route, route_from
from mendlink.sources.resolving.routing import at_path
from mendlink.sources.resolving.templates import mentions

_INPUTS = (".qmd", ".md", ".Rmd", ".rmd", ".ipynb", ".markdown")
_STYLE = PageStyle(".html", extensions=_INPUTS)
_NOT_RENDERED = re.compile(r"(?:^|/)(?:_|(?:README|CLAUDE|AGENTS)\.[Rrq]?md$|renv/)")
_OWN_IDS = r"ref-|refs$|references$|fn(?:ref)?\d|footnotes$|cb\d|tabset-|listing|toc-|TOC$|title-|quarto-|citation$"
_MENU_KEYS = (
    "href",
    "file",
    "contents",
    "section",
    "chapters",
    "appendices",
    "part",
    "menu",
    "left",
    "right",
    "center",
)
_OTHER_OUTPUT = r"_files/.*|\.llms\.md$|\.(?:pdf|docx|pptx|epub|xml|tex|typ)$|-revealjs\.html$"
_WRITES_MARKDOWN = r"""(?:output|results) *[:=] *["']?asis|\bMarkdown\(|^#+ .*(?:`\{?r|\{\{<)|\{\{< *embed"""


def site_model(project: ProjectFiles, config_file: str) -> SiteModel:
    configs = {config_file: project.read_config(config_file)}
    profiles = filter(re.compile(r"_quarto-.+\.ya?ml").fullmatch, sorted(project.files.listing(project.root).files))
    for path in map(project.path, [*configs[config_file].texts("metadata-files"), *profiles]):
        if project.text(path):
            configs[path] = project.read_config(path)
    return _Quarto(project, configs).site


class _Quarto:
    def __init__(self, project: ProjectFiles, configs: dict[str, ConfigTable]) -> None:
        self.project, self.files, self.root = project, project.files, project.root
        self._configs, config = list(configs.values()), next(iter(configs.values()))
        self._menus = [path for path, each in configs.items() if "website" in each or "book" in each]
        self._is_book = any("book" in each for each in self._configs)
        outputs = [name for each in self._configs for name in each.table("project").texts("output-dir")]
        self._outputs = [
            path for name in ("_site", "_book", *outputs) if not is_within(self.root, path := project.path(name))
        ]
        about = config.table("book" if self._is_book else "website")
        self._loose_ends = cache(self._find_loose_ends)
        self.site: SiteModel = SiteModel(
            project=project,
            sources=self.root,
            url=about.text("site-url"),
            base_path=about.text("site-path").strip("/"),
            language=language_of(config.text("lang")),
            find_routes=self._routes,
            static=[Mount(self.root)],
            is_static=lambda file: not file.endswith(_INPUTS),
            owns=self._owns,
            config_documents=self._menus,
            parse=lambda page: menu_entries(page, _page_in_menu) if page.path in self._menus else markup.parse(page),
            includes=self._includes,
            heading_ids=self._heading_ids,
            rewrites_raw_html=True,
            expand=self._expand,
            lookup=self._lookup,
            lookup_reference=lambda source, label, _: self._cross_reference(source, label),
            unsure_routes=[
                UnsureRoutes(
                    evidence.GENERATOR.named("Quarto"), ("/site_libs/", "/search.json", "/llms", "/robots.txt")
                ),
                UnsureRoutes(evidence.GENERATOR.named("Quarto"), when=self._is_other_output),
                UnsureRoutes(evidence.GENERATOR.named("Quarto"), pattern=r"-preview\.html$"),
                UnsureRoutes(evidence.CODE_CELL, when=self._is_named_in_code),
                UnsureRoutes(evidence.OWN_CODE, when=self._may_be_prerendered),
            ],
            unsure_anchors=[
                UnsureAnchors(evidence.GENERATOR.named("Quarto"), _OWN_IDS),
                UnsureAnchors(evidence.CODE_CELL, markup=_WRITES_MARKDOWN),
                lambda missing: missing.once(self._in_a_filter, missing.page),
                UnsureAnchors(evidence.MARKUP.named("a listing"), markup=r"^listing:(?:.*\n){0,50}?.*template:"),
            ],
        )

    def _owns(self, path: str) -> bool:
        is_inside = is_within(path, self.root) and not any(is_within(path, output) for output in self._outputs)
        if not is_inside or path in self._pages or path in self._menus:
            return is_inside
        is_source = re.search(r"(?<!/README)\.(?:qmd|[Rr]md)$|/_[^/]*\.md$", path) is not None
        return is_source or path in self.site.including_pages

    # Routes

    @cached_property
    def _pages(self) -> dict[str, None]:
        inputs = [path for path in self.project.walk(self.root, self._is_apart) if path.endswith(_INPUTS)]
        if self._is_book:
            chapters = {self.project.path(name) for each in self._configs for name in _texts_in(each.get("book"))}
            return dict.fromkeys(path for path in inputs if path in chapters)
        return dict.fromkeys(path for path in inputs if self._is_rendered(relative(path, self.root)))

    def _is_apart(self, path: str) -> bool:
        return path in self._outputs or (self.files.is_folder(path) and "_quarto.yml" in self.files.listing(path).files)

    def _is_rendered(self, name: str) -> bool:
        globs = [glob for each in self._configs for glob in each.table("project").texts("render")]
        wanted = [glob for glob in globs if not glob.startswith("!")]
        if name in wanted:
            return True
        is_left_out = any(_matches(name, glob[1:]) for glob in globs if glob.startswith("!"))
        return (
            not _NOT_RENDERED.search(name)
            and not is_left_out
            and (not wanted or any(_matches(name, g) for g in wanted))
        )

    def _routes(self) -> Iterator[Route]:
        for path in self._pages:
            front, route = self.project.front_matter(path), _STYLE.route(relative(path, self.root))
            if name := front.text("output-file") or front.table("format", "html").text("output-file"):
                route = route_from(route, name if "." in name else name + ".html")
            yield Route(route, RouteKind.PAGE, path)
            for alias in front.texts("aliases"):
                is_file = alias.partition("#")[0].endswith(".html")
                yield Route(
                    join_route(route_from(route, alias.partition("#")[0]), "" if is_file else "/"), RouteKind.REDIRECT
                )
        yield Route("/", RouteKind.REDIRECT)

    def _is_other_output(self, missing: MissingRoute) -> bool:
        """A page's PDF, feed or figures, a book's download, or an image whose extension depends on the format."""
        file = join(self.root, missing.route)
        if self._is_book and re.fullmatch(r"/[^/]+\.(?:pdf|epub|docx)", missing.route):
            return True
        stem = re.sub(_OTHER_OUTPUT, "", file)
        is_of_a_page = stem != file and any(stem + ending in self._pages for ending in _INPUTS)
        return is_of_a_page or any(self.files.is_file(file + ending) for ending in (".png", ".svg", ".jpg"))

    def _is_named_in_code(self, missing: MissingRoute) -> bool:
        text, name = self.project.text(missing.source), missing.route.rpartition("/")[2]
        cells = (cell.partition("```")[0] for cell in re.split(markup.CODE_CELL, text, flags=re.M)[1:])
        return not missing.is_page and any(mentions(cell, name) for cell in cells)

    def _may_be_prerendered(self, missing: MissingRoute) -> bool:
        """What a script or quartodoc writes before or after the pages are rendered."""
        api_docs = (each.table("quartodoc").text("dir", "reference") for each in self._configs if "quartodoc" in each)
        if any(missing.route.startswith(join_route(folder, "/")) for folder in api_docs):
            return True
        stem = re.sub(r"(?:/index)?\.\w+$|/$", "", missing.route).rpartition("/")[2]
        return mentions(self._scripts, stem) or (missing.has_unknown_top and mentions(self._scripts, missing.top))

    @cached_property
    def _scripts(self) -> str:
        commands = [
            line
            for each in self._configs
            for key in ("pre-render", "post-render")
            for line in each.table("project").texts(key)
        ]
        return "\n".join(self.project.text(self.project.path(word)) for line in commands for word in line.split())

    # Links

    def _readers(self, source: str) -> list[str]:
        """The pages in which a file's text ends up. Its links start from there."""
        if source in self._menus:
            return [self.site.config_file]
        return [source] if source in self._pages else self.site.including_pages.get(source, [source])

    def _pages_in_reach(self, source: str) -> Iterator[str]:
        """In a book, `#id` and `@label` may lead to any chapter."""
        yield from self._readers(source)
        yield from self._pages if self._is_book else ()

    def _expand(self, source: str, written: str) -> str | Location:
        if not written.startswith("#"):
            return written
        anchor = unquote(written[1:], errors="replace")
        page = next((page for page in self._pages_in_reach(source) if anchor in self.site.anchors(page)), None)
        return found(page or self._readers(source)[0])._replace(fragment=written[1:])

    def _lookup(self, source: str, link: str) -> Location:
        locations = [self._from_page(page, link) for page in self._readers(source)[:20]]
        location = next((location for location in locations if not location.is_missing), locations[0])
        return (
            Location(location.path, evidence.PARTIAL) if location.is_missing and self._is_unused(source) else location
        )

    def _is_unused(self, source: str) -> bool:
        """Whether no page that we know of renders it. A script or another profile may."""
        return source not in self._pages and source not in self._menus and source not in self.site.including_pages

    def _from_page(self, page: str, link: str) -> Location:
        file = self.site.file_named(page, link)
        if file in self._pages:
            return found(file)
        if not is_within(file, self.root):
            return Location(file, evidence.OUTSIDE_SOURCES if self.files.is_file(file) else evidence.OUTSIDE_PROJECT)
        route = join_route(relative(file, self.root), "/" if link.endswith("/") else "")
        if file.endswith(_INPUTS) and self.files.is_file(file):
            return Location(file, evidence.FILE_FOUND)  # It is copied as it is.
        location = at_path(self.site, page, self.site.prefix + route[1:])
        return Location(file) if location.is_missing and file.endswith(_INPUTS) else location

    def _cross_reference(self, source: str, label: str) -> Location:
        label = label[0].lower() + label[1:]
        for page in self._pages_in_reach(source):
            if label in self.site.anchors(page):
                return found(page)._replace(fragment=label)
        doubt = evidence.PARTIAL if self._is_unused(source) else self._doubt_about_label(source, label)
        return Location(source, doubt or evidence.NO_LABEL.named(label), fragment=label)

    def _doubt_about_label(self, source: str, label: str) -> Explanation | None:
        for page in self._pages_in_reach(source):
            absent, mentioned = self._loose_ends(page)
            if absent:
                return evidence.UNREAD_INCLUDE.named(self.files.shown(absent[0]))
            # One cell with several figures numbers them, and code may print a label.
            if label in mentioned or re.sub(r"-\d+$", "", label) in self.site.anchors(page):
                return evidence.CODE_CELL
        return None

    def _find_loose_ends(self, page: str) -> tuple[list[str], set[str]]:
        """The includes that are missing, and whatever looks like a label but is no reference."""
        texts = self.site.with_includes(page)
        mentioned = {name for text in texts.values() for name in markup.LIKE_A_LABEL.findall(text)}
        return [path for path in texts if not self.files.is_file(path)], mentioned

    # Anchors

    def _includes(self, path: str, text: str) -> Iterator[str]:
        for name in markup.included_names(text):
            # An include in an included file starts from the page, wherever that is.
            tried = [self.site.file_named(path, name), join(parent(parent(path)), name)]
            tried.append(self.project.path(name.lstrip("./")))
            yield self.files.first_file(tried) or tried[0]

    def _in_a_filter(self, page: str) -> Explanation | None:
        folders = (folder for folder in ancestors(parent(page)) if is_within(folder, self.root))
        shared = (join(folder, "_metadata.yml") for folder in folders)
        settings = [(parent(path), self.project.read_config(path)) for path in shared if self.project.text(path)]
        settings += [(parent(page), self.project.front_matter(page))]
        for folder, table in [*settings, *((self.root, each) for each in self._configs)]:
            for name in _texts_in([table.get("filters"), table.table("format", "html").get("filters")]):
                if "Header(" in self.project.text(join(folder, name)):
                    return evidence.MARKUP.named(f"the filter {name}")
        return None

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        yield from markup.heading_ids(content)
        for text in self.site.with_includes(page).values():
            yield from markup.labels(text)


def _page_in_menu(keys: list[str], value: str) -> str | None:
    is_entry = len(keys) > 1 and keys[0] in ("website", "book") and keys[-1] in _MENU_KEYS
    return value if is_entry and value.partition("#")[0].endswith(_INPUTS) and set(value).isdisjoint("*{[") else None


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _matches(name: str, glob: str) -> bool:
    """Quarto looks for a glob in every folder, unless it starts with `/`."""
    pattern = glob.removeprefix("./").strip("/").replace("**/", "")
    starts = ("",) if glob.startswith(("/", "./")) else ("", "*/")
    return any(fnmatchcase(name, start + pattern + end) for start in starts for end in ("", "/*"))
