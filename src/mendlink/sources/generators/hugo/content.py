"""The pages of a Hugo site: their addresses, and the names that `ref` knows them by."""

import datetime as dt
import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mendlink.extract.dates import first_date
from mendlink.sources.files import relative
from mendlink.sources.generators.config import Options
from mendlink.sources.generators.hugo.layout import Layout
from mendlink.sources.generators.routes import Made, Routes, route
from mendlink.sources.generators.tree import Tree

PAGE_ENDINGS = (".md", ".markdown", ".mdown", ".mmark", ".html", ".htm", ".adoc", ".asciidoc", ".ad", ".org", ".rst")
PAGE_ENDINGS += (".pandoc", ".pdc", ".rmd", ".rmarkdown")

_DATED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)[-_ ]?(.*)")
_GO_DATE_PARTS = {"2006": "%Y", "January": "%B", "Jan": "%b", "01": "%m", "02": "%d", "06": "%y"}


class Page(NamedTuple):
    file: str
    language: str
    folder: str  # Within the content.
    stem: str  # The file's name without its language and extension.

    @property
    def name(self) -> str:
        """Its logical path: a bundle goes by the name of its folder."""
        return self.folder if self.stem in ("index", "_index") else f"{self.folder}/{self.stem}".lstrip("/")


class Pages:
    def __init__(self, tree: Tree, layout: Layout, config: Options, front_matter: Callable[[str], Options]) -> None:
        self._layout, self._config, self._front_matter = layout, config, front_matter
        self.by_file: dict[str, Page] = {}
        self.adapted: list[tuple[str, str]] = []  # Each content adapter's folder in the content, and its file.
        self._by_name: dict[tuple[str, str], Page] = {}
        self._by_last_name: dict[tuple[str, str], Page] = {}
        self._resources: list[tuple[str, str, str]] = []  # The file, its language and its path in the content.
        found = list(self._find(tree))
        self._leaves = {(page.language, page.folder) for page in found if page.stem == "index" and page.folder}
        self._all = [page for page in found if not self._is_resource(page)]
        for page in self._all:
            self.by_file.setdefault(page.file, page)
            self._by_name.setdefault((page.language, _key(page.name)), page)
            self._by_last_name.setdefault((page.language, _key(page.name).rpartition("/")[2]), page)
        self._sections = {
            (page.language, page.folder.partition("/")[0])
            for page in self._all
            if page.name != page.folder or "/" in page.folder
        }

    def _find(self, tree: Tree) -> Iterator[Page]:
        tops = {mount.folder for mount in self._layout.content}
        for mount in self._layout.content:
            files = tree.walk(mount.folder, tops.__contains__)
            for file in [mount.folder] if mount.folder.endswith(PAGE_ENDINGS) else files:
                name = f"{mount.target}/{relative(file, mount.folder)}".strip("/")
                language = mount.language or self._layout.default_language
                folder, _, base = name.rpartition("/")
                if base == "_content.gotmpl":
                    self.adapted.append((folder, file))
                elif not base.lower().endswith(PAGE_ENDINGS) or (
                    base.endswith(".html") and not self._front_matter(file)
                ):
                    self._resources.append((file, language, name))
                else:
                    stem = base.rpartition(".")[0]
                    if "." in stem and stem.rpartition(".")[2].lower() in self._layout.languages:
                        stem, language = stem.rpartition(".")[0], stem.rpartition(".")[2].lower()
                    yield Page(file, language, folder, stem)

    def _is_resource(self, page: Page) -> bool:
        folders = list(_folders_above(page.folder))
        return any((page.language, folder) in self._leaves for folder in folders[page.stem == "index" :])

    # Looking pages up

    def named(self, name: str, seen_from: Page | None, language: str) -> Page | None:
        """As `ref` and `.GetPage` find it: beside the page, from the top, then by its last name alone."""
        name = re.sub(
            rf"(?:\.{re.escape(language)})?\.(?:{'|'.join(e[1:] for e in PAGE_ENDINGS)})$", "", name, flags=re.I
        )
        tried = [name] if name.startswith("/") or seen_from is None else [f"{seen_from.folder}/{name}", name]
        if seen_from and not name.startswith("/"):
            tried.append(f"{seen_from.name.rpartition('/')[0]}/{name}")
        for each in tried:
            key = _key(re.sub(r"(?:^|/)_?index$", "", posixpath.normpath("/" + each.lstrip("/")).lstrip("/")))
            if page := self._by_name.get((language, key)):
                return page
            if (language, key) in self._sections or not key:
                return Page("", language, key, "_index")
        return self._by_last_name.get((language, _key(name).rstrip("/"))) if not name.startswith("/") else None

    # Routes

    def add_to(self, routes: Routes) -> None:
        bundles: dict[str, dict[str, str]] = {}  # For each bundle's folder, its route in each language.
        for page in self._all:
            front = self._with_cascade(page)
            at = self._route(page, front)
            build = front.table("build").over(front.table("_build"))
            is_hidden = (
                front.flag("headless") or build.text("render") in ("never", "link") or not build.flag("render", True)
            )
            is_draft = front.flag("draft") and not self._config.flag("buildDrafts")
            routes.add(at, Made.DRAFT if is_hidden or is_draft else Made.PAGE, page.file)
            if page.name == page.folder:
                bundles.setdefault(page.folder, {})[page.language] = at.removesuffix(".html")
            if not is_draft and not is_hidden:
                self._add_aliases_and_terms(routes, page, front, at)
        for language in self._layout.languages:
            routes.add(route(self._layout.start_of(language), "/"), Made.LISTING, "")
        routes.add("/", Made.LISTING, "")
        for language, section in self._sections:
            if (language, _key(section)) not in self._by_name:
                routes.add(self._route(Page("", language, section, "_index"), Options()), Made.LISTING, "")
        for file, language, name in self._resources:
            folder = next((each for each in _folders_above(name.rpartition("/")[0]) if each in bundles), "")
            for start in bundles.get(folder, {}).values():
                routes.add(route(start, name[len(folder) :]), Made.FILE, file)
            if not any((each, folder) in self._leaves for each in self._layout.languages):
                routes.add(route(self._layout.start_of(language), name), Made.FILE, file)

    def _add_aliases_and_terms(self, routes: Routes, page: Page, front: Options, at: str) -> None:
        start = self._layout.start_of(page.language)
        for alias in front.texts("aliases"):
            beside = "" if alias.startswith("/") else at.rstrip("/").rpartition("/")[0]
            # Hugo has changed its mind on whether an alias is within the language.
            for old in (route(beside, alias), route(start, beside, alias)):
                routes.add(old if old.endswith(".html") else route(old, "/"), Made.REDIRECT, page.file)
        for plural in self.taxonomies(page.language):
            for term in front.texts(plural):
                listing = Page("", page.language, f"{plural}/{term}", "_index")
                routes.add(self._route(listing, Options({"title": term}), "term"), Made.LISTING, "")
            if (page.language, plural) not in self._by_name:
                routes.add(route(start, plural, "/"), Made.LISTING, "")

    def taxonomies(self, language: str) -> list[str]:
        options = self._layout.languages.get(language, self._config)
        if "term" in (kind.lower() for kind in options.texts("disableKinds")):
            return []
        table = options.table("taxonomies") or options.table("indexes")
        return (
            [table.text(name) for name in table if table.text(name)]
            if table or "taxonomies" in options
            else ["tags", "categories"]
        )

    def _with_cascade(self, page: Page) -> Options:
        front = self._front_matter(page.file)
        for folder in _folders_above(page.folder):
            if (section := self._by_name.get((page.language, _key(folder)))) and section.stem == "_index":
                for values in self._front_matter(section.file).tables("cascade"):
                    if "_target" not in values and "target" not in values:
                        front = front.over(values)
        return front

    def _route(self, page: Page, front: Options, kind: str = "") -> str:
        options = self._layout.languages.get(page.language, self._config)
        start, section = self._layout.start_of(page.language), page.folder.partition("/")[0]
        kind = kind or ("section" if page.stem == "_index" else "page")
        if url := front.text("url"):
            at = route("" if url.startswith("/") else start, self._filled(url, page, front) if ":" in url else url)
            return at if "." in at.rpartition("/")[2] else route(at, "/")
        patterns = options.table("permalinks")
        key = section if section and (kind != "page" or page.name != section) else "/"
        pattern = patterns.table(kind).text(key) or (patterns.text(key) if kind != "section" else "")
        if pattern and page.name:
            at = route(start, self._tidy(self._filled(pattern, page, front)))
        else:
            folder, _, last = page.name.rpartition("/")
            at = route(start, self._tidy(f"{folder}/{(self._slug(page, front) if kind == 'page' else '') or last}"))
        if at.endswith(".html"):
            return at
        is_ugly = options.flag("uglyURLs") or options.table("uglyURLs").flag(section)
        return at.rstrip("/") + ".html" if is_ugly and page.name and kind != "section" else route(at, "/")

    def _slug(self, page: Page, front: Options) -> str:
        dated = _DATED_NAME.fullmatch(page.name.rpartition("/")[2])
        from_name = ":filename" in self._config.table("frontmatter").texts("date")
        return front.text("slug") or (dated[2] if dated and from_name else "")

    def date_of(self, page: Page, front: Options) -> dt.datetime | None:
        values: list[object] = []
        for key in self._config.table("frontmatter").texts("date") or [":default"]:
            if key == ":filename":
                values.append(page.name.rpartition("/")[2][:10])
            else:
                keys = (
                    ("date", "publishdate", "pubdate", "published", "lastmod", "modified")
                    if key == ":default"
                    else [key]
                )
                values += map(front.get, keys)
        return first_date(values)

    def _filled(self, pattern: str, page: Page, front: Options) -> str:
        date = self.date_of(page, front) or dt.datetime.min
        last, slug = page.name.rpartition("/")[2], self._slug(page, front)
        title = front.text("title")
        folders = list(_folders_above(page.folder))[-2::-1]
        sections = [
            folder.rpartition("/")[2]
            for folder in folders
            if "/" not in folder or getattr(self._by_name.get((page.language, _key(folder))), "stem", "") == "_index"
        ]
        parts = {"year": f"{date.year:04}", "month": f"{date:%m}", "monthname": f"{date:%B}", "day": f"{date:%d}"}
        parts |= {"weekday": f"{date:%w}", "weekdayname": f"{date:%A}", "yearday": str(date.timetuple().tm_yday)}
        parts |= {"section": "".join(sections[:1]), "sectionslug": "".join(sections[:1]), "title": title}
        parts |= {"slug": slug or title, "filename": last, "contentbasename": last}
        parts |= {"slugorfilename": slug or last, "slugorcontentbasename": slug or last}

        def value(token: re.Match[str]) -> str:
            if token[1] in ("sections", "sectionslugs"):
                return "/".join(_sliced(sections, token[2] or ":"))
            if token[1] in parts:
                return parts[token[1]]
            return (
                re.sub("|".join(_GO_DATE_PARTS), lambda part: date.strftime(_GO_DATE_PARTS[part[0]]), token[1])
                if len(token[1]) > 1
                else str(date.month if token[1] == "1" else date.day)
            )

        return re.sub(r":([A-Za-z0-9]+)(?:\[([\w:]{1,12})\])?", value, pattern)

    def _tidy(self, path: str) -> str:
        """Hugo keeps letters, digits and a few marks, and makes one hyphen of white space."""
        if self._config.flag("removePathAccents"):
            path = "".join(c for c in unicodedata.normalize("NFD", path) if not unicodedata.combining(c))
        path = re.sub(r"[^\w\s./\\#+~@-]", lambda c: c[0] if unicodedata.category(c[0])[0] == "M" else "", path)
        path = "/".join(re.sub(r"-?\s[\s-]*", "-", part.strip()) for part in path.split("/"))
        return path if self._config.flag("disablePathToLower") else path.lower()


def _key(name: str) -> str:
    return name.lower().replace(" ", "-")


def _folders_above(folder: str) -> Iterator[str]:
    """The folder itself, and each one above it up to the top, which is empty."""
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def _sliced(names: list[str], written: str) -> list[str]:
    first, colon, last = (
        int(part) if part.isdecimal() else -1 if part == "last" else part for part in written.partition(":")
    )
    start, end = (edge if isinstance(edge, int) else None for edge in (first, last))
    return names[start:end] if colon else names[start:][:1]
