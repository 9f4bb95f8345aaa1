"""Which of a Jekyll site's files are posts, pages, documents of collections or static files, and where each goes."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from mendlink.extract.formats import ASCIIDOC, format_of
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import ancestors, is_within, join, parent, relative
from mendlink.sources.generators.jekyll.permalinks import MARKUP, POST_NAME, JekyllPermalinks, split_name
from mendlink.sources.generators.jekyll.plugins import JekyllPlugins
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Route, RouteKind, join_route

_ALWAYS_EXCLUDED = ["Gemfile", "Gemfile.lock", "node_modules", "vendor/bundle", "vendor/cache", "vendor/gems"]
_PAGE_ATTRIBUTE = re.compile(r"(?m)^:page-([\w-]+):(.*)")
_STARTS_WITH_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n")


class CollectionEntry(NamedTuple):
    collection: str  # Empty outside any.
    name: str  # The file's path in the collection, or in the site.
    categories: list[str]  # The folders above `_posts`.


class JekyllFiles:
    def __init__(self, project: ProjectFiles, config: ConfigTable) -> None:
        self._project, self._config = project, config
        self.sources = project.path(config.text("source", "."))
        self.built = project.path(config.text("destination", "_site"))
        self.collections_folder = join(self.sources, config.text("collections_dir"))
        self.plugins = JekyllPlugins(config, project, self.sources)
        self.in_other_zones: set[str] = set()  # Routes that posts have only if the site is built in another time zone.
        self._permalinks = JekyllPermalinks(config)
        self._collections = {"posts": ConfigTable(), **config.named("collections")}
        self._included = [pattern.strip("/") for pattern in config.texts("include")]
        self._excluded = [each.removeprefix("./").strip("/") for each in config.texts("exclude") + _ALWAYS_EXCLUDED]
        self._defaults = sorted(config.tables("defaults"), key=lambda each: len(each.table("scope").text("path")))
        self.has_front_matter = cache(lambda path: bool(_STARTS_WITH_FRONT_MATTER.match(project.start_of(path))))

    def is_left_out(self, path: str) -> bool:
        inner = (each for each in ancestors(path) if is_within(each, self.sources) and each != self.sources)
        return any(map(self._is_skipped, inner))

    def _is_skipped(self, path: str) -> bool:
        name, inner = path.rpartition("/")[2], relative(path, self.sources)
        if any(fnmatchcase(each, pattern) for pattern in self._included for each in (name, inner)):
            return False
        if name[0] in "._#" or name.endswith("~"):
            is_collection = parent(path) == self.collections_folder and name.removeprefix("_") in self._collections
            return not (is_collection or name == "_posts" or path == self.collections_folder)
        return path == self.built or any(fnmatchcase(inner, pattern) for pattern in self._excluded)

    def is_rendered(self, path: str) -> bool:
        if self.has_front_matter(path) or self.entry_of(path).collection == "posts":
            return True
        if format_of(path) is ASCIIDOC:
            return self.plugins.has("jekyll-asciidoc")
        return path.endswith(MARKUP) and self.plugins.has("jekyll-optional-front-matter")

    def is_static(self, path: str) -> bool:
        return not (self.is_left_out(path) or self.entry_of(path).collection or self.has_front_matter(path))

    def entry_of(self, path: str) -> CollectionEntry:
        names = self._inner(path).split("/")
        if "_posts" in names:
            at = names.index("_posts")
            return CollectionEntry("posts", "/".join(names[at + 1 :]), names[:at])
        if names[0].startswith("_") and names[0][1:] in self._collections:
            return CollectionEntry(names[0][1:], "/".join(names[1:]), [])
        return CollectionEntry("", relative(path, self.sources), [])

    def _inner(self, path: str) -> str:
        return relative(path, self.collections_folder if is_within(path, self.collections_folder) else self.sources)

    def settings_of(self, path: str) -> ConfigTable:
        """The front matter, over the `defaults` whose scope the file is in; the longest path counts most."""
        kinds, values = ("", self.entry_of(path).collection or "pages"), ConfigTable()
        for default in self._defaults:
            scope = default.table("scope")
            pattern = scope.text("path").strip("./") + "*"
            is_inside = any(fnmatchcase(name, pattern) for name in (self._inner(path), relative(path, self.sources)))
            if is_inside and scope.text("type") in kinds:
                values = default.table("values").over(values)
        return self._project.front_matter(path).over(self._page_attributes(path).over(values))

    def _page_attributes(self, path: str) -> ConfigTable:
        """jekyll-asciidoc makes front matter of the attributes whose names start with `page-`."""
        text = self._project.text(path) if format_of(path) is ASCIIDOC else ""
        values = {name: value.strip() for name, value in _PAGE_ATTRIBUTE.findall(text)}
        lists = {name: re.findall(r"[^\s,\[\]'\"]+", value) for name, value in values.items() if value[:1] == "["}
        return ConfigTable(values | lists)

    def routes(self) -> Iterator[Route]:
        for path in self._project.walk(self.sources, self._is_skipped):
            collection, name, categories = self.entry_of(path)
            options = self._collections.get(collection, ConfigTable())
            is_post = collection == "posts" and POST_NAME.match(name.rpartition("/")[2])
            if not collection and self.is_rendered(path):
                front = self.settings_of(path)
                yield from self._routes_of(self._permalinks.of_page(name, front), path, front)
            elif is_post or (options.flag("output") and collection != "posts" and self.is_rendered(path)):
                front, template = self.settings_of(path), options.text("permalink")
                at, *others = self._permalinks.of_document(collection, template, name, front, categories)
                self.in_other_zones.update(other.rstrip("/") for other in others)
                yield from self._routes_of(at, path, front)
            elif options.flag("output") and collection != "posts":
                start = options.text("permalink", "/:collection/").replace(":collection", collection)
                yield Route(join_route(start.partition(":")[0], name), RouteKind.FILE, path)
            elif not collection and "%" in name:  # Jekyll publishes a file called `a%20b.png` as `a b.png`.
                yield Route(join_route(unquote(name)), RouteKind.FILE, path)
        for at in self.plugins.routes():
            yield Route(at, RouteKind.LIST)

    def _routes_of(self, at: str, path: str, front: ConfigTable) -> Iterator[Route]:
        if not front.flag("published", True) and not self._config.flag("unpublished"):
            yield Route(at, RouteKind.DRAFT, path)
            return
        is_html = split_name(path)[1] in (".html", ".htm")
        if is_html and not at.endswith(("/", ".html", ".htm")):
            at += ".html"
        if "permalink" not in front and self._is_folder_index(path):
            yield Route(join_route(relative(parent(path), self.sources), "/"), RouteKind.PAGE, path)
        kind = RouteKind.REDIRECT if "redirect_to" in front else RouteKind.PAGE if is_html else RouteKind.FILE
        yield Route(at, kind, path)
        for old in front.texts("redirect_from") + front.texts("alias"):
            yield Route(join_route(old), RouteKind.REDIRECT, path)

    def _is_folder_index(self, path: str) -> bool:
        if not split_name(path)[0].lower().endswith("/readme") or not self.plugins.has("jekyll-readme-index"):
            return False
        return not any(name.startswith("index.") for name in self._project.files.listing(parent(path)).files)
