"""What a project has that a broken local link may have meant. Nothing is gathered until it is asked for."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import islice

from mendlink.extract.formats import ASCIIDOC, HTML, MARKDOWN, MDX, NOTEBOOK, RST, format_of
from mendlink.model import Content
from mendlink.sources.files import is_within, join
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.walk import Walker
from mendlink.sources.workspace import Workspace
from mendlink.suggest.files import FileIndex, Known
from mendlink.suggest.headings import Anchors
from mendlink.suggest.names import MAX_NAME_LENGTH, letters
from mendlink.suggest.pages import SitePage
from mendlink.suggest.titles import TitleIndex

MAX_FILES = 200_000
MAX_PAGES_TO_READ = 20_000

_FRONT_PAGE = re.compile(r"(?i)/(?:_?index|readme|default)\.\w+$")


class Inventory:
    """`thorough` reads pages beyond the inputs too, to look for a title or for a heading that moved."""

    def __init__(self, workspace: Workspace, site: SiteModel, *, thorough: bool) -> None:
        self._site, self._workspace, self._thorough = site, workspace, thorough
        self.is_generated = bool(site.generator)
        self._anchors: dict[str, Anchors] = {}
        self._anchors_to_mend_to = cache(self._find_anchors_to_mend_to)

    @cached_property
    def routes(self) -> dict[str, list[str]]:
        """The addresses of each page that a generator makes."""
        routes: dict[str, list[str]] = {}
        for route, file in self._site.pages().items():
            routes.setdefault(file, []).append(route)
        return routes

    def as_path(self, route: str) -> str:
        """A route, as the project would name it if it were missing."""
        return join(self._site.sources, route[len(self._site.prefix) :])

    @cached_property
    def index(self) -> FileIndex:
        known = [Known(file, file, self._title(file)) for file in self._files]
        for file, routes in self.routes.items():
            known += [Known(self.as_path(route), file, self._title(file)) for route in routes]
        if self._site.kind == "repository":
            indexed = {file.rpartition("/")[0] for file in self._files if "/readme." in file.lower()}
            known += [Known(folder, folder) for folder in self._folders if folder not in indexed]
        # The name of the folder that a project happens to be in is not that of its front page.
        tops = (self._site.project.root, self.as_path(self._site.prefix))
        return FileIndex(each for each in known if _FRONT_PAGE.sub("", each.path) not in tops)

    def renamed(self, missing: str, text: str) -> str | None:
        """The file of the one page whose title is both the missing page's name and the link's text."""
        if not text or letters(text) not in letters(missing[-MAX_NAME_LENGTH:]):
            return None  # Most links end here, before any page is read.
        titles, files = self._titles
        return files.get(titles.renamed(missing, [text]) or "")

    @cached_property
    def _titles(self) -> tuple[TitleIndex, dict[str, str]]:
        files = {self.as_path(self.routes[page][0]) if page in self.routes else page: page for page in self._pages}
        contents = ((path, self._workspace.content(file)) for path, file in files.items())
        return TitleIndex([SitePage(path, content.title if content else "") for path, content in contents]), files

    @cached_property
    def endings(self) -> set[str]:
        """Those of the files' names, such as `.md`."""
        return {posixpath.splitext(file)[1].lower() for file in self._files}

    def anchors_of(self, page: str) -> Anchors:
        if page not in self._anchors:
            content = self._workspace.content(page)
            headings = [heading.text for heading in content.headings] if content else []
            anchors = self._anchors_to_mend_to(page)
            # HTML is read without its headings, so there any id may be one's.
            self._anchors[page] = Anchors(anchors, anchors if format_of(page) is HTML else headings)
        return self._anchors[page]

    def pages_with(self, anchor: str) -> Iterator[str]:
        pages = dict.fromkeys([*self._by_anchor.get(anchor, ()), *self._by_anchor.get(letters(anchor), ())])
        return (page for page in pages if anchor in self._anchors_to_mend_to(page))

    def _find_anchors_to_mend_to(self, page: str) -> frozenset[str]:
        anchors, rules = self._site.anchors(page), self._site.asciidoc
        return anchors - rules.forge_anchors(page) if rules and format_of(page) is ASCIIDOC else anchors

    @cached_property
    def _by_anchor(self) -> dict[str, list[str]]:
        """By id, and by the letters of each heading: working out every page's slugs would take much longer."""
        index: dict[str, list[str]] = {}
        for page in self._pages:
            content = self._workspace.content(page) or Content()
            for name in {*content.ids, *(heading.id or letters(heading.text) for heading in content.headings)}:
                index.setdefault(name, []).append(page)
        return index

    @cached_property
    def _pages(self) -> list[str]:
        """Those that may be read."""
        formats = (HTML,) if self._site.kind == "site" else (MARKDOWN, MDX, RST, NOTEBOOK, ASCIIDOC)
        pages = list(self.routes) or [file for file in self._files if format_of(file) in formats]
        if not self._thorough or len(pages) > MAX_PAGES_TO_READ:
            return [page for page in pages if page in self._workspace.contents]
        return pages

    @cached_property
    def _folders(self) -> list[str]:
        root, walker = self._site.project.root, self._workspace.walker
        if root not in walker.folders:
            walker = Walker(self._site.files, self._workspace.settings.exclude_paths)
            for _ in islice(walker.walk(root), MAX_FILES):
                pass
        return [folder for folder in walker.folders if is_within(folder, root)]

    @cached_property
    def _files(self) -> list[str]:
        listing = self._site.files.listing
        files = (f"{folder.rstrip('/')}/{name}" for folder in self._folders for name in sorted(listing(folder).files))
        return list(dict.fromkeys([*islice(files, MAX_FILES), *self.routes]))

    def _title(self, file: str) -> str:
        content = self._workspace.contents.get(file)
        return content.title if isinstance(content, Content) else ""
