"""What the sources of all generated sites have in common: links lead to routes, and a build may add more."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar
from urllib.parse import quote, unquote, urlsplit

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.formats import HTML, MARKDOWN, MDX, RST, Format, format_of
from mendlink.extract.readers.front_matter import read_front_matter
from mendlink.model import Content, Finding, Occurrence, Problem, Reason, Target
from mendlink.sources.files import file_url, is_within, join, parent
from mendlink.sources.generators.builds import BuildScripts
from mendlink.sources.generators.config import ConfigTable, config_text, parse_config
from mendlink.sources.generators.hosts import HostRules
from mendlink.sources.generators.makers import any_maker
from mendlink.sources.generators.references import RAW_HTML, with_raw_html_apart
from mendlink.sources.generators.routes import Entry, Made, Routes, is_page_like
from mendlink.sources.generators.tree import Tree
from mendlink.sources.project import ADVICE, FOUND, Place, Project

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

MAX_INCLUDED_FILES = 1000
# Plugins are too many to list, but one that changes addresses or ids mostly says so in its name.
CHANGES_LINKS = re.compile(
    r"(?i)slug|anchor|heading|header-?id|permalink|url|route|redirect|rewrit|alias|wiki|obsidian|link(?!ify|.?check|code)"
)
_THEME_FILES = (".css", ".js", ".map", ".ico", ".webmanifest", ".woff", ".woff2", ".ttf", ".eot", ".otf")

_REDIRECTED = Finding(Reason.OK, "A redirect sends the reader on.")
_LISTED = Finding(Reason.OK, "The generator makes this page.")
_THEME_IDS = re.compile(r"comments?(?:-\d+)?|disqus_thread|(?:main-)?content|main|footer|header|toc|search|__.*")
_THEME_FOLDER = re.compile(r"/(?:(?:assets|css|js|fonts|scss|search|theme)/|[^/]*$)")
_FOLDER = re.compile(r"/[A-Za-z][\w-]*(?:/|$)")
_USERS_REPOSITORY = re.compile(r"\.github\.(?:io|com)(?:\.git)?$", re.M)
_NUMBERED_VERSION = re.compile(r"/(?:[\w-]+/)?(?:v\d+|v?\d+(?:\.(?:\d+|x))+)(?:/|$)")
_VERSION = re.compile(r"/(?:[a-z]{2}(?:[-_]\w+)?/)?(?:latest|stable|dev|devel|main|master|next|v?\d[\w.]*)(?:/|$)")


class GeneratedSite(Project):
    """A generator says `configure` and `find_routes`, and overrides the hooks where its rules are its own."""

    name: ClassVar[str]
    rewrites_links: ClassVar[bool] = (
        True  # Those in Markdown, that is; those in raw HTML reach the browser as they are.
    )

    def __init__(self, workspace: "Workspace", root: str, config_file: str) -> None:
        super().__init__(workspace, root)
        self.config_file = config_file
        self.tree = Tree(self.files, root)
        self.builds = BuildScripts(self.files, self.tree, root)
        self.sources = root  # The folder of the pages.
        self.language: str | None = None
        self.is_versioned = False  # Other versions of the site are published beside this one.
        self.config_problems: list[Problem] = []
        self._searched: dict[str, dict[str, str]] = {}  # Pages in which an anchor was missed, with their includes.
        self.configure()
        for folder in self.static_folders():
            # GitHub Pages keeps the site's domain there.
            for domain in self.tree.text(join(folder, "CNAME")).split()[:1]:
                self.publish_at(f"https://{domain}", self.prefix)
        if self.config_problems and any(is_within(path, root) or self.owns(path) for path in workspace.paths):
            workspace.problems += self.config_problems

    # Hooks

    def configure(self) -> None:
        """Read the config, with `read_config`, and call `publish_at`."""
        raise NotImplementedError

    def find_routes(self, routes: Routes) -> None:
        raise NotImplementedError

    def static_folders(self) -> list[str]:
        """The folders whose files are copied to the site's root."""
        return []

    def static_file(self, at: str) -> str | None:
        endings = ("index.html", "index.htm") if at.endswith("/") else ("", ".html", "/index.html", "/index.htm")
        tried = (join(folder, at + ending) for folder in self.static_folders() for ending in endings)
        return next(filter(self.files.is_file, tried), None)

    def route_maker(self, path: str, at: str) -> str | None:
        """Half a sentence on what may make a route that the sources lack."""
        return None

    def anchor_maker(self, page: str, text: str, anchor: str) -> str | None:
        """Half a sentence on what may make an anchor. `text` is that of the page and of all that it includes."""
        return None

    def unknown_plugins(self) -> Iterable[str]:
        """The plugins, scripts and settings that may change routes or heading ids, and that are not modelled."""
        return ()

    def includes(self, path: str, text: str) -> Iterable[str]:
        """The files whose text becomes part of a document."""
        return ()

    def heading_ids(self, page: str, content: Content) -> Iterable[str]:
        raise NotImplementedError

    def language_of(self, path: str) -> str | None:
        return self.language

    # For the hooks

    def read_config(self, path: str, parse: Callable[[str, str], object] = parse_config) -> ConfigTable:
        """A broken config is reported and counts as empty, so that the rest is still checked."""
        try:
            if not self.tree.holds(path):
                raise ValueError("it is outside the project")
            values = parse(path, config_text(self.files, path))
            if values is not None and not isinstance(values, dict):
                raise ValueError("it is not a table of settings")
            return ConfigTable(values)
        except ValueError as error:
            message = f"cannot be read, so the defaults of {self.name} are assumed: {error}"
            self.config_problems.append(Problem(self.files.shown(path), message, incomplete=False))
            return ConfigTable()

    def publish_at(self, url: str, prefix: str = "") -> None:
        """Take the address from the config, unless a setting gave it. Either part may be empty."""
        if self.address:
            return
        address = urls.serialise("https:" + url if url.startswith("//") else url) or ""
        is_web = urls.has_web_scheme(address)
        path = prefix or (urlsplit(address).path if is_web else url if url.startswith("/") else "")
        self.prefix = unquote(f"/{path.strip('/')}/").replace("//", "/")
        if is_web and urls.host_of(address) not in ("localhost", "0.0.0.0"):
            self.address = urls.origin_of(address) + _escaped(self.prefix)

    def front_matter(self, path: str) -> ConfigTable:
        content = self.workspace.contents.get(path)
        if isinstance(content, Content) and content.front_matter:
            return ConfigTable(content.front_matter)
        return ConfigTable(read_front_matter(self.tree.text(path)).values)

    def with_includes(self, page: str) -> dict[str, str]:
        """The text of a page and of each file that it includes, however indirectly."""
        texts: dict[str, str] = {}
        waiting = [page]
        while waiting and len(texts) <= MAX_INCLUDED_FILES:
            if (path := waiting.pop()) not in texts:
                texts[path] = self.tree.text(path)
                waiting += self.includes(path, texts[path])
        return texts

    def included_contents(self, page: str) -> Iterator[Content]:
        """Included text is read in the format of the page, whatever its file is called."""
        for path, text in self.with_includes(page).items():
            if path != page and text:
                format = format_of(path)
                with suppress(ValueError):
                    yield self.extract(
                        path, text, format if format in (HTML, MARKDOWN, RST) else format_of(page) or HTML
                    )

    def by_address(self, path: str, link: str) -> Place:
        """Where a browser goes for a link that the generator leaves as it is."""
        if link.startswith("/"):
            return self.at_address(path, self.route_of("/", link))
        here = self.routes.of_file.get(path) or self.static_route(path)
        if here is None:
            file = join(parent(path), link)
            maker = "It is relative, so where it leads depends on the page that this file becomes part of"
            return self.found(file) if self.files.is_file(file) else self.generated(file, maker)
        if self.address is None and not self.route_of("/\0" + self.prefix + here[1:], link).startswith("/\0/"):
            if place := self.served(path, self.route_of(here, link)):
                return place
            detail = "It leads out of the site, whose address is not known; give it with --base-url."
            return self.unverified(join(parent(path), link), detail, Reason.OUTSIDE_PROJECT)
        return self.at_address(path, self.route_of(self.prefix + here[1:], link))

    def at_address(self, path: str, full: str) -> Place:
        """`full` is a path from the root of the host."""
        if beyond := self.beyond_site(full):
            return beyond
        at = "/" + full[len(self.prefix) :]
        file = join(self.sources, at)
        if place := self.served(path, at):
            return place
        if full in self.redirects or at in self.redirects:
            return Place(file_url(file), _REDIRECTED)
        if (new := self.redirects.moved(full)) and (place := self._after_a_move(path, new)):
            return place
        if self.is_versioned and _VERSION.match(at):
            return self._on_the_host(file, full, "It leads to another version of the site.")
        if maker := self.route_maker(path, at) or any_maker(self, path, at):
            return self.generated(file, maker)
        if draft := self.routes.find(at):
            return self.missing(file, f"{self.files.shown(draft.file)} is not published.")
        return self.missing(file, f"The site has no {'page' if is_page_like(at) else 'file'} at {full}.")

    def _after_a_move(self, path: str, full: str) -> Place | None:
        if full in self.redirects or not full.startswith(self.prefix):
            return Place(file_url(join(self.sources, full)), _REDIRECTED)
        return self.served(path, "/" + full[len(self.prefix) :])

    def is_theme_file(self, path: str, at: str) -> bool:
        """Whether a theme may have a file: one that a template asks for, or one that is where themes keep theirs."""
        return at.endswith(_THEME_FILES) and (path not in self.routes.of_file or _THEME_FOLDER.match(at) is not None)

    def is_unknown_top(self, at: str) -> bool:
        """Whether nothing of the site has the first name of this route."""
        top = at.split("/")[1]
        in_static = any(self.files.is_folder(join(folder, top)) for folder in self.static_folders())
        return top not in self.routes.top_names and not in_static

    @cached_property
    def routes(self) -> Routes:
        routes = Routes()
        self.find_routes(routes)
        return routes

    @cached_property
    def redirects(self) -> HostRules:
        return HostRules(self.tree, [self.root, self.tree.top, *self.static_folders()])

    # The hooks of a project

    def owns(self, path: str) -> bool:
        return is_within(path, self.sources)

    def describe(self) -> str:
        published = f", published at {self.address}" if self.address else ""
        config = self.files.shown(self.config_file)
        return f"Found {self.name} ({config}): its rules apply to {self.workspace.named(self.sources)}{published}."

    def unknown_rules(self) -> str | None:
        return self._unknown_rules

    @cached_property
    def _unknown_rules(self) -> str | None:
        if self.config_problems:
            return f"{self.name} with a config that cannot be read"
        return next((f"{self.name} with {name}" for name in self.unknown_plugins()), None)

    def pages(self) -> dict[str, str]:
        return {self.prefix + at[1:]: entry.file for at, entry in self.routes if entry.made is Made.PAGE}

    def pages_that_include(self, path: str) -> list[str]:
        return self._including_pages.get(path, [])

    @cached_property
    def _including_pages(self) -> dict[str, list[str]]:
        pages: dict[str, list[str]] = {}
        for page in self.routes.of_file:
            for part in list(self.with_includes(page))[1:]:
                pages.setdefault(part, []).append(page)
        return pages

    def url_of(self, path: str) -> str | None:
        at = self.routes.of_file.get(path) if self.address else None
        return f"{self.address}{_escaped(at[1:])}" if at and not self.is_draft(path) else None

    def extract(self, path: str, text: str, format: Format) -> Content:
        content = super().extract(path, text, format)
        content = replace(content, language=content.language or self.language_of(path))
        return with_raw_html_apart(content, text) if self.rewrites_links and format in (MARKDOWN, MDX) else content

    def references(self, path: str, content: Content) -> Iterator[tuple[Occurrence, Target]]:
        for reference in content.references:
            if reference.role == RAW_HTML:
                link, _, fragment = reference.occurrence.written.strip().partition("#")
                place = self.by_address(path, unquote(link.partition("?")[0], errors="replace"))
                yield reference.occurrence, self.target(place, fragment)

    def locate(self, path: str, link: str) -> Place:
        return self.by_address(path, link)

    def locate_published(self, path: str, route: str) -> Place:
        place = self.at_address(path, self.route_of("/", route))
        # The other repositories of a GitHub user are published in folders of the user's own site.
        if place.is_missing and self.is_unknown_top(route) and self._may_be_another_repository(route):
            return Place(place.url, None)
        if place.is_missing and self._is_beside_the_site("/" + route[len(self.prefix) :]):
            return Place(place.url, None)
        return place

    def _is_beside_the_site(self, at: str) -> bool:
        """Hosts also serve older versions of a site, and files from the top of its repository, such as an installer."""
        if version := _NUMBERED_VERSION.match(at):
            return not any(known.startswith(version[0].rstrip("/") + "/") for known, _ in self.routes)
        return (
            at.count("/") == 1
            and not is_page_like(at)
            and self.sources != self.tree.top
            and (not at.endswith(".md") and self.files.is_file(join(self.tree.top, at)))
        )

    def _may_be_another_repository(self, route: str) -> bool:
        if (self.address or "").endswith(".github.io/"):
            return True
        return self.prefix == "/" and _FOLDER.match(route) is not None and self._is_a_users_site

    @cached_property
    def _is_a_users_site(self) -> bool:
        """Under a domain of its own, only the name of the repository tells."""
        names = f"{self.tree.top}\n{self.tree.text(join(self.tree.top, '.git/config'))}"
        return _USERS_REPOSITORY.search(names) is not None

    def anchors_in(self, page: str, content: Content) -> Iterator[str]:
        parts = [content, *self.included_contents(page)]
        ids, headings = [i for part in parts for i in part.ids], [h for part in parts for h in part.headings]
        yield from ids
        yield from self.heading_ids(page, replace(content, ids=ids, headings=headings))

    def missing_anchor(self, page: str, anchor: str) -> Finding:
        finding = super().missing_anchor(page, anchor)
        if finding.reason is not Reason.MISSING_ANCHOR or (page not in self.routes.of_file and self.static_route(page)):
            return finding
        if page not in self._searched:
            self._searched[page] = self.with_includes(page)
        texts = self._searched[page]
        if page not in self.routes.of_file:
            maker: str | None = "The page that this file becomes part of may have the anchor"
        elif unread := next(
            (path for path in texts if not self.files.is_file(path) or not self.tree.holds(path)), None
        ):
            maker = f"The page includes {self.files.shown(unread)}, which is missing or outside the project"
        elif _THEME_IDS.fullmatch(anchor):
            maker = f"The theme may add #{anchor}"
        else:
            maker = self.anchor_maker(page, "\n".join(texts.values()), anchor)
        return Finding(Reason.GENERATED, maker + ADVICE) if maker else finding

    def served(self, path: str, at: str) -> Place | None:
        entry = self.routes.find(at)
        if entry is None or (entry.made is Made.DRAFT and not self.is_draft(path)):
            file = self.static_file(at)
            return self.found(file) if file else None
        return self.place_of(entry, at)

    def place_of(self, entry: Entry, at: str) -> Place:
        if entry.made in (Made.PAGE, Made.DRAFT):
            return self.found(entry.file)
        if entry.made is Made.FILE:
            return Place(file_url(entry.file), FOUND)
        return Place(file_url(join(self.sources, at)), _REDIRECTED if entry.made is Made.REDIRECT else _LISTED)

    def is_draft(self, path: str) -> bool:
        entry = self.routes.find(self.routes.of_file[path]) if path in self.routes.of_file else None
        return entry is not None and entry.made is Made.DRAFT

    def static_route(self, path: str) -> str | None:
        for folder in self.static_folders():
            if is_within(path, folder) and self.static_file(path[len(folder) :]):
                return path[len(folder) :]
        return None

    def _on_the_host(self, file: str, full: str, detail: str) -> Place:
        if self.address is None:
            return self.unverified(file, detail, Reason.OUTSIDE_PROJECT)
        return Place(urls.origin_of(self.address) + _escaped(full), None)


def _escaped(path: str) -> str:
    return quote(path, safe="/!$&'()*+,;=:@", errors="replace")
