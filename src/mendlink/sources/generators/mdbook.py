"""mdBook: the chapters that SUMMARY.md lists become pages, each `x.md` an `x.html`."""

import re
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import unquote

from mendlink.extract.dates import language_of
from mendlink.extract.formats import MARKDOWN
from mendlink.extract.patches import Patch
from mendlink.model import Content
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.dialects import outside_code
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import SiteModel, UnsureAnchors, UnsureRoutes, slugged_headings
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, PageStyle, Route, RouteKind, join_route
from mendlink.sources.resolving.routing import as_browser
from mendlink.sources.resolving.templates import CHANGES_LINKS
from mendlink.urls.media import media_of

_HELPER = re.compile(r"(?<!\\)\{\{\s*#(\w+)\s+([^{}\n]{1,1000})\}\}")
# Another preprocessor's helper, or the mark of a rule in the Rust Reference.
_OTHER_MARKUP = r"\{\{(?!#(?:include|rustdoc_include|playground|title))|^\w+\[[\w.-]+\]\s*$"
_MAKES_NO_ANCHORS = {"links", "index", "mermaid", "toc", "gettext", "katex", "alerts", "open-on-gh", "linkcheck"}
_MAKES_NO_LINKS = {"admonish", "quiz", "tabs", "svgbob", "graphviz", "plantuml", "emojicodes", "pagetoc", "cmdrun"}
_SOURCE_ENDINGS = (".md", ".htm", ".html", ".rs", ".toml")


def site_model(project: ProjectFiles, config_file: str) -> SiteModel:
    return _MdBook(project, project.read_config(config_file)).site


class _MdBook:
    def __init__(self, project: ProjectFiles, config: ConfigTable) -> None:
        self.project, self.files = project, project.files
        self._html, self._build = config.table("output", "html"), config.table("build")
        self.sources = project.path(config.table("book").text("src", "src"))
        self._summary = join(self.sources, "SUMMARY.md")
        renames_readme = self._build.flag("use-default-preprocessors", True) or "index" in config.table("preprocessor")
        self._style = PageStyle(".html", "index|(?i:readme)" if renames_readme else "index")
        preprocessors = sorted(set(config.table("preprocessor")) - _MAKES_NO_ANCHORS)
        self._link_rewriters = [name for name in preprocessors if name not in _MAKES_NO_LINKS]
        url, domain = self._html.text("site-url"), self._html.text("cname")
        self.site: SiteModel = SiteModel(
            project=project,
            sources=self.sources,
            url=f"https://{domain}/{url.lstrip('/')}" if domain and "://" not in url else url,
            language=language_of(config.table("book").text("language")),
            find_routes=self._routes,
            static=[Mount(self.sources)],
            is_static=lambda file: not file.endswith(".md"),
            owns=self._owns,
            parse=lambda page: page.parse(Patch(*helper.span()) for helper in _HELPER.finditer(page.text)),
            includes=_includes,
            heading_ids=self._heading_ids,
            rewrites_raw_html=True,
            lookup=self._lookup,
            unsure_routes=[
                UnsureRoutes(evidence.THEME, ("/favicon.", "/fonts/")),
                UnsureRoutes(evidence.THEME, when=lambda missing: missing.is_theme_file),
            ],
            unsure_anchors=[
                UnsureAnchors(evidence.PLUGIN.named(name), markup=f"{_OTHER_MARKUP}|```{re.escape(name)}")
                for name in preprocessors
            ],
            unknown_plugins=lambda: filter(CHANGES_LINKS.search, self._link_rewriters),
        )

    def _owns(self, path: str) -> bool:
        if is_within(self.project.root, self.sources):
            return path == self._summary or path in self._chapters
        return is_within(path, self.sources) or is_within(path, self.project.path(self._html.text("theme", "theme")))

    @cached_property
    def _chapters(self) -> dict[str, None]:
        links = MARKDOWN.extract(self.project.text(self._summary), "").occurrences
        return dict.fromkeys(join(self.sources, unquote(link.written.partition("#")[0])) for link in links)

    def _routes(self) -> Iterator[Route]:
        chapters = [path for path in self._chapters if self.files.is_file(path)]
        yield from (Route(self._route(path), RouteKind.PAGE, path) for path in chapters)
        yield from (Route("/", RouteKind.PAGE, path) for path in chapters[:1])
        built = self.project.path(self._build.text("build-dir", "book"))
        for path in self.project.walk(self.sources, lambda path: path == built):
            if path.endswith(".md") and path not in self._chapters and path not in self._includers:
                yield Route(self._route(path), RouteKind.DRAFT, path)
        for old in self._html.table("redirect"):
            if "#" not in old:
                yield Route(join_route(old), RouteKind.REDIRECT)
        yield Route("/print.html", RouteKind.LIST)

    def _route(self, path: str) -> str:
        return self._style.route(relative(path, self.sources))

    @cached_property
    def _includers(self) -> dict[str, str]:
        return {part: page for page in self._chapters for part in self.site.with_includes(page) if part != page}

    def _lookup(self, path: str, link: str) -> Location:
        file = self.site.file_named(path, link)
        if self._is_filled_in(file):
            return Location(file, evidence.GENERATOR.named("mdBook"))
        if path == self._summary:
            return found(file) if self.files.is_file(file) else Location(file)
        if not is_within(file, self.sources) and is_within(file, self.project.top) and self.files.is_file(file):
            return Location(file, evidence.OUTSIDE_SOURCES)
        reader = path if path in self._chapters else self._includers.get(path, path)
        location = as_browser(self.site, reader, link.removesuffix(".md") + ".html" if link.endswith(".md") else link)
        is_a_path = "/" in link or media_of(link) or link.lower().endswith(_SOURCE_ENDINGS)
        if location.is_missing and self._link_rewriters and not is_a_path:
            return Location(file, evidence.REWRITTEN.named(f"The preprocessor {self._link_rewriters[0]}"))
        if location.is_missing and link.endswith(".md"):
            why = evidence.README_RENAMED if file in self._chapters else evidence.NOT_IN_SUMMARY
            return Location(file, why if self.files.is_file(file) else evidence.NO_FILE)
        return location

    def _is_filled_in(self, file: str) -> bool:
        """mdBook makes any missing chapter, but only one that heads a folder is likely to be missing on purpose."""
        is_made = self._build.flag("create-missing", True) and file in self._chapters
        return is_made and not self.files.is_file(file) and self.files.is_folder(file.removesuffix(".md"))

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        # Before 0.5 only ASCII letters were put in lower case.
        slugs = (lambda text: _slug(text).lower(), lambda text: _slug(text).encode().lower().decode())
        yield from slugged_headings(*slugs)(page, content)
        notes = [name.removeprefix("fn:") for name in content.ids if name.startswith("fn:")]
        yield from (prefix + name for name in notes for prefix in ("", "footnote-"))
        here = self.site.routes.of_file.get(page)
        for old in self._html.table("redirect"):
            if "#" in old and join_route(old.partition("#")[0]) == here:
                yield old.partition("#")[2]


def _slug(text: str) -> str:
    without_attributes = re.sub(r"\{[ .][^{}]*\}\s*$", "", text).strip()
    return re.sub(r"\s", "-", re.sub(r"[^\w\s-]", "", without_attributes))


def _includes(path: str, text: str) -> Iterator[str]:
    helpers = outside_code(_HELPER, text)
    return (join(parent(path), each[2].strip().partition(":")[0]) for each in helpers if each[1] == "include")
