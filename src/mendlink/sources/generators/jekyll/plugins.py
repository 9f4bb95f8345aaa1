"""What a Jekyll site's plugins and theme may add to it."""

import re
from collections.abc import Iterator
from functools import cached_property

from mendlink.sources.files import join
from mendlink.sources.generators.config import ConfigTable
from mendlink.sources.generators.generated import CHANGES_LINKS
from mendlink.sources.generators.jekyll.liquid import without_raw
from mendlink.sources.generators.routes import is_page_like, route
from mendlink.sources.generators.templates import mentions
from mendlink.sources.generators.tree import Tree

_ON_GITHUB_PAGES = {"jekyll-optional-front-matter", "jekyll-readme-index", "jekyll-relative-links", "jekyll-paginate"}
_MAKES_LISTINGS = re.compile(r"archives|paginate-v2|tagging|categor|author|datapage|Generator")
_LISTING = re.compile(
    r"/(?:tags?|categor(?:y|ies)|authors?|archives?|topics?|series)/[^/]+/?$|/page/?\d+/?$|/\d{4}(?:/\d\d?){0,2}/?$"
)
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


class Plugins:
    def __init__(self, config: ConfigTable, tree: Tree, root: str, sources: str) -> None:
        self._config, self._tree = config, tree
        self._folders = {join(folder, name) for folder in (root, sources) for name in ("_plugins", "plugins")}
        gemfile = re.sub(r"#.*", "", tree.text(join(root, "Gemfile")) or tree.text(join(tree.top, "Gemfile")))
        self._names = {*config.texts("plugins"), *config.texts("gems"), *re.findall(r"gem\s*[\"']([\w-]+)", gemfile)}
        self._has_theme = bool(config.text("theme") or config.text("remote_theme"))
        # With no Gemfile to say otherwise, it is GitHub that builds the site.
        if "github-pages" in self._names or not gemfile:
            self._names |= _ON_GITHUB_PAGES

    def has(self, name: str) -> bool:
        return name in self._names

    @cached_property
    def _code(self) -> str:
        return "\n".join(self._tree.texts(folder, (".rb",)) for folder in sorted(self._folders))

    def unknown(self) -> Iterator[str]:
        yield from filter(CHANGES_LINKS.search, sorted(self._names - _MODELLED))
        if _SETS_ADDRESSES.search(self._code):
            yield "a plugin that sets addresses or ids"

    def routes(self) -> Iterator[str]:
        if self.has("jekyll-feed"):
            yield route(self._config.table("feed").text("path", "feed.xml"))
        if self.has("jekyll-sitemap"):
            yield from ("/sitemap.xml", "/robots.txt")

    def route_maker(self, at: str, *, is_unknown: bool, is_theme_file: bool) -> str | None:
        names, top = " ".join(sorted(self._names)), at.split("/")[1]
        pages = re.escape(route(self._config.text("paginate_path", "/page:num")).rstrip("/")).replace(":num", r"\d+")
        if "paginate" in self._config and re.fullmatch(pages + r"(?:/|/index\.html)?", at):
            return "Pagination may make this page"
        is_feed = at.startswith("/feed") and at.endswith(".xml")
        if is_feed and (self._has_theme or self.has("jekyll-feed")):
            return "jekyll-feed may make this file"
        if self._has_theme and is_theme_file:
            return "The theme may have this file"
        if _LISTING.search(at) and (_MAKES_LISTINGS.search(names + self._code) or "jekyll-archives" in self._config):
            return "A plugin may make this list of posts"
        if not is_page_like(at) and (plugin := _MAKES_ASSETS.search(names)):
            return f"The plugin {plugin[0]} may make this file"
        if _MAKES_LANGUAGES.search(names) and top in self._config.texts("languages"):
            return "A plugin makes the translations"
        if re.search(r"site\.(?:pages|static_files)|Generator|post_write", self._code) and (
            mentions(self._code, top) and (is_unknown or is_page_like(at))
        ):
            return "A plugin of the project may make this"
        if any(top == each.text("dir", each.text("data")) for each in self._config.tables("page_gen")):
            return "A plugin makes these pages from data"
        return None

    def tag_with_ids(self, text: str) -> str | None:
        """A plugin's tag in the text that stands for content of its own; one that wraps content adds no headings."""
        tags = set(re.findall(r"\{%-?\s*(\w+)", without_raw(text)))
        alone = {tag for tag in tags - _LIQUID_TAGS if not tag.startswith("end") and f"end{tag}" not in tags}
        return min(
            (tag for tag in alone if not re.search("img|image|video|tube|vimeo|tweet|avatar", tag)), default=None
        )
