"""The links in a post as it is stored: in HTML, blocks' attributes, shortcodes and plain text. No I/O."""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from operator import attrgetter
from typing import NamedTuple

from mendlink import urls
from mendlink.extract.bare_urls import find_urls
from mendlink.extract.formats import Format
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.positions import Lines
from mendlink.extract.readers import html_tags
from mendlink.extract.readers.html import extract_html
from mendlink.extract.spans import CannotEdit, Escaping, LinkSyntax, Span, percent_encoding
from mendlink.extract.splices import Splice
from mendlink.model import Content, Kind, Occurrence
from mendlink.sources.cms.wordpress.blocks import Attribute, attributes_of, innermost_fixed_markup, is_in_fixed_markup

_CODE = re.compile(r"\A\ufeff|\[(code|sourcecode)\b[^\[\]]*\].*?(?:\[/\1\]|\Z)", re.I | re.S)
_NOT_PROSE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(a|pre|code|script|style|textarea)(?=[\s>]).*?(?:</\1\s*>|\Z)|</?[a-z][^<>]*>"
    r"|\[(?:/\w+|embed)\]|&nbsp;|\Z",
    re.I | re.S,
)
_SHORTCODE = re.compile(r"(?<!\[)\[[a-z][\w-]*+\s[^\[\]]*+\]", re.I)
_SHORTCODE_ATTRIBUTE = re.compile(r"""\s([\w-]++)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s'"\]]+))""")
# What the name of a block's or a shortcode's attribute says of its value.
_LOADED = re.compile(r"(?i)src|poster|image|img|media|background|^(?:mp[34]|m4[av]|og[gv]|wav|webm|flac|flv)$")
_CLICKED = re.compile(r"(?i)(?:url|href|link)$")
_NEVER_SHOWN = ("mediaLink",)  # The editor's own note of an attachment's page.
_DATA_ATTRIBUTE = re.compile(r'\sdata-[\w-]++="([^"<>]*+)"')
_ENTITY = re.compile(r"&#?\w+;")
_OFFSET = attrgetter("offset")

_ends_a_url = percent_encoding(" \"'<>[]")
_IN_PROSE = Escaping(lambda text: _ends_a_url(text).replace("&", "&amp;"), _ENTITY, lambda at: html.unescape(at[0]))


class _Link(NamedTuple):
    offset: int
    written: str
    text: str
    kind: Kind
    syntax: Callable[[], LinkSyntax]


class _InFixedMarkup(LinkSyntax):
    """It gets no new attributes either."""

    def unlink(self) -> list[Splice[str]]:
        raise CannotEdit("the editor would reject its block without the link")


class _PostFormat(Format, frozen=True):
    def extract(self, text: str, source: str) -> Content:
        lines = Lines(text)
        found = [Occurrence(source, *lines.position(at.offset), at.written, at.text, at.kind) for at in _links(text)]
        return IgnoredLines(text).applied_to(Content(found))

    def locate(self, document: Span, start: int, written: str) -> LinkSyntax:
        link = _by_place(document.text).get((start, written))
        if link is None:
            raise CannotEdit("its destination was not found")
        syntax = link.syntax()
        return _InFixedMarkup(*syntax.destinations) if is_in_fixed_markup(document.text, start) else syntax


POST = _PostFormat("WordPress post", "")


@lru_cache(maxsize=1)
def _by_place(text: str) -> dict[tuple[int, str], _Link]:
    return {(link.offset, link.written.strip()): link for link in _links(text)}


def _links(text: str) -> list[_Link]:
    if "=" not in text and "/" not in text:
        return []
    document = Span(_CODE.sub(lambda code: re.sub(r"[^\r\n]", " ", code[0]), text))
    by_destination: dict[str, list[_Link]] = {}
    in_markup = sorted([*_in_html(document), *_in_prose(document)], key=_OFFSET)
    for link in in_markup:
        by_destination.setdefault(link.written.strip(), []).append(link)
    for start, end in innermost_fixed_markup(document.text):
        copies = _in_data_attributes(document, start, end)
        for written in {link.written.strip() for link in in_markup[_between(in_markup, start, end)]}:
            _join(by_destination[written], start, end, copies.get(written, []))
    in_attributes: list[_Link] = []
    for attribute in attributes_of(document):
        if "<" in attribute.value.text:
            in_attributes += _in_html(attribute.value)
        elif one := _in_attribute(attribute):
            _join(by_destination.setdefault(one.written, []), one.offset, attribute.block_end, [one])
    found = [*in_attributes, *(link for links in by_destination.values() for link in links)]
    return sorted(found, key=_OFFSET)


def _join(links: list[_Link], start: int, end: int, copies: list[_Link]) -> None:
    """Makes one link of `copies` and of those of `links`, which all have one destination, that are in a block.

    The editor writes a block's markup from its attributes, and rejects the block if they differ. So they must get one
    verdict and one replacement, which must be fit to embed if any of them is embedded.
    """
    span = _between(links, start, end)
    same = links[span] + copies
    if len(same) > 1:
        first = next((link for link in links[span] if link.kind is Kind.EMBED), same[0])
        same = [first._replace(syntax=partial(_all_destinations, [link.syntax for link in same]))]
    links[span] = same


def _between(links: list[_Link], start: int, end: int) -> slice:
    return slice(bisect_left(links, start, key=_OFFSET), bisect_left(links, end, key=_OFFSET))


def _all_destinations(syntaxes: Iterable[Callable[[], LinkSyntax]]) -> LinkSyntax:
    places = {place.splice(0, 0, "").start: place for syntax in syntaxes for place in syntax().destinations}
    return LinkSyntax(*places.values())


def _in_data_attributes(document: Span, start: int, end: int) -> dict[str, list[_Link]]:
    """By their values. Some blocks keep attributes there, as a gallery does the address that an image links to."""
    found: dict[str, list[_Link]] = {}
    for attribute in _DATA_ATTRIBUTE.finditer(document.text, start, end):
        value = document.part(*attribute.span(1), _IN_PROSE)
        copy = _Link(attribute.start(1), value.text, "", Kind.LINK, partial(LinkSyntax, value))
        found.setdefault(value.text, []).append(copy)
    return found


def _in_html(markup: Span) -> Iterator[_Link]:
    if "=" not in markup.text:
        return
    content, lines = extract_html(markup.text, ""), Lines(markup.text)
    for found in [*content.occurrences, *content.ignored]:
        at = lines.offset(found.line, found.column)
        syntax = partial(html_tags.locate, markup, at, found.written.strip())
        yield _Link(markup.origin(at), found.written, found.text, found.kind, syntax)


def _in_attribute(attribute: Attribute) -> _Link | None:
    key, value, _ = attribute
    if key in _NEVER_SHOWN or not _is_address(key, value.text):
        return None
    place = value.part(0, len(value.text), _IN_PROSE) if _ENTITY.search(value.text) else value
    return _Link(value.origin(0), place.text, "", _kind(key), partial(LinkSyntax, place))


def _in_prose(document: Span) -> Iterator[_Link]:
    done = 0
    for markup in _NOT_PROSE.finditer(document.text):
        if done < markup.start():
            in_shortcodes = {link.offset: link for link in _in_shortcodes(document, done, markup.start())}
            yield from in_shortcodes.values()
            yield from (link for link in _bare(document, done, markup.start()) if link.offset not in in_shortcodes)
        done = markup.end()


def _in_shortcodes(document: Span, start: int, end: int) -> Iterator[_Link]:
    for shortcode in _SHORTCODE.finditer(document.text, start, end):
        for attribute in _SHORTCODE_ATTRIBUTE.finditer(document.text, *shortcode.span()):
            value = document.part(*attribute.span(attribute.lastindex or 0), _IN_PROSE)
            if _is_address(attribute[1], value.text):
                yield _Link(value.origin(0), value.text, "", _kind(attribute[1]), partial(LinkSyntax, value))


def _bare(document: Span, start: int, end: int) -> Iterator[_Link]:
    for at, typed in find_urls(document.text, start, end):
        # An entity may stand for a character that ends the URL; its own semicolon was taken for punctuation.
        stop = at + len(typed) + document.text.startswith(";", at + len(typed))
        place = document.part(at, stop, _IN_PROSE)
        url = next(find_urls(place.text), (0, typed))[1] if "&" in typed else typed
        yield _Link(at, url, "", Kind.LINK, partial(LinkSyntax, place))


def _is_address(name: str, value: str) -> bool:
    if re.search(r"\s|[,|;]https?://", value):
        return False
    return urls.has_web_scheme(value) or (value[:1] == "/" and bool(_LOADED.search(name) or _CLICKED.search(name)))


def _kind(name: str) -> Kind:
    return Kind.EMBED if _LOADED.search(name) and not name.lower().endswith(("link", "href")) else Kind.LINK
