"""The folders that Docusaurus's content plugins publish, and the address of each file in them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import NamedTuple

from mendlink.sources.config import ConfigTable
from mendlink.sources.files import join
from mendlink.sources.resolving.project_files import ProjectFiles
from mendlink.sources.resolving.routes import join_route

MD_ENDINGS = (".md", ".mdx")
_DEFAULTS = {"docs": ("docs", "docs"), "blog": ("blog", "blog"), "pages": ("src/pages", "")}
_NUMBER_PREFIX = re.compile(r"^(?!\d+[-_.]\d)\d+\s*[-_.]+\s*(?=[^-_.\s])")
_DATED = re.compile(r"(.*?)(\d{4})[-/](\d\d?)[-/](\d\d?)[-/]?(.*)")


class ContentFolder(NamedTuple):
    """One version of one plugin's content, in one language. `original` is the folder that a translation is of."""

    kind: str
    folder: str
    start: str
    options: ConfigTable
    locale: str = ""
    original: str = ""
    is_retired: bool = False  # A version that is kept, but no longer published.

    def publishes(self, name: str) -> bool:
        if not name.endswith(MD_ENDINGS + (".js", ".jsx", ".ts", ".tsx") * (self.kind == "pages")):
            return False
        if "include" in self.options and (globs := self.options.texts("include")) and not _matches(name, globs):
            return False
        is_excluded = "exclude" in self.options and _matches(name, self.options.texts("exclude"))
        return not is_excluded and "/_" not in "/" + name

    def route_of(self, name: str, front: ConfigTable) -> str:
        stem, slug = name.rpartition(".")[0], front.text("slug")
        if self.kind == "docs":
            return join_route(self.start, self._doc_slug(stem, slug, front))
        if self.kind == "pages":
            return join_route(self.start, slug or re.sub(r"(?:^|(?<=/))index$", "/", stem))
        stem = stem.removesuffix("/index")
        dated = _DATED.fullmatch(stem)
        default = "/".join([*dated.group(2, 3, 4), dated[1] + dated[5]]) if dated else stem
        return join_route(self.start, slug or default)

    def id_of(self, name: str, front: ConfigTable) -> str:
        *folders, base = self._without_numbers(name.rpartition(".")[0].split("/"), front)
        return "/".join([*folders, front.text("id", base)])

    def _without_numbers(self, names: list[str], front: ConfigTable) -> list[str]:
        if not any(name[:1].isdigit() for name in names):
            return names
        is_on = front.flag("parse_number_prefixes", True) and self.options.flag("numberPrefixParser", True)
        return [_NUMBER_PREFIX.sub("", name) for name in names] if is_on else names

    def _doc_slug(self, stem: str, slug: str, front: ConfigTable) -> str:
        *folders, base = stem.split("/")
        is_index = base.lower() in ("index", "readme", *(folder.lower() for folder in folders[-1:]))
        *folders, base = self._without_numbers([*folders, base], front)
        if slug.startswith("/"):
            return slug
        return join_route(*folders, slug or ("/" if is_index else front.text("id", base)))


def plugins_of(config: ConfigTable, key: str) -> Iterator[tuple[str, ConfigTable]]:
    """Each is a name, or a list of a name and options. One that is computed has no name."""
    for item in config.items(key):
        name, *rest = item if isinstance(item, list) and item else [item]
        if name is not None and name is not False:
            yield name if isinstance(name, str) else "", ConfigTable(rest[0] if rest else None)


def find_content(project: ProjectFiles, config: ConfigTable) -> Iterator[ContentFolder]:
    files, root = project.files, project.root
    translations = join(root, config.table("i18n").text("path", "i18n"))
    locales = files.listing(translations).folders - {config.table("i18n").text("defaultLocale", "en")}
    for kind, options in _content_plugins(config):
        name = options.text("id", "default")
        translated = f"docusaurus-plugin-content-{kind}" + ("" if name == "default" else f"-{name}")
        folder = join(root, options.text("path", _DEFAULTS[kind][0]))
        start = options.text("routeBasePath", _DEFAULTS[kind][1])
        versions = list(_versions(project, folder, options)) if kind == "docs" else [("", folder, "")]
        for version, source, path in versions:
            yield ContentFolder(kind, source, join_route(start, path), options)
            for locale in sorted(locales):
                at = join(translations, f"{locale}/{translated}/{version}")
                if files.is_folder(at):
                    yield ContentFolder(kind, at, join_route(locale, start, path), options, locale, source)
        if kind == "docs" and name == "default":
            kept = [join(root, each) for each in files.listing(root).folders if each.startswith("versioned_docs")]
            folders = {join(top, each) for top in kept for each in files.listing(top).folders}
            for source in sorted(folders - {source for _, source, _ in versions}):
                path = join_route(start, source.rpartition("version-")[2])
                yield ContentFolder(kind, source, path, options, is_retired=True)


def _content_plugins(config: ConfigTable) -> list[tuple[str, ConfigTable]]:
    plugins = plugins_of(config, "plugins")
    found = [(kind, options) for name, options in plugins for kind in _DEFAULTS if f"content-{kind}" in name]
    preset = next((options for _, options in plugins_of(config, "presets")), None if found else ConfigTable())
    found += [(kind, preset.table(kind)) for kind in _DEFAULTS if preset is not None and preset.flag(kind, True)]
    # A further plugin whose folder is computed has not the default one, which the main plugin has.
    known = [(kind, on) for kind, on in found if not ("id" in on and "path" in on and not on.text("path"))]
    return sorted(known, key=lambda plugin: plugin[1].text("id", "default") != "default")


def _versions(project: ProjectFiles, folder: str, options: ConfigTable) -> Iterator[tuple[str, str, str]]:
    """For each version: its folder's name among translations, its folder, and its part of the address."""
    mark = "" if options.text("id", "default") == "default" else options.text("id") + "_"
    names: list[str] = []
    with suppress(ValueError, RecursionError):
        names = ConfigTable({"names": json.loads(project.text(project.path(f"{mark}versions.json")))}).texts("names")
    names = [] if options.flag("disableVersioning") else names
    last = options.text("lastVersion") or next(iter(names), "current")
    for name in ["current", *names]:
        default = "" if name == last else "next" if name == "current" else name
        path = options.table("versions", name).text("path", default)
        if name == "current":
            yield name, folder, path
        else:
            yield f"version-{name}", project.path(f"{mark}versioned_docs/version-{name}"), path


def _matches(name: str, globs: list[str]) -> bool:
    return any(fnmatchcase(name, each.replace("**/", "*")) for glob in globs for each in _expanded(glob))


def _expanded(glob: str, depth: int = 3) -> list[str]:
    """`*.{md,mdx}` is two globs."""
    choice = re.search(r"\{([^{}]{0,200})\}", glob)
    if choice is None or not depth:
        return [glob]
    start, end = glob[: choice.start()], glob[choice.end() :]
    return [each for word in choice[1].split(",")[:20] for each in _expanded(start + word + end, depth - 1)]
