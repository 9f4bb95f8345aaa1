"""The addresses that a site will have once it is built. A route is an unescaped path from the site's own root."""

import posixpath
import re
from collections.abc import Iterable
from enum import Enum, auto
from typing import NamedTuple

from mendlink.lazy_regex import lazy_regex
from mendlink.sources.files import is_within, relative

_PAGE_LIKE = lazy_regex(r"(?:/[^/.]*|\.html?|\.\d+)$")


class RouteKind(Enum):
    """Of two routes with one path, the kind that comes first here is kept."""

    PAGE = auto()
    FILE = auto()  # It is copied or compiled, so anchors are not looked for in it.
    LIST = auto()  # The generator makes it from no file of its own, as it does a tag's page.
    REDIRECT = auto()
    DRAFT = auto()  # It would be a page if it were published.


class Route(NamedTuple):
    path: str
    kind: RouteKind
    file: str = ""


class Mount(NamedTuple):
    """A folder, and the path in the site at which its files appear."""

    folder: str
    path: str = ""
    language: str = ""

    def file_at(self, route: str) -> str | None:
        start = "/" + self.path.strip("/") if self.path.strip("/") else ""
        return (self.folder.rstrip("/") + route[len(start) :]) if (route + "/").startswith(start + "/") else None

    def route_of(self, file: str) -> str | None:
        return join_route("/", self.path, relative(file, self.folder)) if is_within(file, self.folder) else None


class PageStyle(NamedTuple):
    """How a source file becomes a route."""

    suffix: str = "/"  # `a.md` is at `/a/`; or with ".html" at `/a.html`, and with "" at `/a`.
    index_names: str = "index"  # A pattern for the names that stand for their folder.
    extensions: tuple[str, ...] = (".md",)

    def route(self, name: str) -> str:
        folder, _, stem = name.rpartition(".")[0].rpartition("/")
        if re.fullmatch(self.index_names, stem):
            return join_route(folder, "index.html" if self.suffix == ".html" else "/")
        return join_route(folder, stem + self.suffix)


class RouteTable:
    def __init__(self, routes: Iterable[Route]) -> None:
        self.by_path: dict[str, Route] = {}
        self.of_file: dict[str, str] = {}  # The first route that each page was given.
        for route in routes:
            if route.kind in (RouteKind.PAGE, RouteKind.DRAFT):
                self.of_file.setdefault(route.file, route.path)
            path = route.path.removesuffix("index.html") if route.path.endswith("/index.html") else route.path
            if path not in self.by_path or route.kind.value < self.by_path[path].kind.value:
                self.by_path[path] = route
        self.top_names = {path.split("/")[1] for path in self.by_path}
        self._folded = {path.lower().rstrip("/"): path for path in self.by_path}

    def find(self, path: str) -> Route | None:
        """What a static host serves: `x` may be `x/` or `x.html`."""
        if not self.by_path:
            return None
        is_index = path.endswith("/index.html")
        tried = [path.removesuffix("index.html")] if is_index else [path, path + "/", path + ".html"]
        found = [self.by_path[each] for each in tried if each in self.by_path]
        return min(found, key=lambda route: route.kind.value, default=None)

    def is_draft(self, file: str) -> bool:
        route = self.find(self.of_file[file]) if file in self.of_file else None
        return route is not None and route.kind is RouteKind.DRAFT

    def in_other_case(self, path: str) -> str:
        """The route that differs from this one only in letter case, else this one."""
        return self._folded.get(path.lower().rstrip("/"), path)


def is_page_like(route: str) -> bool:
    return _PAGE_LIKE.search(route) is not None


def join_route(*parts: str) -> str:
    """The parts joined, from the root, with the final slash of the last one."""
    return route_from("/", "/".join(part for part in parts if part))


def route_from(page: str, link: str) -> str:
    """The path that a link leads to from the page at this path, worked out as a browser would."""
    route = link if link.startswith("/") else page[: page.rfind("/") + 1] + link
    if "/." not in route and "//" not in route:
        return route
    is_folder = route.endswith(("/", "/.", "/.."))
    return ("/" + posixpath.normpath(route).lstrip("/")).rstrip("/") + ("/" if is_folder else "") or "/"
