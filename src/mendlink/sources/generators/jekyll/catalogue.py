"""Which of a Jekyll site's files are posts, pages, documents of collections or static files, and where each goes."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import NamedTuple

from mendlink.sources.files import Files, ancestors, is_within, join, parent, relative
from mendlink.sources.generators.config import ConfigTable
from mendlink.sources.generators.jekyll.permalinks import MARKUP, POST_NAME, JekyllPermalinks, split_name
from mendlink.sources.generators.jekyll.plugins import Plugins
from mendlink.sources.generators.routes import Made, Routes, route
from mendlink.sources.generators.tree import Tree

_ALWAYS_EXCLUDED = ["Gemfile", "Gemfile.lock", "node_modules", "vendor/bundle", "vendor/cache", "vendor/gems"]
_STARTS_WITH_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n")


class Filed(NamedTuple):
    collection: str  # Empty outside any.
    name: str  # The file's path in the collection, or in the site.
    categories: list[str]  # The folders above `_posts`.


class Catalogue:
    def __init__(
        self, files: Files, tree: Tree, root: str, config: ConfigTable, front_matter: Callable[[str], ConfigTable]
    ) -> None:
        self._files, self._tree, self._config, self._front_matter = files, tree, config, front_matter
        self.sources = join(root, config.text("source", "."))
        self.built = join(root, config.text("destination", "_site"))
        self.collections_folder = join(self.sources, config.text("collections_dir"))
        self.plugins = Plugins(config, tree, root, self.sources)
        self.in_other_zones: set[str] = set()  # Routes that posts have only if the site is built in another time zone.
        self._permalinks = JekyllPermalinks(config)
        self._collections = {"posts": ConfigTable(), **config.named("collections")}
        self._included = [pattern.strip("/") for pattern in config.texts("include")]
        self._excluded = [each.removeprefix("./").strip("/") for each in config.texts("exclude") + _ALWAYS_EXCLUDED]
        self._defaults = sorted(config.tables("defaults"), key=lambda each: len(each.table("scope").text("path")))
        self._has_front_matter: dict[str, bool] = {}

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

    def has_front_matter(self, path: str) -> bool:
        if path not in self._has_front_matter:
            self._has_front_matter[path] = _STARTS_WITH_FRONT_MATTER.match(self._tree.start_of(path)) is not None
        return self._has_front_matter[path]

    def is_rendered(self, path: str) -> bool:
        if self.has_front_matter(path) or self.filed(path).collection == "posts":
            return True
        return path.endswith(MARKUP) and self.plugins.has("jekyll-optional-front-matter")

    def is_static(self, path: str) -> bool:
        return not (self.is_left_out(path) or self.filed(path).collection or self.has_front_matter(path))

    def filed(self, path: str) -> Filed:
        names = self._inner(path).split("/")
        if "_posts" in names:
            at = names.index("_posts")
            return Filed("posts", "/".join(names[at + 1 :]), names[:at])
        if names[0].startswith("_") and names[0][1:] in self._collections:
            return Filed(names[0][1:], "/".join(names[1:]), [])
        return Filed("", relative(path, self.sources), [])

    def _inner(self, path: str) -> str:
        return relative(path, self.collections_folder if is_within(path, self.collections_folder) else self.sources)

    def settings_of(self, path: str) -> ConfigTable:
        """The front matter, over the `defaults` whose scope the file is in; the longest path counts most."""
        kinds, values = ("", self.filed(path).collection or "pages"), ConfigTable()
        for default in self._defaults:
            scope = default.table("scope")
            pattern = scope.text("path").strip("./") + "*"
            is_inside = any(fnmatchcase(name, pattern) for name in (self._inner(path), relative(path, self.sources)))
            if is_inside and scope.text("type") in kinds:
                values = default.table("values").over(values)
        return self._front_matter(path).over(values)

    def add_to(self, routes: Routes) -> None:
        for path in self._tree.walk(self.sources, self._is_skipped):
            collection, name, categories = self.filed(path)
            options = self._collections.get(collection, ConfigTable())
            is_post = collection == "posts" and POST_NAME.match(name.rpartition("/")[2])
            if not collection and self.is_rendered(path):
                front = self.settings_of(path)
                self._add(routes, self._permalinks.of_page(name, front), path, front)
            elif is_post or (options.flag("output") and collection != "posts" and self.is_rendered(path)):
                front, template = self.settings_of(path), options.text("permalink")
                at, *others = self._permalinks.of_document(collection, template, name, front, categories)
                self.in_other_zones.update(other.rstrip("/") for other in others)
                self._add(routes, at, path, front)
            elif options.flag("output") and collection != "posts":
                start = options.text("permalink", "/:collection/").replace(":collection", collection)
                routes.add(route(start.partition(":")[0], name), Made.FILE, path)
        for at in self.plugins.routes():
            routes.add(at, Made.LISTING, "")

    def _add(self, routes: Routes, at: str, path: str, front: ConfigTable) -> None:
        if not front.flag("published", True) and not self._config.flag("unpublished"):
            routes.add(at, Made.DRAFT, path)
            return
        is_html = split_name(path)[1] in (".html", ".htm")
        if is_html and not at.endswith(("/", ".html", ".htm")):
            at += ".html"
        if "permalink" not in front and self._stands_for_its_folder(path):
            routes.add(route(relative(parent(path), self.sources), "/"), Made.PAGE, path)
        routes.add(at, Made.REDIRECT if "redirect_to" in front else Made.PAGE if is_html else Made.FILE, path)
        for old in front.texts("redirect_from") + front.texts("alias"):
            routes.add(route(old), Made.REDIRECT, path)

    def _stands_for_its_folder(self, path: str) -> bool:
        if not split_name(path)[0].lower().endswith("/readme") or not self.plugins.has("jekyll-readme-index"):
            return False
        return not any(name.startswith("index.") for name in self._files.listing(parent(path)).files)
