"""VitePress drops `.md` from a link and puts its base before it; the browser does the rest. Vite imports the images."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import cached_property

from mendlink.extract.dates import language_of
from mendlink.extract.slugs import numbered
from mendlink.hosting.redirects import RedirectRules
from mendlink.model import Content, Kind, Occurrence
from mendlink.sources.config import COMPUTED, ConfigTable
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.bundled.modules import SCRIPTS, Modules, packages_of
from mendlink.sources.generators.bundled.navigation import Entry, descendants, listed
from mendlink.sources.generators.bundled.redirects import redirect_rules
from mendlink.sources.generators.bundled.site import IMAGE, IMAGE_TAG, TAG, BundledSite
from mendlink.sources.generators.dialects import outside_code
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingAnchor, MissingRoute, SiteModel, UnsureAnchors, UnsureRoutes
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, Route, RouteKind
from mendlink.sources.resolving.routing import as_browser
from mendlink.sources.walk import parse_rules

_KEYS = {"title", "description", "base", "srcDir", "themeConfig", "locales", "cleanUrls", "rewrites", "head"}
_SEPARATORS = re.compile(r"""[\s~`!@#$%^&*()\-_+=\[\]{}|\\;:"'“”‘’<>,.?/]+""")
_INCLUDE = re.compile(r"<!--\s*@include:\s*([^\s#{]+?)(?:[#{][^\n>]{0,200}?)?\s*-->")
_FOR_THE_FORGE = re.compile(r"(?i:readme)[^/]*|[A-Z_]{4,}\.md")
_NAVIGATION = "navigation under "


def slug(text: str) -> str:
    plain = re.sub(r"[\x00-\x1f\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.sub(r"^(?=[0-9])", "_", _SEPARATORS.sub("-", plain).strip("-")).lower()


def site_model(project: ProjectFiles, folder: str) -> SiteModel | None:
    configs = (join(folder, stem + ending) for stem in ("config", "config/index") for ending in SCRIPTS)
    return _VitePress(project, project.files.first_file(configs) or folder).site


class _VitePress(BundledSite):
    plain_components = "Badge ClientOnly Teleport Transition VPTeamMembers VPTeamPage VPTeamPageTitle"

    def __init__(self, project: ProjectFiles, config_file: str) -> None:
        super().__init__(project, config_file)
        has_config = self.files.is_file(config_file)
        self._config = config = self.modules.config(config_file, _KEYS) if has_config else ConfigTable()
        self._sources = project.path(config.text("srcDir"))
        self._public = join(self._sources, config.table("vite").text("publicDir", "public"))
        self._excluded = parse_rules(
            self._sources, ["dist/", *(f"/{glob.removeprefix('./')}" for glob in config.texts("srcExclude"))]
        )
        self._has_own_slugs = "slugify" in config.table("markdown", "anchor")
        is_old = re.match(r"\W*[01]\b", packages_of(project).text("vitepress"))
        self.model(
            [config_file] * has_config,
            config_file=config_file,
            sources=self._sources,
            url=config.table("sitemap").text("hostname"),
            base_path=config.text("base", "/"),
            language=language_of(config.text("lang")),
            find_routes=self._routes,
            static=[Mount(self._public)],
            adds_html=True,
            heading_ids=self._heading_ids,
            unsure_routes=[
                UnsureRoutes(evidence.GENERATOR.named("A dynamic route"), when=self._is_dynamic),
                UnsureRoutes(evidence.OWN_CODE, when=self._may_be_rewritten),
                UnsureRoutes(evidence.SOME_PLUGIN, pattern=r"^/llms|\.(?:rss|atom|xml)$"),
                UnsureRoutes(evidence.SOME_PLUGIN, pattern=r"\.md$", when=lambda _: "llms" in self.code),
            ],
            unsure_anchors=[
                UnsureAnchors(evidence.THEME, pattern="VPContent$|app$|fn(?:ref)?\\d|footnote"),
                UnsureAnchors(
                    evidence.OWN_SLUGS, when=lambda missing: self._has_own_slugs and self.is_like_a_heading(missing)
                ),
                UnsureAnchors(evidence.TEMPLATE, markup=r"^#.*(?:\{\{|&\w+;)|\s:id=|^layout: (?!doc|home)"),
                UnsureAnchors(
                    evidence.REWRITTEN.named("VitePress 2"),
                    when=lambda missing: not is_old and self._has_its_slug(missing),
                ),
            ],
        )

    def is_page(self, path: str) -> bool:
        """A README at the top is built like any page, but is written for the forge."""
        is_at_the_top = parent(path) in (self.project.root, self.project.top)
        is_for_the_forge = is_at_the_top and _FOR_THE_FORGE.fullmatch(path.rpartition("/")[2])
        return self._is_built(path) and not (is_for_the_forge and self._name_of(path) != "/index.md")

    def _is_built(self, path: str) -> bool:
        is_source = path.endswith(".md") and is_within(path, self._sources) and not is_within(path, self._public)
        return is_source and "/." not in path[len(self._sources) :] and not self._excluded.ignores(path, False)

    @cached_property
    def _rewrites(self) -> RedirectRules:
        pairs = self._config.table("rewrites").values.items()
        return RedirectRules(
            redirect_rules(((f"/{old}", f"/{new}") for old, new in pairs), self.config_file, "rewrites")
        )

    def _name_of(self, path: str) -> str:
        name = "/" + relative(path, self._sources)
        match = self._rewrites.match(name)
        return match[1] if match and match[1].endswith(".md") else name

    def _routes(self) -> Iterator[Route]:
        for path in filter(self._is_built, self.project.walk(self._sources)):
            stem = self._name_of(path).removesuffix(".md")
            if stem.endswith("/index") or self._config.flag("cleanUrls"):
                yield Route(re.sub(r"/index$", "/", stem), RouteKind.PAGE, path)
            yield Route(stem + ".html", RouteKind.PAGE, path)  # The file has this name even with clean URLs.

    @cached_property
    def _dynamic_starts(self) -> tuple[str, ...]:
        return tuple({route.partition("[")[0] for route in self.site.routes.by_path if "[" in route})

    def _is_dynamic(self, missing: MissingRoute) -> bool:
        return missing.is_page and missing.route.startswith(self._dynamic_starts)

    def _may_be_rewritten(self, missing: MissingRoute) -> bool:
        return self._config.get("rewrites") is COMPUTED and missing.is_page

    def _heading_ids(self, page: str, content: Content) -> Iterator[str]:
        yield from (heading.id for heading in content.headings if heading.id)
        if self._has_own_slugs:
            return
        texts = [
            re.sub(r"\{[.\w][^{}]*\}\s*$", "", each.text) for each in content.headings if not each.id and not each.html
        ]
        yield from numbered(map(slug, texts))
        yield from numbered(slug(re.sub(r"(?<![\w:]):[a-z0-9_+-]+:", "", text)) for text in texts)  # Without emoji.

    def _has_its_slug(self, missing: MissingAnchor) -> bool:
        return slug(missing.anchor) in self.site.anchors(missing.page)

    def unknown_plugins(self) -> Iterator[str]:
        yield from ["its own slugify"] * self._has_own_slugs
        if not self._config and self.code and self.modules.exported(self.config_file) is COMPUTED:
            yield "a computed config"
        yield from (f"a computed {key}" for key in ("rewrites", "srcDir") if self._config.get(key) is COMPUTED)
        yield from (name for name in super().unknown_plugins() if name != "markdown-it-anchor")

    def includes(self, path: str, text: str) -> Iterator[str]:
        for name in (match[1] for match in outside_code(_INCLUDE, text)):
            yield join(self._sources, name[1:]) if name.startswith("@") else join(parent(path), name)

    def entries(self, modules: Modules, file: str) -> Iterator[Entry]:
        config = ConfigTable(modules.exported(file))
        for locale in [config, *(config.table("locales", name) for name in config.table("locales"))]:
            theme = locale.table("themeConfig")
            menus = [theme.get("nav"), listed(theme.get("sidebar")), *theme.table("sidebar").values.values()]
            start: tuple[object, object] = (menus, "")
            for item, base in descendants(start, _items_with_base):
                if isinstance(item, dict) and isinstance(base := item.get("base") or base, str):
                    yield Entry(_NAVIGATION + base, item.get("link"), item.get("text"))

    def role_of(self, link: Occurrence, text: str, at: int) -> str:
        """An attribute such as `{target="_self"}` keeps VitePress from changing a link."""
        end = text.find(")", at, at + 1000)
        is_raw = (
            link.written[:1] in "./" and link.kind is Kind.LINK and text.startswith(("){target=", "){download"), end)
        )
        return TAG if is_raw else super().role_of(link, text, at)

    def link(self, source: str, link: str, role: str) -> Location:
        if role in (IMAGE, IMAGE_TAG):
            if not link.startswith("/"):
                return self.imported(source, link)
            return (
                found(file) if self.files.is_file(file := join(self._sources, link)) else self.with_base(source, link)
            )
        if role == TAG:
            return as_browser(self.site, source, link)
        if role.startswith(_NAVIGATION):
            link = "/" + (role.removeprefix(_NAVIGATION) + link).lstrip("/")
        link = re.sub(r"(?<![^/])index(?:\.md)?$|\.md$", "", link) or "./"
        location = self.with_base(source, link)
        if location.path.endswith("/index.md") and not link.endswith(("/", ".", ".html")):
            # It gets `.html`, so it leads to `a.md` and not to `a/index.md`.
            page = self.with_base(source, link + ".html")
            return location if self._config.flag("cleanUrls") and not page.is_ok else page
        return location


def _items_with_base(pair: tuple[object, object]) -> Iterable[tuple[object, object]]:
    item, base = pair
    if isinstance(item, dict):
        base, item = item.get("base") or base, item.get("items")
    return ((each, base) for each in listed(item))
