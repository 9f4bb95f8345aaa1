"""Fumadocs publishes each collection at the `baseUrl` of the loader that takes it, mostly in a Next.js application."""

import re
from collections.abc import Iterator
from functools import cached_property

from mendlink.sources.config import ConfigTable
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.bundled.components import MARKDOWN_ENDINGS
from mendlink.sources.generators.bundled.modules import SCRIPTS, Modules
from mendlink.sources.generators.bundled.navigation import Entry, listed
from mendlink.sources.generators.bundled.next_js import NextSite, without_groups
from mendlink.sources.generators.dialects import outside_code
from mendlink.sources.generators.javascript import Literal
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import MissingRoute, SiteModel, UnsureAnchors, UnsureRoutes
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Mount, join_route

_CODE_FOLDERS = ("lib", "src", "app", "utils")
_SETUP = re.compile(r"(?:source|i18n|loader|/lib/)[^/]*(?:/index\.\w+)?$")
_RESOLVES_LINKS = re.compile("createRelativeLink|resolveHref|getPageByHref")
_INCLUDE = re.compile(r"<include( [^<>]{0,200})?>\s*([^<>#\s]+\.mdx?)")
_OPENAPI_SOURCE = re.compile(r"\b(?:openapiSource|staticSource)\(")
_BASE_DIR = re.compile(r"""\bbaseDir\b(?:: *["'`]([^"'`$]*)["'`]\s*[,}])?""")
_MENU_LINK = re.compile(r"(?:external:)?(?:\[[^\[\]]*\])?\[([^\[\]]*)\]\(([^()]*)\)")
_LOCALE_FOLDER, _LOCALE_ENDING = r"(?m)^([^/\n]+)/", r"(?m)\.([a-z]{2}(?:-[A-Za-z]{2,4})?)\.mdx?$"
_PAGE, _LINK = "page", "link"


def site_model(project: ProjectFiles, config_file: str) -> SiteModel | None:
    if "fumadocs-mdx" not in project.text(config_file):
        return None
    return _Fumadocs(project, config_file).described()


class _Fumadocs(NextSite):
    plain_components = (
        "Accordion Accordions Banner Callout Card Cards File Files Folder Image ImageZoom Link Step Steps Tab Tabs"
    )

    def described(self) -> SiteModel | None:
        """None unless every collection's address is known."""
        paths = (path for name in _CODE_FOLDERS for path in self.project.walk(self.project.path(name)))
        self._scripts = [path for path in paths if path.endswith(SCRIPTS)]
        setup = [path for path in self._scripts if _SETUP.search(path) and "fumadocs" in self.project.text(path)]
        self._setup = setup = [self.config_file, *setup]
        collections = [call for file in setup for call in self.modules.calls(file, "defineDocs", "defineCollections")]
        for loader in (call for file in setup for call in self.modules.calls(file, "loader")):
            options = ConfigTable(loader.options)
            for collection in (each for each in collections if each.assigned_to & loader.names - {"{", "}", ",", "="}):
                folder = collection.options.get("dir", "content/docs")
                is_known = isinstance(options.get("baseUrl"), str) and "url" not in options and "slugs" not in options
                if not is_known or not isinstance(folder, str):
                    return None
                self.content.append(Mount(self.project.path(folder), options.text("baseUrl")))
            self.locales += self._languages(options.table("i18n")) if "i18n" in options else []
        if not self.content:
            return None
        self.content, self.locales = list(dict.fromkeys(self.content)), list(dict.fromkeys(self.locales))
        paths = (path for mount in self.content for path in self.project.walk(mount.folder))
        return self.next_model(
            [path for path in paths if re.search(r"/meta(?:\.[\w-]+)?\.json$", path)],
            unsure_routes=[
                UnsureRoutes(evidence.OWN_CODE, when=self._is_beside_the_content),
                UnsureRoutes(
                    evidence.PLUGIN.named("fumadocs-openapi"), pattern="(?i)api", when=lambda _: self._has_more_sources
                ),
            ],
            unsure_anchors=[UnsureAnchors(evidence.THEME, pattern="nd-")],
        )

    def _languages(self, i18n: ConfigTable) -> list[str]:
        """The default is first. If the list is computed, the names of the files and folders tell."""
        names = "\n".join(
            relative(path, each.folder) for each in self.content for path in self.project.walk(each.folder)
        )
        in_names = re.findall(_LOCALE_FOLDER if i18n.text("parser") == "dir" else _LOCALE_ENDING, names)
        return [i18n.text("defaultLanguage", "en"), *(i18n.texts("languages") or sorted(set(in_names)))]

    def name_in_site(self, name: str) -> str:
        return without_groups("/" + name)[1:]

    def _is_beside_the_content(self, missing: MissingRoute) -> bool:
        """The routes of React Router, TanStack Start and Waku are not read."""
        return not self.next_file and not any(is_within(missing.route, join_route(each.path)) for each in self.content)

    @cached_property
    def _has_more_sources(self) -> bool:
        return any(re.search(r"openapiSource|staticSource", self.project.text(path)) for path in self._setup)

    @cached_property
    def _openapi_folders(self) -> list[str | None]:
        """The `baseDir` of each OpenAPI source: empty if it has none, and None if it is computed."""
        code = "\n".join(map(self.project.text, dict.fromkeys(self._setup)))
        folders: list[str | None] = [found[1] for found in _BASE_DIR.finditer(code)]
        return folders + [""] * (len(_OPENAPI_SOURCE.findall(code)) > len(folders))

    def _may_be_from_openapi(self, stem: str) -> bool:
        for name in self._openapi_folders if self._has_more_sources else ():
            for mount in (each for each in self.content if is_within(stem, each.folder)):
                if name is None:
                    return True
                folder = join(mount.folder, name.strip("/"))
                # Pages at the top are grouped in folders of their own, which hold no written page but an index.
                names = self.files.listing(parent(stem)).files if not name and parent(stem) != folder else ()
                is_written = any(each.endswith(MARKDOWN_ENDINGS) and not each.startswith("index.") for each in names)
                if not is_written and (is_within(stem, folder) or is_within(folder, stem)):
                    return True
        return False

    @cached_property
    def _links_to_files(self) -> bool:
        """Only the project's own component for links makes an address of a file's name."""
        components = [self.project.path("mdx-components.tsx"), *self.project.walk(self.project.path("components"))]
        return any(_RESOLVES_LINKS.search(self.project.text(path)) for path in [*self._scripts, *components])

    def includes(self, path: str, text: str) -> Iterator[str]:
        yield from super().includes(path, text)
        for match in outside_code(_INCLUDE, text):
            yield join(self.project.root if "cwd" in (match[1] or "") else parent(path), match[2])

    def entries(self, modules: Modules, file: str) -> Iterator[Entry]:
        for item in listed(ConfigTable(modules.exported(file)).get("pages")):
            if isinstance(item, Literal) and (link := _MENU_LINK.fullmatch(item)):
                yield Entry(_LINK, item.part(*link.span(2)), link[1])
            elif isinstance(item, Literal) and not item.startswith(("---", "!")) and item not in ("...", "z...a"):
                yield Entry(_PAGE, item.part(3, len(item)) if item.startswith("...") else item)

    def link(self, source: str, link: str, role: str) -> Location:
        file = join(parent(source), link)
        if role == _PAGE:
            return self._listed(source, file)
        if role == _LINK and not link.startswith("/"):
            return Location(file, evidence.PARTIAL)
        if not role and link.startswith(".") and link.endswith(MARKDOWN_ENDINGS) and self._links_to_files:
            is_page = file in self.site.routes.of_file
            return found(file) if is_page else Location(file, self.project.why_absent(file) or evidence.NO_FILE)
        return super().link(source, link, role)

    def _listed(self, source: str, stem: str) -> Location:
        if page := self.page_or_folder(stem, stem):
            return found(page)
        # A translation's folder is filled up from the default language, and OpenAPI pages have no files.
        is_filled = self._may_be_from_openapi(stem) or any(f"/{locale}/" in source for locale in self.locales[1:])
        return self.not_listed(stem, evidence.GENERATOR.named("Fumadocs") if is_filled else None)
