"""The routes, redirects and links of a Next.js application, on which Nextra and Fumadocs build."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

from mendlink.hosting.redirects import RedirectRule
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, relative
from mendlink.sources.generators.bundled.components import MARKDOWN_ENDINGS
from mendlink.sources.generators.bundled.modules import SCRIPTS
from mendlink.sources.generators.bundled.navigation import tables_in
from mendlink.sources.generators.bundled.redirects import RoutingCode, redirect_rules
from mendlink.sources.generators.bundled.site import IMAGE, IMAGE_TAG, TAG, BundledSite
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.location import Location
from mendlink.sources.resolving.model import MissingAnchor, MissingRoute, SiteModel, UnsureAnchors, UnsureRoutes
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, Route, RouteKind, join_route, route_from
from mendlink.sources.resolving.routing import as_browser

_KEYS = {"basePath", "trailingSlash", "redirects", "rewrites", "i18n", "output", "reactStrictMode", "images"}
_GROUP = re.compile(r"/(?:\([^/]*\)|@[^/]*)(?=/|$)")
_LOCALE_FOLDER = re.compile(r"^/\[(?:lang|locale|lng|language)\]")
_METADATA = r"/(?:favicon\.ico|robots\.txt|manifest\.\w+|(?:apple-)?icon[\w.]*|\w+-image[\w.]*)$|^/_next/|^/llms"
# A catch-all page with one of these shows the content, and so has no other routes.
_SHOWS_CONTENT = re.compile(r"\bimportPage\b|\.getPage\(")


def without_groups(route: str) -> str:
    return _GROUP.sub("", route) or "/"


class NextSite(BundledSite):
    """The generator sets `content`, and `locales` with the default first, before it calls `next_model`."""

    has_bracketed_ids = True
    parts = r"(?:src/)?(?:content|components)/.*\.mdx"

    def __init__(self, project: ProjectFiles, config_file: str) -> None:
        super().__init__(project, config_file)
        self.next_file = self.files.first_file(project.path("next.config" + ending) for ending in SCRIPTS)
        self.next = self.modules.config(self.next_file, _KEYS) if self.next_file else ConfigTable()
        self.app, self.pages = (self.folder(name) for name in ("app", "pages"))
        self._routing_code = RoutingCode(self.modules, self.next_file, self.next)
        self.content: list[Mount] = []
        self.locales: list[str] = []

    def folder(self, name: str) -> str:
        return path if self.files.is_folder(path := self.project.path(name)) else self.project.path(f"src/{name}")

    def next_model(self, navigation_files: Iterable[str], **data: Any) -> SiteModel:
        return self.model(
            navigation_files,
            sources=self.content[0].folder,
            base_path=self.next.text("basePath", "/"),
            content=self.content,
            find_routes=self._routes,
            static=[Mount(self.project.path("public"))],
            optional_endings=("/",),
            find_redirects=self._redirects,
            language_of=lambda path: self._place(path)[0].partition("-")[0].lower() or None,
            unsure_routes=[
                UnsureRoutes(evidence.GENERATOR.named("Next.js"), pattern=_METADATA),
                UnsureRoutes(evidence.GENERATOR.named("A dynamic route"), when=self._is_dynamic),
                UnsureRoutes(evidence.OWN_CODE, when=self._is_named_in_code),
                *data.pop("unsure_routes", ()),
            ],
            unsure_anchors=[
                UnsureAnchors(evidence.THEME, pattern="footnote-label|user-content-fn"),
                self._in_the_default_language,
                *data.pop("unsure_anchors", ()),
            ],
            **data,
        )

    def is_page(self, path: str) -> bool:
        in_app = is_within(path, self.app) and path.endswith(("/page.md", "/page.mdx"))
        return in_app or (
            path.endswith(MARKDOWN_ENDINGS) and any(is_within(path, each.folder) for each in self.content)
        )

    # Routes

    def name_in_site(self, name: str) -> str:
        """For the path of a file in a content folder, without its ending and locale."""
        return name

    def _place(self, path: str) -> tuple[str, str]:
        """A page's locale, which is a folder or a second ending, and its route without that."""
        mount = max(
            (each for each in self.content if is_within(path, each.folder)), key=lambda m: len(m.folder), default=None
        )
        if mount is None:
            return "", ""
        name, locale = relative(path, mount.folder).rpartition(".")[0], ""
        if name.partition("/")[0] in self.locales and "/" in name:
            locale, _, name = name.partition("/")
        elif name.rpartition(".")[2] in self.locales and "." in name:
            name, _, locale = name.rpartition(".")
        return locale, join_route(mount.path, re.sub(r"(?:^|/)index$", "", self.name_in_site(name)))

    def _routes(self) -> Iterator[Route]:
        # The pages router resolves a relative link against the path without its final slash.
        slash = "/" if self.next.flag("trailingSlash") and self.content[0].folder != self.pages else ""
        default = "".join(self.locales[:1])
        paths = [path for mount in self.content for path in self.project.walk(mount.folder) if self.is_page(path)]
        pages = [(*self._place(path), path) for path in paths if not is_within(path, self.app)]
        pages += [("", route, path) for route, path in self.own_pages if "[" not in route]
        own = [(join_route(locale, route), path) for locale, route, path in pages]
        # Middleware adds a locale, and what is not translated is shown in the default language.
        shared = [(route, path) for locale, route, path in pages if locale in ("", default)]
        others = [(join_route(locale, route), path) for locale in ["", *self.locales] for route, path in shared]
        for route, path in own + others:
            kind = RouteKind.PAGE if path.endswith(MARKDOWN_ENDINGS) else RouteKind.FILE
            yield Route(route.rstrip("/") + slash or "/", kind, path)

    @cached_property
    def own_pages(self) -> list[tuple[str, str]]:
        """The route and the file of each page that Next.js finds by itself."""
        found = []
        for path in self.project.walk(self.app, lambda path: "/_" in path[len(self.app) :]):
            folder, _, name = path[len(self.app) :].rpartition("/")
            if name.partition(".")[0] in ("page", "route"):
                found.append((without_groups(folder), path))
        for path in self.project.walk(self.pages):
            if path.endswith(SCRIPTS) and not path.rpartition("/")[2].startswith("_"):
                found.append((path[len(self.pages) :].rpartition(".")[0].removesuffix("/index"), path))
        return [(_LOCALE_FOLDER.sub("", route) or "/", path) for route, path in found]

    @cached_property
    def _dynamic(self) -> list[list[str]]:
        starts = {join_route(mount.path).rstrip("/") for mount in self.content}
        return [
            route.split("/")[1:]
            for route, path in self.own_pages
            if "[" in route
            and not (route.partition("/[")[0] in starts and _SHOWS_CONTENT.search(self.project.text(path)))
            and not self._is_not_found_page(path)
        ]

    def _is_not_found_page(self, path: str) -> bool:
        text = self.project.text(path)
        return "notFound()" in text and "params" not in text

    def _is_dynamic(self, missing: MissingRoute) -> bool:
        names = (missing.rest if missing.top in self.locales else missing.route).strip("/").split("/")
        return any(_matches(pattern, names) for pattern in self._dynamic)

    def _redirects(self) -> Iterator[RedirectRule]:
        base = self.site.prefix.rstrip("/")
        for kind in "redirects", "rewrites":
            rules = (each for each in tables_in(self.next.get(kind)) if "has" not in each)
            pairs = [(each.get("source"), each.get("destination")) for each in rules]
            for rule in redirect_rules(pairs, self.files.shown(self.next_file or ""), kind):
                is_local = rule.target.startswith("/") and not rule.is_fallback
                yield rule._replace(target=base + rule.target) if is_local else rule

    def _is_named_in_code(self, missing: MissingRoute) -> bool:
        route = "/" + missing.rest if missing.top in self.locales else missing.route
        # Many sites also serve the Markdown of each page. A rule that is known has had its say.
        if route.endswith(MARKDOWN_ENDINGS) and not self.site.routes.find(route.rpartition(".")[0]):
            return False
        return not self.site.redirects.match(route) and self._routing_code.names(route)

    def _in_the_default_language(self, missing: MissingAnchor) -> Explanation | None:
        """A link without a locale is judged in its page's language, but a reader may be sent to another."""
        locale, route = self._place(missing.page)
        default = self.site.routes.find(route) if locale else None
        is_there = default and default.file != missing.page and missing.anchor in self.site.anchors(default.file)
        # A link within the page keeps its language.
        return evidence.IN_DEFAULT_LANGUAGE if is_there and f"](#{missing.anchor})" not in missing.text else None

    # Links

    def page_or_folder(self, stem: str, *others: str) -> str | None:
        """What a menu means by a name without its locale and ending. `others` are further files to try."""
        locales = ["", *(f".{locale}" for locale in self.locales)]
        pages = [stem + locale + ending for locale in locales for ending in MARKDOWN_ENDINGS]
        return self.files.first_file([*pages, *others]) or (stem if self.files.is_folder(stem) else None)

    def not_listed(self, stem: str, doubt: Explanation | None) -> Location:
        nothing = evidence.NO_SUCH_NAME.named(f"page or folder {self.files.shown(stem)}")
        return Location(stem, doubt or self.why_absent(stem) or nothing)

    def link(self, source: str, link: str, role: str) -> Location:
        if role == IMAGE:
            return self.with_base(source, link) if link.startswith("/") else self.imported(source, link)
        if role == IMAGE_TAG or (role == TAG and self.site.prefix != "/"):
            return as_browser(self.site, source, link)
        locale = self._place(source)[0]
        if (
            locale
            and link.startswith("/")
            and self.site.routes.find(route := route_from("/", f"/{locale}{link}").rstrip("/"))
        ):
            link = route
        return self.with_base(source, link)


def _matches(pattern: list[str], names: list[str]) -> bool:
    for number, part in enumerate(pattern):
        if "[..." in part:
            return number < len(names) or part.startswith("[[")
        if number >= len(names) or (part != names[number] and "[" not in part):
            return False
    return len(pattern) == len(names)
