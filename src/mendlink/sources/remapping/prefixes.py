"""The setting `remap`: URL prefixes, and the folders that hold what is published there."""

import os
import re
from collections.abc import Iterable
from functools import cache
from urllib.parse import unquote

from mendlink import urls
from mendlink.extract.formats import HTML, format_of
from mendlink.hosting.static_files import INDEX_NAMES, files_tried
from mendlink.model import Problem
from mendlink.sources.files import Files, absolute, is_within, relative
from mendlink.sources.remapping.local_copy import IN_A_FORGE, LocalCopy, file_below, without_scheme
from mendlink.sources.resolving.evidence import FILE_FOUND
from mendlink.sources.resolving.location import Location, found
from mendlink.sources.resolving.model import SiteModel
from mendlink.sources.resolving.routes import route_from
from mendlink.sources.resolving.routing import at_path

_SOURCE_ENDINGS = (".md", ".mdx", ".markdown", ".rst", ".ipynb", ".qmd", ".Rmd", ".adoc")


class RemappedPrefixes:
    def __init__(self, files: Files, remap: dict[str, str]) -> None:
        self._files = files
        self._folders: dict[str, str] = {}
        self._has_pages = cache(_has_pages)
        self.problems: list[Problem] = []
        for prefix, folder in remap.items():
            if os.path.isdir(folder):
                files.trust(absolute(folder))
                self._folders[without_scheme(urls.serialise(prefix) or "").rstrip("/") + "/"] = absolute(folder)
            else:
                message = "remap names it, but there is no such folder"
                self.problems.append(Problem(folder, message, fatal=True, incomplete=False))

    @property
    def folders(self) -> list[str]:
        return list(self._folders.values())

    def copy_of(self, url: str, source: str, sites: Iterable[SiteModel]) -> LocalCopy | None:
        if not self._folders:
            return None
        address = without_scheme(url)
        prefix = max(filter((address + "/").startswith, self._folders), key=len, default=None)
        if prefix is None or (path := file_below(self._folders[prefix], address[len(prefix) :])) is None:
            return None
        root, files = self._folders[prefix], self._files
        slash = "/" * (address.endswith("/") or path == root)
        shows_files = IN_A_FORGE.search("//" + prefix) is not None
        if not shows_files and (site := next((each for each in sites if self._has_pages(each, root)), None)):
            location = _in_site(site, source, root, path, slash, unquote(urls.path_of(url), errors="replace"))
            return LocalCopy(location, root, False, site, is_assumed=True) if location.evidence else None
        is_assumed = not shows_files and files.listing(root).files.isdisjoint(INDEX_NAMES)
        tried = files_tried(path + slash) + ([] if shows_files else _sources_tried(path))
        if file := files.first_file(each for each in tried if is_within(each, root)):
            is_built = format_of(file) is HTML
            return LocalCopy(found(file), root, is_built, is_assumed=not is_built and not shows_files)
        location = Location(path, FILE_FOUND) if files.is_folder(path) else Location(path)
        return LocalCopy(location, root, False, is_assumed=is_assumed)


def _has_pages(site: SiteModel, folder: str) -> bool:
    return is_within(folder, site.project.root) and any(is_within(file, folder) for file in site.routes.of_file)


def _in_site(site: SiteModel, source: str, folder: str, path: str, slash: str, on_host: str) -> Location:
    """The folder is published as the whole site, under its place among the sources, or where the prefix says."""
    as_whole = route_from("/", site.prefix + relative(path, folder) + slash)
    if folder in (site.project.root, site.sources):
        return at_path(site, source, as_whole)
    in_place = route_from("/", site.prefix + relative(path, site.sources) + slash)
    routes = [in_place] * is_within(path, site.sources) + [on_host, as_whole]
    locations = [at_path(site, source, route) for route in routes]
    return next((each for each in locations if each.is_ok and is_within(each.path, folder)), locations[0])


def _sources_tried(path: str) -> list[str]:
    """The files from which generators usually make the page at a path."""
    stem = re.sub(r"(?:/index)?\.html?$", "", path)
    return [stem + name + ending for name in ("", "/index", "/_index", "/README") for ending in _SOURCE_ENDINGS]
