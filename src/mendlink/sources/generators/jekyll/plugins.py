"""What a Jekyll site's plugins and theme may add to it."""

import re
from collections.abc import Iterator
from functools import cached_property

from mendlink.sources.config import ConfigTable
from mendlink.sources.files import join
from mendlink.sources.generators.jekyll.liquid import without_raw
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.evidence import Explanation
from mendlink.sources.resolving.model import MissingRoute, RouteRule, UnsureRoutes
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import join_route
from mendlink.sources.resolving.templates import CHANGES_LINKS, mentions

_ON_GITHUB_PAGES = {"jekyll-optional-front-matter", "jekyll-readme-index", "jekyll-relative-links", "jekyll-paginate"}
_MAKES_LISTS = re.compile(r"archives|paginate-v2|tagging|categor|author|datapage|Generator")
_LISTS = r"/(?:tags?|categor(?:y|ies)|authors?|archives?|topics?|series)/[^/]+/?$"
_LISTS += r"|/page/?\d+/?$|/\d{4}(?:/\d\d?){0,2}/?$"
_MAKES_ASSETS = re.compile(
    r"jekyll[-_](?:assets|picture|responsive|webp|thumbnail|minibundle|postfiles|vite|imagemagick)"
)
_MAKES_LANGUAGES = re.compile(r"polyglot|multiple-languages")
_MODELLED = {"jekyll-relative-links", "jekyll-redirect-from"}
_SETS_ADDRESSES = re.compile(
    r"""\[["'](?:permalink|slug)["']\]\s*(?:\|\|)?=[^=]|def (?:url\w*|generate_id|convert)\b"""
)
_LIQUID_TAGS = {"if", "elsif", "else", "unless", "case", "when", "for", "assign", "capture", "raw", "comment", "link"}
_LIQUID_TAGS |= {"highlight", "post_url", "include", "include_relative", "include_cached", "gist", "break", "continue"}


class JekyllPlugins:
    def __init__(self, config: ConfigTable, project: ProjectFiles, sources: str) -> None:
        self._config, self._project = config, project
        self._folders = {join(folder, name) for folder in (project.root, sources) for name in ("_plugins", "plugins")}
        gemfile = re.sub(r"#.*", "", project.text(project.path("Gemfile")) or project.text(project.top + "/Gemfile"))
        self._names = {*config.texts("plugins"), *config.texts("gems"), *re.findall(r"gem\s*[\"']([\w-]+)", gemfile)}
        self._has_theme = bool(config.text("theme") or config.text("remote_theme"))
        # With no Gemfile to say otherwise, it is GitHub that builds the site.
        if "github-pages" in self._names or not gemfile:
            self._names |= _ON_GITHUB_PAGES

    def has(self, name: str) -> bool:
        return name in self._names

    @cached_property
    def _code(self) -> str:
        return "\n".join(self._project.texts(folder, (".rb",)) for folder in sorted(self._folders))

    def unknown(self) -> Iterator[str]:
        yield from filter(CHANGES_LINKS.search, sorted(self._names - _MODELLED))
        if _SETS_ADDRESSES.search(self._code):
            yield "a plugin that sets addresses or ids"

    def routes(self) -> Iterator[str]:
        if self.has("jekyll-feed"):
            yield join_route(self._config.table("feed").text("path", "feed.xml"))
        if self.has("jekyll-sitemap"):
            yield from ("/sitemap.xml", "/robots.txt")

    def unsure_routes(self) -> Iterator[RouteRule]:
        config, names = self._config, " ".join(sorted(self._names))
        if "paginate" in config:
            pages = re.escape(join_route(config.text("paginate_path", "/page:num")).rstrip("/")).replace(":num", r"\d+")
            yield UnsureRoutes(evidence.PAGINATION, pattern=rf"^{pages}(?:/|/index\.html)?$")
        if self._has_theme or self.has("jekyll-feed"):
            yield UnsureRoutes(evidence.PLUGIN.named("jekyll-feed"), "/feed", r"\.xml$")
        if self._has_theme:
            yield UnsureRoutes(evidence.THEME, when=lambda missing: missing.is_theme_file)
            yield UnsureRoutes(evidence.THEME, "/assets/", when=lambda m: m.source not in m.site.routes.of_file)
        if "jekyll-archives" in config or _MAKES_LISTS.search(names + self._code):
            yield UnsureRoutes(evidence.SOME_PLUGIN, pattern=_LISTS)
        if plugin := _MAKES_ASSETS.search(names):
            yield UnsureRoutes(evidence.PLUGIN.named(plugin[0]), when=lambda missing: not missing.is_page)
        if _MAKES_LANGUAGES.search(names):
            yield UnsureRoutes(evidence.TRANSLATION, when=lambda missing: missing.top in config.texts("languages"))
        yield UnsureRoutes(evidence.OWN_CODE, when=self._is_named_by_a_plugin)
        folders = {each.text("dir", each.text("data")) for each in config.tables("page_gen")}
        yield UnsureRoutes(evidence.SOME_PLUGIN, when=lambda missing: missing.top in folders)

    def _is_named_by_a_plugin(self, missing: MissingRoute) -> bool:
        makes_files = re.search(r"site\.(?:pages|static_files)|Generator|post_write", self._code)
        return bool(makes_files) and mentions(self._code, missing.top) and (missing.has_unknown_top or missing.is_page)

    def tag_with_ids(self, text: str) -> Explanation | None:
        """A plugin's tag that stands for content of its own; one that wraps content adds no headings."""
        tags = set(re.findall(r"\{%-?\s*(\w+)", without_raw(text)))
        alone = {tag for tag in tags - _LIQUID_TAGS if not tag.startswith("end") and f"end{tag}" not in tags}
        others = [tag for tag in alone if not re.search("img|image|video|tube|vimeo|tweet|avatar", tag)]
        return evidence.MARKUP.named(f"the tag {min(others)}") if others else None
