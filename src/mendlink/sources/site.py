"""Files as a static web server serves them."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import quote

from mendlink import urls
from mendlink.extract.decoding import decode
from mendlink.model import Content, Finding, Reason, Target
from mendlink.sources.files import ancestors, file_url, is_within, join, parent, relative
from mendlink.sources.other_sites import OtherSites
from mendlink.sources.project import Place, Project
from mendlink.sources.redirects import Redirects, local_moves, paths_in_redirects_file

if TYPE_CHECKING:
    from mendlink.sources.generators.tree import Tree

INDEX_NAMES = ("index.html", "index.htm", "index.xhtml", "index.shtml", "index.php")
MAX_REDIRECTS = 10
MAX_REDIRECTS_BYTES = 16 * 2**20

_REDIRECTED = Finding(Reason.OK, "A rule in _redirects sends the reader on.")
_SOURCE_FOLDERS = {"static", "public", "src"}
_TEMPLATE_FOLDERS = {"templates", "_templates", "layouts", "_layouts", "_includes", "partials", "overrides", "views"}


class BuiltSite(Project):
    """`root` is the folder that `/` stands for."""

    kind = "site"

    def describe(self) -> str:
        published = f", published at {self.address}" if self.address else ""
        return f"HTML and CSS are read as a built site, where / is {self.workspace.named(self.root)}{published}."

    def scope(self, path: str) -> str:
        # Only in a stylesheet can a link name a package.
        return parent(path) + "/*.css" if path.endswith((".css", ".CSS")) else parent(path)

    def anchors_in(self, page: str, content: Content) -> Iterable[str]:
        return super().anchors_in(page, content) if content.headings else content.ids

    def url_of(self, path: str) -> str | None:
        if self.address is None or not is_within(path, self.root):
            return None
        route = relative(path, self.root)
        return self.address + quote(
            route.removesuffix("index.html") if path.endswith("/index.html") else route, errors="replace"
        )

    def locate(self, path: str, link: str) -> Place:
        if not link.startswith("/") and not is_within(path, self.root):
            file = join(parent(path), link)
            return self._served(file, link.endswith("/")) or self.missing(file)
        route = self.route_of(self.prefix + relative(path, self.root), link)
        if beyond := self.beyond_site(route):
            return beyond
        file = join(self.root, route[len(self.prefix) :])
        if place := self._served(file, route.endswith("/")):
            return place
        if route in self._redirects:
            return Place(file_url(file), self._follow(route))
        if place := self._elsewhere(path, link):
            return place
        if self.files.is_folder(file):
            return self.missing(file, f"The folder {self.files.shown(file)} has no index.html.")
        if self.files.is_file(file):
            return self.missing(file + "/", f"{self.files.shown(file)} is a file, but the link ends with a slash.")
        return self.missing(file)

    def _served(self, file: str, as_folder: bool) -> Place | None:
        is_file = self.files.is_file
        if not as_folder and is_file(file):
            return self.found(file)
        pages = [f"{file.rstrip('/')}/{name}" for name in INDEX_NAMES]
        if file != self.root and not as_folder:
            pages.insert(0, file + ".html")
        return next((self.found(page) for page in pages if is_file(page)), None)

    def _elsewhere(self, path: str, link: str) -> Place | None:
        """What can be said for a link that is missing only if the guess of the root is right."""
        if self.settings.root_dir or self.address:
            return None
        on_disk = join(parent(path), link)
        if not link.startswith("/") and not is_within(on_disk, self.root):
            # The folder given may be a part of the site.
            return self._served(on_disk, link.endswith("/"))
        checkout = self.files.repository_of(parent(path))
        if checkout is None:
            return None
        # A page that git ignores is the output of a build, to which nothing more will be added.
        is_source = self._tree.why_absent(path) is None
        if is_source and (maker := self._maker(path, link)):
            return self.generated(on_disk, maker)
        if not _TEMPLATE_FOLDERS.isdisjoint(relative(parent(path), checkout).split("/")):
            return self.unverified(on_disk, "The page is a template, so where its links lead depends on its use.")
        for folder in ancestors(parent(path)) if link.startswith("/") and not self._served(self.root, True) else ():
            if is_within(folder, checkout) and self._served(join(folder, link), link.endswith("/")):
                detail = f"It is right if {self.files.shown(folder)} is the site's root; say so with --root-dir."
                return self.unverified(join(folder, link), detail, Reason.OUTSIDE_PROJECT)
        return None

    def _maker(self, path: str, link: str) -> str | None:
        """Half a sentence on what may supply a file to a page that is a source of some build."""
        is_copied = not _SOURCE_FOLDERS.isdisjoint(relative(parent(path), self.root).split("/"))
        if is_copied and self.settings.project != "site" and (generator := self._other_sites.generator_of(path)):
            return f"The page becomes part of a site made with {generator}"
        file = join(self.root if link.startswith("/") else parent(path), link)
        return self.bundlers.address_in(path, link) or self._tree.why_absent(file)

    @cached_property
    def _other_sites(self) -> OtherSites:
        return OtherSites(self.files, self.root)

    @cached_property
    def _tree(self) -> "Tree":
        from mendlink.sources.generators.tree import Tree

        return Tree(self.files, self.root)

    def _follow(self, route: str) -> Finding:
        for _ in range(MAX_REDIRECTS):
            moved = self._moves.get(route.rstrip("/"))
            if (
                moved is None
                or self.beyond_site(moved)
                or self._served(join(self.root, moved[len(self.prefix) :]), False)
            ):
                return _REDIRECTED
            if (route := moved) not in self._redirects:
                return Finding(Reason.BAD_REDIRECT, f"_redirects sends the reader to {route}, which is not there.")
        return Finding(Reason.REDIRECT_LOOP, "The rules in _redirects send the reader round in a circle.")

    @cached_property
    def _redirects(self) -> Redirects:
        return Redirects(paths_in_redirects_file(self._redirects_file))

    @cached_property
    def _moves(self) -> dict[str, str]:
        return local_moves(self._redirects_file)

    @cached_property
    def _redirects_file(self) -> str:
        try:
            return decode(self.files.read(join(self.root, "_redirects"), MAX_REDIRECTS_BYTES)).text
        except (OSError, ValueError):
            return ""


class FetchedPage(Project):
    """A page that has an address but no files around it, so that all its links are on the web."""

    kind = "site"

    def describe(self) -> str:
        return f"Standard input is read as the page at {self.settings.base_url}."

    def resolve(self, path: str, written: str, base: str | None = None) -> Target:
        return urls.resolve(written, urls.join(self.settings.base_url or "", base or ""))
