"""Which format a file is in, and the one way from its bytes to its content.

A new format is a file in `readers/` and a row in `FORMATS`. Parsers are imported when they are first needed.
"""

import re
from collections.abc import Callable, Container
from functools import cache
from importlib import import_module
from typing import Any

from msgspec import Struct

from mendlink.extract.decoding import CSS_DECLARATION, HTML_DECLARATION, XML_DECLARATION, Decoded, decode
from mendlink.extract.spans import CannotEdit, LinkSyntax, Span
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content

MAX_DOCUMENT_BYTES = 64 * 2**20
MAX_LIST_BYTES = 512 * 2**20
MAX_CODE_BYTES = 8 * 2**20
SNIFFED_BYTES = 8192
FEED_ROOTS = ("urlset", "sitemapindex", "rss", "feed", "RDF")

# Given a page's destinations and its ids, it gives the destinations whose occurrences are wanted.
SelectLinks = Callable[[set[str], list[str]], Container[str]]


class Format(Struct, frozen=True):
    """`extractor` is `module:function` in `readers/`; it is called with the text, the source and `options`.

    A format that can be edited also has a `locator`, named likewise, which implements `locate`.
    """

    name: str
    extractor: str
    extensions: tuple[str, ...] = ()
    declaration: re.Pattern[bytes] | None = None
    options: tuple[tuple[str, Any], ...] = ()
    max_bytes: int = MAX_DOCUMENT_BYTES
    locator: str | None = None

    def decode(self, data: bytes) -> Decoded:
        return decode(data, self.declaration)

    def extract(self, text: str, source: str) -> Content:
        extract: Callable[..., Content] = _imported(self.extractor)
        return extract(text, source, **dict(self.options))

    def locate(self, document: Span, start: int, written: str) -> LinkSyntax:
        """The link whose occurrence is at this offset. Spans cost time, so `extract` leaves them out."""
        if self.locator is None:
            raise CannotEdit(f"{self.name} files are not edited")
        link: LinkSyntax = _imported(self.locator)(document, start, written)
        return link


@cache
def _imported(name: str) -> Any:
    module, _, function = name.partition(":")
    return getattr(import_module(f"mendlink.extract.readers.{module}"), function)


_HTML_EXTENSIONS = (".html", ".htm", ".xhtml", ".shtml")
_MARKDOWN_EXTENSIONS = (".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".qmd", ".rmd")
MARKDOWN = Format("markdown", "markdown:extract_markdown", _MARKDOWN_EXTENSIONS, locator="markdown_links:locate")
MDX = Format("mdx", "markdown:extract_markdown", (".mdx",), options=(("mdx", True),), locator="markdown_links:locate")
HTML = Format("html", "html:extract_html", _HTML_EXTENSIONS, HTML_DECLARATION, locator="html_tags:locate")
CSS = Format("css", "css:extract_css", (".css",), CSS_DECLARATION, locator="css:locate")
SVG = Format("svg", "svg:extract_svg", (".svg",), XML_DECLARATION)
RST = Format("rst", "rst:extract_rst", (".rst", ".rest"), locator="rst_links:RstLink")
ASCIIDOC = Format(
    "asciidoc", "asciidoc.reader:extract_asciidoc", (".adoc", ".asciidoc"), locator="asciidoc.locator:AsciiDocLink"
)
NOTEBOOK = Format(
    "notebook", "notebook:extract_notebook", (".ipynb",), max_bytes=MAX_LIST_BYTES, locator="notebook:locate"
)
TEXT = Format("text", "text:extract_text", (".txt", ".text"), max_bytes=MAX_LIST_BYTES, locator="text:locate")
CSV = Format("csv", "table:extract_table", (".csv",), max_bytes=MAX_LIST_BYTES)
TSV = Format("tsv", "table:extract_table", (".tsv", ".tab"), options=(("separator", "\t"),), max_bytes=MAX_LIST_BYTES)
SITEMAP = Format("sitemap", "sitemap:extract_sitemap", (".rss", ".atom"), XML_DECLARATION)
FORMATS = (MARKDOWN, MDX, HTML, CSS, SVG, RST, ASCIIDOC, NOTEBOOK, TEXT, CSV, TSV, SITEMAP)

# Most URLs in these are not for readers, so `format_of` does not know them: they are read only when asked for.
_DATA_EXTENSIONS = (".json", ".jsonc", ".json5", ".jsonl", ".ndjson", ".yaml", ".yml", ".cff", ".toml")
_CODE_EXTENSIONS = (
    ".bash .c .cc .cjs .clj .cmake .cpp .cs .cxx .dart .el .erl .ex .exs .fs .go .gradle .groovy .h .hh .hpp .hs .java"
    " .jl .js .jsx .kt .kts .less .lua .m .mjs .ml .mm .nix .php .pl .pm .proto .ps1 .py .pyi .r .rb .rs .scala .scss"
    " .sh .sql .swift .tf .ts .tsx .zig .zsh"
)
DATA = Format("data", "data:extract_data", _DATA_EXTENSIONS, locator="data:locate")
CODE = Format(
    "code", "code:extract_comments", tuple(_CODE_EXTENSIONS.split()), max_bytes=MAX_CODE_BYTES, locator="text:locate"
)
ON_REQUEST = (DATA, CODE)

_BY_EXTENSION = {extension: format for format in FORMATS for extension in format.extensions}
_TEXT_NAMES = {"readme", "changelog", "changes", "news", "contributing", "install", "authors"}
_XML_ROOT = lazy_regex(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE(?:[^\[>]|\[.*?\])*+>)*+<(?:[\w.-]+:)?([\w.-]+)", re.S | re.I
)
_HTML_ROOTS = {"html", "head", "body", "meta", "link", "title", "base", "script"}
_HTML_DOCTYPE = lazy_regex(r"(?:\s|<!--.*?-->)*+<!doctype html", re.S | re.I)
_MARKDOWN_SIGN = lazy_regex(r"\]\(|^\[[^\]\n]+\]: |^```|^#{1,6} .*\n\s*\n(?!https?://)", re.M)
_HTML_SIGN = lazy_regex(r"<(?:a|img|link|script|iframe)\s[^<>]*(?:href|src)\s*=", re.I)


def is_editable(path: str) -> bool:
    """Whether `fix` can rewrite the links of a file with this name."""
    format = format_of(path)
    return bool(format.locator) if format else not path.endswith((".gz", ".xml"))


def extension_of(name: str) -> str:
    dot = name.rfind(".")
    return name[dot:].lower() if dot > name.rfind("/") else ""


def format_of(name: str) -> Format | None:
    """The format that a file's name or path stands for."""
    format = _BY_EXTENSION.get(name[name.rfind(".") :].lower())
    return format or (TEXT if name.rpartition("/")[2].lower() in _TEXT_NAMES else None)


def xml_root(text: str) -> str:
    """The name of the first element, without its prefix; empty if the text does not start like XML."""
    found = _XML_ROOT.match(text, 0, SNIFFED_BYTES)
    return found[1] if found else ""


def is_export(head: bytes) -> bool:
    """Whether a file that starts so is a WordPress or a Stack Exchange export, which is streamed."""
    text = decode(head).text
    root = xml_root(text)
    return (root == "rss" and "wordpress.org/export/" in text) or (root == "posts" and "<row" in text)


def is_feed(head: bytes) -> bool:
    """Whether a file that starts so is a sitemap or a feed."""
    text = decode(head).text
    root = xml_root(text)
    return root in FEED_ROOTS and (root != "RDF" or "purl.org/rss/" in text)


def sniff(data: bytes, name: str = "") -> Format:
    """The format of data for whose name `format_of` has none, such as standard input."""
    text = decode(data[: 16 * SNIFFED_BYTES]).text
    root = xml_root(text)
    if root in FEED_ROOTS:
        return SITEMAP
    if root == "svg":
        return SVG
    if root.lower() in _HTML_ROOTS or _HTML_DOCTYPE.match(text):
        return HTML
    if re.match(r'\s*\{\s*"cells"\s*:', text):
        return NOTEBOOK
    # In source code, `handlers[0](event)` is no link.
    if extension := extension_of(name):
        return next((format for format in ON_REQUEST if extension in format.extensions), TEXT)
    if _MARKDOWN_SIGN.search(text):
        return MARKDOWN
    if _HTML_SIGN.search(text):
        return HTML if root else MARKDOWN
    return TEXT


def is_binary(decoded: Decoded) -> bool:
    return "\0" in decoded.text[:SNIFFED_BYTES]
