"""The documents and links that Docusaurus's sidebars name, where those are literals."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from mendlink.sources.config import ConfigTable
from mendlink.sources.files import join, relative
from mendlink.sources.generators.bundled.modules import Modules, imported_file
from mendlink.sources.generators.bundled.navigation import Entry, Navigation, descendants, listed
from mendlink.sources.generators.docusaurus.content import ContentFolder
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import join_route
from mendlink.sources.resolving.routing import as_browser

_LINK = "link"  # The role of a document's id is the file of its sidebar.


class Sidebars:
    def __init__(self, project: ProjectFiles, contents: Sequence[ContentFolder]) -> None:
        self._project, self._ids = project, cache(self._find_ids)
        docs = (each for each in contents if each.kind == "docs" and not each.locale and not each.is_retired)
        pairs = [(file, content) for content in docs if (file := self._file_of(content))]
        # A file that serves several folders may give each of them other sidebars.
        self._contents = {file: content for file, content in pairs if [other for other, _ in pairs].count(file) == 1}
        self.navigation = Navigation(Modules(project), self._contents, _entries)

    def _file_of(self, content: ContentFolder) -> str | None:
        folder, _, version = content.folder.rpartition("/")
        if folder.endswith("versioned_docs"):
            return self._project.files.first_file([f"{folder.removesuffix('docs')}sidebars/{version}-sidebars.json"])
        name = content.options.text("sidebarPath")
        return imported_file(self._project, self._project.path("config"), f"./{name}") if name else None

    def lookup(self, site: SiteModel, source: str, written: str, role: str) -> Location:
        if role == _LINK:
            link, _, fragment = written.partition("#")
            if not link.startswith("/"):
                return Location(source, evidence.PARTIAL)
            link = link.partition("?")[0]
            return as_browser(site, source, link if link.startswith(site.prefix) else site.prefix + link[1:])._replace(
                fragment=fragment
            )
        content = self._contents[role]
        if file := self._ids(role).get(written):
            return found(file)
        doubt = site.doubt_about(source, join_route(content.start, written))
        doubt = doubt or self._project.why_absent(join(content.folder, written + ".md"))
        if not doubt and (site.unknown_rules or site.build_scripts.mention_folder_of(join(content.folder, written))):
            doubt = evidence.OWN_CODE
        return Location(
            join(content.folder, written), doubt or evidence.NO_SUCH_NAME.named(f"document with the id {written}")
        )

    def _find_ids(self, sidebar: str) -> dict[str, str]:
        content = self._contents[sidebar]
        names = {path: relative(path, content.folder) for path in self._project.walk(content.folder)}
        return {
            content.id_of(name, self._project.front_matter(path)): path
            for path, name in names.items()
            if content.publishes(name)
        }


def _entries(modules: Modules, file: str) -> Iterator[Entry]:
    sidebars: object = list(ConfigTable(modules.exported(file)).values.values())
    for item in descendants(sidebars, _children):
        table = ConfigTable(item)
        if table.text("type") == "link":
            yield Entry(_LINK, table.get("href"), table.get("label"))
        name = table.get("id") if table.text("type") in ("doc", "ref") else item
        # Early versions wrote the version before each id.
        if isinstance(name, str) and not name.startswith("version-"):
            yield Entry(file, name, table.get("label"))


def _children(item: object) -> Iterable[object]:
    if not isinstance(item, dict):
        return listed(item)
    if {"type", "items", "id"}.isdisjoint(item):  # Short for categories: their labels, with their items.
        return [each for each in item.values() if not isinstance(each, str)]
    return [each for each in (item.get("items"), item.get("link")) if not isinstance(each, str)]
