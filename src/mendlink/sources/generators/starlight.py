"""Starlight, on Astro, leaves every link as it is written, without its base. Only images are looked up as files."""

import re
from collections.abc import Iterator
from functools import cached_property

from mendlink.extract.slugs import github_slug
from mendlink.hosting.redirects import RedirectRule
from mendlink.sources.config import COMPUTED, ConfigTable
from mendlink.sources.files import is_within, join, relative
from mendlink.sources.generators.bundled.modules import SCRIPTS, Modules
from mendlink.sources.generators.bundled.navigation import Entry, listed, tables_in
from mendlink.sources.generators.bundled.redirects import RoutingCode
from mendlink.sources.generators.bundled.site import IMAGE, BundledSite
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import Location
from mendlink.sources.resolving.model import MissingRoute, SiteModel, UnsureAnchors, UnsureRoutes, slugged_headings
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, Route, RouteKind, join_route
from mendlink.sources.resolving.routing import as_browser

_KEYS = {"site", "base", "integrations", "redirects", "trailingSlash", "srcDir", "markdown"}
_PAGES = (".md", ".mdx", ".markdown", ".mdown", ".mkdn", ".mkd")
# Plugins that make pages: the usual folder, and the option that names another. With none, pages may be anywhere.
_PLUGINS = {
    "starlight-blog": ("blog", "prefix"),
    "starlight-typedoc": ("api", "output"),
    "starlight-openapi": ("api", "base"),
    "starlight-(?:changelogs|versions)|injectRoute": ("changelog", None),
    "starlight-obsidian": ("notes", "output"),
    "starlight-tags": ("tags", "tagsPagesPrefix|tagsIndexSlug"),
}
_OUTPUT = re.compile(r"""\b(?:output|base|prefix|pattern|tagsPagesPrefix|tagsIndexSlug): *["'`]/?([\w./-]+)""")
_NOT_A_FOLDER = r"""\b(?:{})\b(?:\s*[,}}]|:(?! *(["'`])/?[\w-][\w./-]*\1\s*[,}}]))"""
_SLUG, _LINK = "slug", "link"


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    is_starlight = "@astrojs/starlight" in project.text(config_file)
    return _Starlight(project, config_file).site if is_starlight else None


def _heading_slug(text: str) -> str:
    # SmartyPants has made a dash of `--`, and Astro before version 6 drops a final hyphen.
    return github_slug(re.sub(r"(?<= )--(?= )", "", text)).removesuffix("-")


_heading_ids = slugged_headings(github_slug, _heading_slug)


class _Starlight(BundledSite):
    parts = r"src/(?:content|components)/(?!.*README).*\.mdx?"
    plain_components = (
        "Aside Badge Card CardGrid Code FileTree Icon Image LinkButton LinkCard Picture Steps TabItem Tabs"
    )

    def __init__(self, project: ProjectFiles, config_file: str) -> None:
        super().__init__(project, config_file)
        self._config = config = self.modules.config(config_file, _KEYS)
        options = _options(self.modules, config_file)
        self._src = project.path(config.text("srcDir", "src"))
        self._docs, self._pages = join(self._src, "content/docs"), join(self._src, "pages")
        self._locales = [name for name in options.table("locales") if name != "root"]
        self._default = (
            "" if "root" in options.table("locales") else options.text("defaultLocale", "".join(self._locales[:1]))
        )
        self._default = self._default if self._default in self._locales else ""
        is_file = config.table("build").text("format") in ("file", "preserve")
        self._suffix = ".html" if is_file else "" if config.text("trailingSlash") == "never" else "/"
        routing_code = RoutingCode(self.modules, config_file, config)
        self.model(
            [config_file],
            sources=self._docs,
            url=config.text("site"),
            base_path=config.text("base", "/"),
            find_routes=self._routes,
            static=[Mount(project.path(config.text("publicDir", "public")))],
            optional_endings=() if is_file else ("/", "/index.html"),
            fallback_locales=() if options.get("locales") is not COMPUTED else self._language_folders(),
            find_redirects=self._redirects,
            heading_ids=lambda page, content: ["_top", *_heading_ids(page, content)],
            unsure_routes=[
                UnsureRoutes(evidence.SOME_PLUGIN, pattern=r"^/(?:llms|sitemap|pagefind/)|rss\.xml$"),
                UnsureRoutes(evidence.SOME_PLUGIN, when=self._is_from_a_plugin),
                UnsureRoutes(evidence.GENERATOR.named("A dynamic route"), when=self._is_dynamic),
                UnsureRoutes(evidence.OWN_CODE, when=lambda missing: missing.is_page and self._has_own_loader),
                UnsureRoutes(evidence.OWN_CODE, when=lambda missing: routing_code.names(missing.route)),
            ],
            unsure_anchors=[UnsureAnchors(evidence.THEME, pattern="tab-|starlight_|footnote-label|user-content-fn")],
        )

    def is_page(self, path: str) -> bool:
        return path.endswith(_PAGES) and (is_within(path, self._docs) or is_within(path, self._pages))

    def _language_folders(self) -> list[str]:
        return [name for name in self.files.listing(self._docs).folders if re.fullmatch(r"[a-z]{2}(?:-\w+)?", name)]

    def _route(self, name: str) -> str:
        name = re.sub(r"(?:^|/)index$", "", name.strip("/"))
        return join_route(name + self._suffix) if name else "/"

    def _routes(self) -> Iterator[Route]:
        names = {}
        for path in self.project.walk(self._docs):
            if path.endswith((*_PAGES, ".mdoc")) and not path.rpartition("/")[2].startswith("_"):
                front, parts = self.project.front_matter(path), relative(path, self._docs).rpartition(".")[0].split("/")
                kind = (
                    RouteKind.DRAFT if front.flag("draft") else RouteKind.PAGE if self.is_page(path) else RouteKind.FILE
                )
                name = front.text("slug") or "/".join(map(github_slug, parts))
                names[name] = Route(self._route(name), kind, path)
        yield from names.values()
        # What is not translated is published in the default language.
        for name, route in names.items():
            top, _, rest = name.partition("/")
            if top == self._default or (not self._default and top not in self._locales):
                for other in (f"{locale}/{rest if self._default else name}" for locale in self._locales):
                    yield route._replace(path=self._route(other))
        for path in self.project.walk(self._pages, lambda path: "/_" in path[len(self._pages) :]):
            name = relative(path, self._pages).rpartition(".")[0]
            at = join_route(name) if path.endswith(SCRIPTS) else self._route(name)
            yield Route(at, RouteKind.PAGE if self.is_page(path) else RouteKind.FILE, path)

    def _redirects(self) -> Iterator[RedirectRule]:
        def as_pattern(path: str) -> str:
            return re.sub(r"\[(\w+)\]", r":\1", re.sub(r"\[\.\.\.\w+\]", ":splat", path))

        redirects = self._config.table("redirects")
        for old in redirects:
            new = redirects.text(old) or redirects.table(old).text("destination")
            yield RedirectRule(
                join_route(as_pattern(old)).replace(":splat", "*"), as_pattern(new), self.files.shown(self.config_file)
            )

    @cached_property
    def _dynamic(self) -> list[tuple[str, str]]:
        """How the routes of each dynamic page start and end."""
        routes = (route for route in self.site.routes.by_path if "[" in route)
        return [(route.partition("[")[0], route.rpartition("]")[2].removesuffix(self._suffix)) for route in routes]

    def _is_dynamic(self, missing: MissingRoute) -> bool:
        route = missing.route.rstrip("/")
        return any(f"{route}/".startswith(start) and route.endswith(end) for start, end in self._dynamic)

    @cached_property
    def _plugins(self) -> list[tuple[str, str | None]]:
        return [plugin for name, plugin in _PLUGINS.items() if re.search(rf"(?i)\b{name}", self.code)]

    @cached_property
    def _has_unplaced_plugin(self) -> bool:
        """Whether a plugin's folder is not known, or is computed."""
        return any(not option or re.search(_NOT_A_FOLDER.format(option), self.code) for _, option in self._plugins)

    @cached_property
    def _plugin_folders(self) -> tuple[str, ...]:
        """Where plugins that make pages put them: by default, or by one of their options."""
        defaults = [folder for folder, _ in self._plugins]
        return tuple(map(join_route, defaults + _OUTPUT.findall(self.code))) if defaults else ()

    def _is_from_a_plugin(self, missing: MissingRoute) -> bool:
        route = "/" + missing.rest if missing.top in self._locales else missing.route
        folders = [folder for folder in self._plugin_folders if folder.rstrip("/") != self.site.prefix.rstrip("/")]
        is_in_a_folder = any(is_within(route, folder) for folder in folders)
        return is_in_a_folder or (self._has_unplaced_plugin and missing.has_unknown_top)

    @cached_property
    def _has_own_loader(self) -> bool:
        names = (join(self._src, stem + ending) for stem in ("content.config", "content/config") for ending in SCRIPTS)
        code = self.modules.code(*filter(self.files.is_file, names))
        return "generateId" in code or ("loader" in code and "docsLoader" not in code)

    def unknown_plugins(self) -> Iterator[str]:
        yield from ["its own loader"] * self._has_own_loader
        yield from super().unknown_plugins()

    def entries(self, modules: Modules, file: str) -> Iterator[Entry]:
        for item in tables_in({"items": _options(modules, file).get("sidebar")}):
            yield from (Entry(_SLUG, each) for each in listed(item.get("items")))
            yield from (Entry(role, item.get(role), item.get("label")) for role in (_SLUG, _LINK))

    def link(self, source: str, link: str, role: str) -> Location:
        if role in (_SLUG, _LINK):
            is_file = self.site.static_file(join_route(link)) is not None
            route = join_route("" if is_file else self._default, re.sub(r"(?:^|/)index$", "", link))
            if role == _SLUG and link.startswith(("/", ".")):
                return Location(join(self._docs, link), evidence.PARTIAL)
            return self.with_base(source, route)
        if role == IMAGE and not link.startswith("/"):
            location = self.imported(source, link)
            return served if not location.is_ok and (served := as_browser(self.site, source, link)).is_ok else location
        is_outside = link.startswith("/") and link != "/" and not f"{link}/".startswith(self.site.prefix)
        if is_outside and self.with_base(source, link).is_ok:
            is_sure = not re.search(r"\bbase:[^,\n]*\?", self.code)  # It may be chosen by the environment.
            why = evidence.NO_BASE if is_sure else evidence.OUTSIDE_PREFIX
            return Location(join(self._docs, link), why.named(self.site.prefix))
        return as_browser(self.site, source, link)


def _options(modules: Modules, file: str) -> ConfigTable:
    return ConfigTable(next((call.options for call in modules.calls(file, "starlight")), None))
