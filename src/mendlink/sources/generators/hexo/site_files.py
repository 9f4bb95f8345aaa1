"""Which of a Hexo site's files are posts, pages and assets, and where each is published."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from mendlink.extract.readers.front_matter import read_front_matter
from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, join, relative
from mendlink.sources.generators.hexo.posts import Post, post
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Route, RouteKind, join_route

MARKDOWN_ENDINGS = (".md", ".markdown", ".mkd")
TEMPLATE_ENDINGS = (".ejs", ".njk", ".swig", ".pug", ".jade", ".jsx")

_PAGES = (*MARKDOWN_ENDINGS, *TEMPLATE_ENDINGS, ".html", ".htm", ".adoc", ".org")
_STYLES = (".styl", ".scss", ".sass", ".less")


class HexoFiles:
    def __init__(self, project: ProjectFiles, config: ConfigTable, *, has_aliases: bool) -> None:
        self._project, self._config, self._has_aliases = project, config, has_aliases
        self.sources = project.path(config.text("source_dir", "source"))
        self.theme = project.path("themes/" + config.text("theme", "landscape"))

    def is_static(self, path: str) -> bool:
        if not is_within(path, self.sources):
            return True
        is_copied = not path.endswith(MARKDOWN_ENDINGS) or self._matches(path, "skip_render")
        return is_copied and self._is_published(path, self.sources)

    def _matches(self, path: str, setting: str) -> bool:
        name, patterns = relative(path, self.sources), self._config.texts(setting)
        return any(fnmatchcase(name, each) for pattern in patterns for each in (pattern, pattern.replace("**/", "")))

    def _is_published(self, path: str, folder: str) -> bool:
        is_hidden = re.search(r"(?:^|/)[_.]", relative(path, folder)) and not self._matches(path, "include")
        return not is_hidden and not self._matches(path, "exclude")

    def _front_matter(self, path: str) -> ConfigTable:
        front = self._project.front_matter(path)
        if not front and lacks_opening_mark(text := self._project.text(path)):
            return ConfigTable(read_front_matter("---\n" + text).values)
        return front

    @cached_property
    def posts(self) -> dict[str, Post]:
        posts = {}
        for folder in (join(self.sources, name) for name in ("_posts", "_drafts")):
            for path in self._project.walk(folder):
                if path.endswith((*MARKDOWN_ENDINGS, ".html")) and self._is_published(path, folder):
                    name = relative(path, folder).rpartition(".")[0]
                    posts[path] = post(self._config, name, self._front_matter(path))
        return posts

    @cached_property
    def posts_by_name(self) -> dict[str, str]:
        """`post_link` takes a slug or a title."""
        titles = {self._front_matter(path).text("title"): path for path in self.posts}
        return titles | {each.slug: path for path, each in self.posts.items()}

    def routes(self) -> Iterator[Route]:
        routes = [*self._of_posts(), *self._of_others(self.sources), *self._of_others(join(self.theme, "source"))]
        yield from routes
        yield Route(join_route(self._config.table("index_generator").text("path"), "/"), RouteKind.LIST)
        if self._has_aliases:
            fronts = (self._front_matter(route.file) for route in routes if route.kind is not RouteKind.FILE)
            aliases = [name for front in fronts for name in front.texts("alias") + front.texts("aliases")]
            for name in (*self._config.table("alias"), *self._config.table("aliases"), *aliases):
                yield Route(join_route(name, "" if name.endswith(".html") else "/"), RouteKind.REDIRECT)

    def _of_posts(self) -> Iterator[Route]:
        for path, (_, route, _) in self.posts.items():
            is_draft = "/_drafts/" in path or not self._front_matter(path).flag("published", True)
            # An address that is known only in part must never be reported or written, like that of a draft.
            is_hidden = "*" in route or (is_draft and not self._config.flag("render_drafts"))
            yield Route(route, RouteKind.DRAFT if is_hidden else RouteKind.PAGE, path)
            folder, start = path.rpartition(".")[0], re.sub(r"\.html?$", "", route)
            for asset in self._project.walk(folder) if self._config.flag("post_asset_folder") else ():
                yield Route(join_route(start, relative(asset, folder)), RouteKind.FILE, asset)

    def _of_others(self, folder: str) -> Iterator[Route]:
        for path in self._project.walk(folder):
            if not self._is_published(path, folder) or self._matches(path, "skip_render"):
                continue
            stem = "/" + relative(path, folder).rpartition(".")[0]
            if path.endswith(_STYLES):
                yield Route(stem + ".css", RouteKind.FILE, path)
            elif path.endswith(_PAGES):
                route = join_route(self._front_matter(path).text("permalink") or stem + ".html")
                yield Route(route if re.search(r"/$|\.\w+$", route) else route + ".html", RouteKind.PAGE, path)


def lacks_opening_mark(text: str) -> bool:
    """Hexo needs only the line that ends the front matter."""
    return re.match(r"\w+:.*\n(?:.+\n){0,100}?---\s", text[:10_000]) is not None
