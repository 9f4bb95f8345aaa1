"""The pages of a Hugo site: their addresses, and the names that `ref` knows them by."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from mendlink.sources.config import ConfigTable
from mendlink.sources.files import relative
from mendlink.sources.generators.hugo.folders import HugoFolders
from mendlink.sources.generators.hugo.permalinks import HugoPermalinks
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import Route, RouteKind, join_route

PAGE_ENDINGS: tuple[str, ...] = (".md", ".markdown", ".mdown", ".mmark", ".html", ".htm", ".adoc", ".asciidoc", ".ad")
PAGE_ENDINGS += (".org", ".rst", ".pandoc", ".pdc", ".rmd", ".rmarkdown")
_PAGE_ENDING = "|".join(map(re.escape, PAGE_ENDINGS))


class HugoPage(NamedTuple):
    file: str
    language: str
    folder: str  # Within the content.
    stem: str  # The file's name without its language and extension.

    @property
    def name(self) -> str:
        """Its logical path: a bundle goes by the name of its folder."""
        return self.folder if self.stem in ("index", "_index") else f"{self.folder}/{self.stem}".lstrip("/")


class HugoPages:
    def __init__(self, project: ProjectFiles, folders: HugoFolders, config: ConfigTable) -> None:
        self._folders, self._config, self._front_matter = folders, config, cache(project.front_matter)
        self._permalinks = HugoPermalinks(config)
        self.by_file: dict[str, HugoPage] = {}
        self.adapted: list[tuple[str, str]] = []  # Each content adapter's folder in the content, and its file.
        self._by_name: dict[tuple[str, str], HugoPage] = {}
        self._by_last_name: dict[tuple[str, str], HugoPage] = {}
        self._resources: list[tuple[str, str, str]] = []  # The file, its language and its path in the content.
        pages = list(self._find(project))
        self._leaves = {(page.language, page.folder) for page in pages if page.stem == "index" and page.folder}
        self._all = [page for page in pages if not self._is_resource(page)]
        for page in self._all:
            self.by_file.setdefault(page.file, page)
            self._by_name.setdefault((page.language, _key(page.name)), page)
            self._by_last_name.setdefault((page.language, _key(page.name).rpartition("/")[2]), page)
        in_sections = (page for page in self._all if page.name != page.folder or "/" in page.folder)
        self._sections = {(page.language, page.folder.partition("/")[0]) for page in in_sections}

    def _find(self, project: ProjectFiles) -> Iterator[HugoPage]:
        tops = {mount.folder for mount in self._folders.content}
        for mount in self._folders.content:
            files = project.walk(mount.folder, tops.__contains__)
            for file in [mount.folder] if mount.folder.endswith(PAGE_ENDINGS) else files:
                name = f"{mount.path}/{relative(file, mount.folder)}".strip("/")
                language = mount.language or self._folders.default_language
                folder, _, base = name.rpartition("/")
                if base == "_content.gotmpl":
                    self.adapted.append((folder, file))
                elif not base.lower().endswith(PAGE_ENDINGS) or (
                    base.endswith(".html") and not self._front_matter(file)
                ):
                    self._resources.append((file, language, name))
                else:
                    stem = base.rpartition(".")[0]
                    if "." in stem and stem.rpartition(".")[2].lower() in self._folders.languages:
                        stem, language = stem.rpartition(".")[0], stem.rpartition(".")[2].lower()
                    yield HugoPage(file, language, folder, stem)

    def _is_resource(self, page: HugoPage) -> bool:
        folders = list(_folders_above(page.folder))
        return any((page.language, folder) in self._leaves for folder in folders[page.stem == "index" :])

    # Looking pages up

    def named(self, name: str, seen_from: HugoPage | None, language: str) -> HugoPage | None:
        """As `ref` and `.GetPage` find it: beside the page, from the top, then by its last name alone."""
        name = re.sub(rf"(?i)(?:\.{re.escape(language)})?(?:{_PAGE_ENDING})$", "", name)
        tried = [name] if name.startswith("/") or seen_from is None else [f"{seen_from.folder}/{name}", name]
        if seen_from and not name.startswith("/"):
            tried.append(f"{seen_from.name.rpartition('/')[0]}/{name}")
        for each in tried:
            key = _key(re.sub(r"(?:^|/)_?index$", "", posixpath.normpath("/" + each.lstrip("/")).lstrip("/")))
            if page := self._by_name.get((language, key)):
                return page
            if (language, key) in self._sections or not key:
                return HugoPage("", language, key, "_index")
        return self._by_last_name.get((language, _key(name).rstrip("/"))) if not name.startswith("/") else None

    # Routes

    def routes(self) -> Iterator[Route]:
        bundles: dict[str, dict[str, str]] = {}  # For each bundle's folder, its route in each language.
        for page in self._all:
            front = self.with_cascade(page)
            at = self._route(page, front)
            build = front.table("build").over(front.table("_build"))
            is_hidden = front.flag("headless") or build.text("render") in ("never", "link")
            is_hidden |= not build.flag("render", True)
            is_draft = front.flag("draft") and not self._config.flag("buildDrafts")
            yield Route(at, RouteKind.DRAFT if is_hidden or is_draft else RouteKind.PAGE, page.file)
            if page.name == page.folder:
                bundles.setdefault(page.folder, {})[page.language] = at.removesuffix(".html")
            if not is_draft and not is_hidden:
                yield from self._aliases_and_terms(page, front, at)
        for language in self._folders.languages:
            yield Route(join_route(self._folders.start_of(language), "/"), RouteKind.LIST)
        yield Route("/", RouteKind.LIST)
        for language, section in self._sections:
            if (language, _key(section)) not in self._by_name:
                yield Route(self._route(HugoPage("", language, section, "_index"), ConfigTable()), RouteKind.LIST)
        for file, language, name in self._resources:
            folder = next((each for each in _folders_above(name.rpartition("/")[0]) if each in bundles), "")
            for start in bundles.get(folder, {}).values():
                yield Route(join_route(start, name[len(folder) :]), RouteKind.FILE, file)
            if not any((each, folder) in self._leaves for each in self._folders.languages):
                yield Route(join_route(self._folders.start_of(language), name), RouteKind.FILE, file)

    def _aliases_and_terms(self, page: HugoPage, front: ConfigTable, at: str) -> Iterator[Route]:
        start = self._folders.start_of(page.language)
        for alias in front.texts("aliases"):
            beside = "" if alias.startswith("/") else at.rstrip("/").rpartition("/")[0]
            # Versions of Hugo differ on whether an alias is within the language.
            for old in (join_route(beside, alias), join_route(start, beside, alias)):
                yield Route(old if old.endswith(".html") else join_route(old, "/"), RouteKind.REDIRECT, page.file)
        for plural in self.taxonomies(page.language):
            for term in front.texts(plural):
                listing = HugoPage("", page.language, f"{plural}/{term}", "_index")
                yield Route(self._route(listing, ConfigTable({"title": term})), RouteKind.LIST)
            if (page.language, plural) not in self._by_name:
                yield Route(self._route(HugoPage("", page.language, plural, "_index"), ConfigTable()), RouteKind.LIST)

    def is_only_a_link(self, file: str) -> bool:
        front = self.with_cascade(self.by_file[file]) if file in self.by_file else ConfigTable()
        return front.table("build").over(front.table("_build")).text("render") == "link"

    def taxonomies(self, language: str) -> list[str]:
        options = self._folders.languages.get(language, self._config)
        if "term" in (kind.lower() for kind in options.texts("disableKinds")):
            return []
        if "taxonomies" not in options and "indexes" not in options:
            return ["tags", "categories"]
        table = options.table("taxonomies") or options.table("indexes")
        return [table.text(name) for name in table if table.text(name)]

    def with_cascade(self, page: HugoPage) -> ConfigTable:
        front = self._front_matter(page.file)
        for folder in _folders_above(page.folder):
            if (section := self._by_name.get((page.language, _key(folder)))) and section.stem == "_index":
                for values in self._front_matter(section.file).tables("cascade"):
                    if "_target" not in values and "target" not in values:
                        front = front.over(values)
        return front

    def _route(self, page: HugoPage, front: ConfigTable) -> str:
        options = self._folders.languages.get(page.language, self._config)
        start, section = self._folders.start_of(page.language), page.folder.partition("/")[0]
        kind = self._kind_of(page)
        if url := front.text("url"):
            at = join_route("" if url.startswith("/") else start, self._filled(url, page, front) if ":" in url else url)
            return at if "." in at.rpartition("/")[2] else join_route(at, "/")
        patterns = options.table("permalinks")
        key = section if section and (kind != "page" or page.name != section) else "/"
        pattern = patterns.table(kind).text(key) or (patterns.text(key) if kind in ("page", "term") else "")
        if pattern and page.name:
            at = join_route(start, self._permalinks.tidy(self._filled(pattern, page, front)))
        else:
            folder, _, last = page.name.rpartition("/")
            slug = self._permalinks.slug(last, front) if kind == "page" else ""
            at = join_route(start, self._permalinks.tidy(f"{folder}/{slug or last}"))
        if at.endswith(".html"):
            return at
        is_ugly = options.flag("uglyURLs") or options.table("uglyURLs").flag(section)
        return at.rstrip("/") + ".html" if is_ugly and page.name and kind in ("page", "term") else join_route(at, "/")

    def _kind_of(self, page: HugoPage) -> str:
        """As the `permalinks` setting names them."""
        if page.stem != "_index":
            return "page"
        top, _, rest = page.folder.partition("/")
        if top not in self.taxonomies(page.language):
            return "section"
        return "term" if rest else "taxonomy"

    def _filled(self, pattern: str, page: HugoPage, front: ConfigTable) -> str:
        folders = [folder for folder in _folders_above(page.folder) if self._is_section(page.language, folder)]
        sections = [folder.rpartition("/")[2] for folder in reversed(folders)]
        return self._permalinks.filled(pattern, page.name.rpartition("/")[2], sections, front)

    def _is_section(self, language: str, folder: str) -> bool:
        page = self._by_name.get((language, _key(folder)))
        return bool(folder) and ("/" not in folder or (page is not None and page.stem == "_index"))


def _key(name: str) -> str:
    return name.lower().replace(" ", "-")


def _folders_above(folder: str) -> Iterator[str]:
    """The folder itself, and each one above it up to the top, which is empty."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""
