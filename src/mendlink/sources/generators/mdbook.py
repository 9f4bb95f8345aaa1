"""mdBook: the chapters that SUMMARY.md lists become pages, each `x.md` an `x.html`."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Self
from urllib.parse import unquote

from mendlink.extract.dates import language_of
from mendlink.extract.formats import MARKDOWN
from mendlink.extract.patches import Patch
from mendlink.extract.slugs import numbered
from mendlink.model import Content
from mendlink.sources.files import is_within, join, parent, relative
from mendlink.sources.generators.generated import CHANGES_LINKS, GeneratedSite
from mendlink.sources.generators.routes import Made, Routes, route
from mendlink.sources.project import Place

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

_HELPER = re.compile(r"(?<!\\)\{\{\s*#(\w+)\s+([^{}\n]{1,1000})\}\}")
_OTHER_HELPER = re.compile(r"\{\{(?!#(?:include|rustdoc_include|playground|title))")
_RULE_MARK = re.compile(r"^\w+\[[\w.-]+\]\s*$", re.M)
_MAKES_NO_ANCHORS = {"links", "index", "mermaid", "toc", "gettext", "katex", "alerts", "open-on-gh", "linkcheck"}
_MAKES_NO_LINKS = {"admonish", "quiz", "tabs", "svgbob", "graphviz", "plantuml", "emojicodes", "pagetoc", "cmdrun"}
_FILE_NAME = re.compile(r"(?i)\.(?:md|html?|png|jpe?g|gif|svg|webp|pdf|zip|rs|txt|toml|css|js)$")


class MdBook(GeneratedSite):
    kind = "mdbook"
    name = "mdBook"
    rewrites_links = False  # It treats those in raw HTML like the others.

    @classmethod
    def detect(cls, workspace: "Workspace", folder: str) -> Self | None:
        return cls(workspace, folder, join(folder, "book.toml"))

    def configure(self) -> None:
        config = self.read_config(self.config_file)
        self.sources = join(self.root, config.table("book").text("src", "src"))
        self.language = language_of(config.table("book").text("language"))
        self._summary = join(self.sources, "SUMMARY.md")
        self._html = config.table("output", "html")
        self._built = join(self.root, config.table("build").text("build-dir", "book"))
        self._creates_missing = config.table("build").flag("create-missing", True)
        self._renames_readme = config.table("build").flag("use-default-preprocessors", True)
        self._renames_readme |= "index" in config.table("preprocessor")
        self._preprocessors = sorted(set(config.table("preprocessor")) - _MAKES_NO_ANCHORS)
        self._link_makers = [name for name in self._preprocessors if name not in _MAKES_NO_LINKS]
        site_url, domain = self._html.text("site-url"), self._html.text("cname")
        self.publish_at(f"https://{domain}/{site_url.lstrip('/')}" if domain and "://" not in site_url else site_url)

    def owns(self, path: str) -> bool:
        if is_within(self.root, self.sources):
            return path == self._summary or path in self._chapters
        return is_within(path, self.sources) or is_within(path, join(self.root, self._html.text("theme", "theme")))

    @cached_property
    def _chapters(self) -> dict[str, None]:
        links = MARKDOWN.extract(self.tree.text(self._summary), "").occurrences
        return dict.fromkeys(join(self.sources, unquote(link.written.partition("#")[0])) for link in links)

    def find_routes(self, routes: Routes) -> None:
        chapters = [path for path in self._chapters if self.files.is_file(path)]
        for path in chapters:
            routes.add(self._route(path), Made.PAGE, path)
        if chapters:
            routes.add("/", Made.PAGE, chapters[0])
        for path in self.tree.walk(self.sources, lambda path: path == self._built):
            if path.endswith(".md") and path not in self._chapters and path not in self._includers:
                routes.add(self._route(path), Made.DRAFT, path)
        for old in self._html.table("redirect"):
            if "#" not in old:
                routes.add(route(old), Made.REDIRECT, self.config_file)
        routes.add("/print.html", Made.LISTING, self.config_file)

    def _route(self, path: str) -> str:
        at = route(relative(path, self.sources)).rpartition(".")[0] + ".html"
        return re.sub(r"(?i)/readme\.html$", "/index.html", at) if self._renames_readme else at

    @cached_property
    def _includers(self) -> dict[str, str]:
        return {part: chapter for chapter in self._chapters for part in self.with_includes(chapter) if part != chapter}

    def static_folders(self) -> list[str]:
        return [self.sources]

    def static_file(self, at: str) -> str | None:
        return None if at.endswith(".md") else super().static_file(at)

    def patches(self, path: str, text: str) -> Iterator[Patch]:
        return (Patch(*helper.span()) for helper in _HELPER.finditer(text))

    def includes(self, path: str, text: str) -> Iterator[str]:
        from mendlink.extract.readers.fences import Code

        code = Code(text) if "{{" in text else ()
        for helper in _HELPER.finditer(text):
            if helper[1] == "include" and helper.start() not in code:
                yield join(parent(path), helper[2].strip().partition(":")[0])

    def locate(self, path: str, link: str) -> Place:
        file = join(self.sources if link.startswith("/") else parent(path), link)
        if self._is_filled_in(file):
            return self.generated(file, "mdBook makes an empty chapter to head those in the folder of this name")
        if path == self._summary:
            return self.found(file) if self.files.is_file(file) else self.missing(file)
        if not is_within(file, self.sources) and is_within(file, self.tree.top) and self.files.is_file(file):
            return self.missing(
                file, f"{self.files.shown(file)} is outside the book's sources, so it is not published."
            )
        reader = path if path in self._chapters else self._includers.get(path, path)
        place = self.by_address(reader, link.removesuffix(".md") + ".html" if link.endswith(".md") else link)
        if place.is_missing and self._link_makers and "/" not in link and not _FILE_NAME.search(link):
            return self.generated(file, f"The preprocessor {self._link_makers[0]} may make a link of this name")
        if place.is_missing and link.endswith(".md"):
            if not self.files.is_file(file):
                return self.missing(file)
            if file in self._chapters:
                return self.missing(
                    file, "mdBook publishes README.md as index.html, but leaves links to it as they are."
                )
            return self.missing(file, f"{self.files.shown(file)} is not in SUMMARY.md, so it is not published.")
        return place

    def _is_filled_in(self, file: str) -> bool:
        """mdBook makes any missing chapter, but only one that heads a folder is likely to be missing on purpose."""
        is_missing = self._creates_missing and file in self._chapters and not self.files.is_file(file)
        return is_missing and self.files.is_folder(file.removesuffix(".md"))

    def route_maker(self, path: str, at: str) -> str | None:
        if self.is_theme_file(path, at) or at.startswith(("/favicon.", "/fonts/")):
            return "The theme may have this file"
        return None

    def unknown_plugins(self) -> Iterator[str]:
        return filter(CHANGES_LINKS.search, self._link_makers)

    def heading_ids(self, page: str, content: Content) -> Iterator[str]:
        yield from (heading.id for heading in content.headings if heading.id)
        texts = [re.sub(r"\{[ .][^{}]*\}\s*$", "", h.text).strip() for h in content.headings if not h.id and not h.html]
        slugs = [re.sub(r"\s", "-", re.sub(r"[^\w\s-]", "", text)) for text in texts]
        yield from numbered(slug.lower() for slug in slugs)
        # Before 0.5 only ASCII letters were put in lower case.
        yield from numbered(slug.encode().lower().decode() for slug in slugs)
        notes = [name.removeprefix("fn:") for name in content.ids if name.startswith("fn:")]
        yield from (prefix + name for name in notes for prefix in ("", "footnote-"))
        here = self.routes.of_file.get(page)
        for old in self._html.table("redirect"):
            if "#" in old and route(old.partition("#")[0]) == here:
                yield old.partition("#")[2]

    def anchor_maker(self, page: str, text: str, anchor: str) -> str | None:
        for name in self._preprocessors:
            if _OTHER_HELPER.search(text) or f"```{name}" in text or _RULE_MARK.search(text):
                return f"The preprocessor {name} may add #{anchor}"
        return None
