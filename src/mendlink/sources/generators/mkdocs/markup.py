"""Python-Markdown and its extensions: indented blocks, includes, and the ids of headings."""

import re
import unicodedata
from collections.abc import Iterator
from urllib.parse import quote

from mendlink.extract.patches import Patch
from mendlink.extract.readers.fences import Code
from mendlink.model import Content
from mendlink.sources.config import ConfigTable
from mendlink.sources.generators.dialects import markdown_inside_html, outside_code, spaces_in_destinations

_LINE = re.compile(r"^([ \t]*)(\S.*)", re.M)
# Admonitions, details, tabs and definitions: what is indented under them is prose.
_CONTAINER = re.compile(r"!!! ?\w|\?\?\?\+? ?[\w\"]|===[!+]{0,2} +\"|: {1,3}\S")
_TIGHT_HEADING = re.compile(r"^(#{1,6})(?=[^\s#!])", re.M)
_TEMPLATE = re.compile(r"\{\{[^{}\n]{1,300}\}\}|\{%[^{}]{1,1000}%\}")
_INCLUDE = re.compile(
    r"-+8<-+[ \t]+[\"']([^\"'\n]+)|\{%-?\s*include(?:-markdown)?\s+[\"']([^\"'\n]+)|\{!>?\s*([^!\s]+)[^!\n]{0,200}!"
)
_INCLUDE_BLOCK = re.compile(r"^[ \t]*-+8<-+[ \t\r]*\n((?:.*\n){1,100}?)[ \t]*-+8<-+[ \t\r]*$", re.M)
_TAB = re.compile(r"^[ \t]*(?:===[!+]{0,2} +\"(.*)\"|/{3,} tab \| (.*))", re.M)


def patches(text: str) -> Iterator[Patch]:
    code = Code(text)
    yield from _unindented(text, code)
    yield from (Patch(*found.span(), found[1] + " ") for found in _TIGHT_HEADING.finditer(text))
    yield from (Patch(*found.span()) for found in _TEMPLATE.finditer(text) if found.start() not in code)
    yield from spaces_in_destinations(text)
    yield from markdown_inside_html(text)


def _unindented(text: str, code: Code) -> Iterator[Patch]:
    containers: list[int] = []  # How far each open one is indented.
    for line in _LINE.finditer(text):
        indent = len(line[1].expandtabs(4))
        while containers and indent < containers[-1] + 4:
            containers.pop()
        if containers:
            yield Patch(*line.span(1), " " * (indent - 4 * len(containers)))
        if _CONTAINER.match(line[2]) and line.start(2) not in code:
            containers.append(indent)


def included_names(text: str) -> Iterator[str]:
    """The files that snippets, include-markdown, macros and markdown-include bring in as prose."""
    names = [found[1] or found[2] or found[3] for found in outside_code(_INCLUDE, text)]
    names += [name for found in outside_code(_INCLUDE_BLOCK, text) for name in found[1].split()]
    return (name.partition(":")[0] for name in names if not name.startswith(";"))


class TocSlugs:
    """The ids that the `toc` extension gives, as it is configured."""

    def __init__(self, extensions: dict[str, ConfigTable]) -> None:
        toc = extensions.get("toc", ConfigTable())
        self._function = toc.text("slugify") or toc.table("slugify").text("name")
        self._arguments = toc.table("slugify", "kwds")
        self._separator = toc.text("separator", "-")
        self._has_attributes = not {"attr_list", "extra", "pymdownx.extra"}.isdisjoint(extensions)
        self._has_emoji = "pymdownx.emoji" in extensions
        self._has_symbols = not {"smarty", "pymdownx.smartsymbols"}.isdisjoint(extensions)
        self._tabs_have_slugs = any("slugify" in extensions.get(f"pymdownx.{n}", ()) for n in ("tabbed", "blocks.tab"))
        self.is_known = not self._function or self._function.startswith(("pymdownx.", "markdown."))

    def of_page(self, content: Content) -> Iterator[str]:
        headings = [heading for heading in content.headings if not heading.html]
        taken = {heading.id for heading in headings if heading.id and self._has_attributes}
        yield from taken
        repeats: dict[str, int] = {}
        for heading in headings:
            if heading.id and self._has_attributes:
                continue
            text = self._shown(heading.text + (f" {heading.id}" if heading.id else ""))
            unique = slug = self.slug(text)
            while unique in taken or not unique:
                repeats[slug] = repeats.get(slug, 0) + 1
                unique = f"{slug}_{repeats[slug]}"
            taken.add(unique)
            yield unique
            if self._has_symbols:
                yield self.slug(re.sub(r"\((?:c|r|tm)\)|<?-->?|\+/-", "", text))

    def of_tabs(self, text: str) -> set[str]:
        titles = (first or second for first, second in _TAB.findall(text)) if self._tabs_have_slugs else ()
        return set(map(self.slug, titles))

    def _shown(self, text: str) -> str:
        text = text.strip().rstrip("#") if not text.strip().endswith("\\#") else text
        text = re.sub(r"\[([^\[\]]+)\]\[[^\[\]]*\]", r"\1", text)  # A cross-reference of autorefs.
        if self._has_attributes:
            text = re.sub(r"\{(?::| *(?:\.[\w-]|[\w-]+=))[^{}]*\}", "", text)
        return re.sub(r"(?<![\w:]):[a-z0-9_+-]+:(?![\w:])", "", text) if self._has_emoji else text

    def slug(self, text: str) -> str:
        if self._function.startswith("pymdownx."):
            takes_options = self._function.endswith(".slugify")
            is_lower = self._arguments.text("case") if takes_options else "cased" not in self._function
            text = unicodedata.normalize("NFC", text).strip()
            slug = re.sub(r"[^\w -]", "", text.lower() if is_lower else text).replace(" ", self._separator)
            return quote(slug) if self._arguments.flag("percent_encode") or "encoded" in self._function else slug
        if not self._function.endswith("slugify_unicode"):
            text = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
        text = re.sub(r"[^\w\s-]", "", text).strip().lower()
        return re.sub(rf"[{re.escape(self._separator)}\s]+", lambda _: self._separator, text)
