"""The spans of a Markdown link's destination, text and title, which the parser does not give.

They are found in the text as it is written, which may hold template tags. Only editing imports this file.
"""

import re
from functools import lru_cache

from mendlink.extract.positions import starts_a_block
from mendlink.extract.readers import html_tags
from mendlink.extract.readers.html_tags import START_TAG, TEMPLATE
from mendlink.extract.readers.markdown import ESCAPE, label_key, reference_links, unescape
from mendlink.extract.readers.wikilinks import WIKILINK
from mendlink.extract.spans import CannotEdit, Escaping, LinkSyntax, Span, percent_encoding
from mendlink.extract.splices import Splice
from mendlink.model import Kind

_LOOKS_LIKE_AN_ENTITY = re.compile(r"&(?=#?\w{1,32};)")
# Brackets in code, in a tag or after a backslash do not count.
_IN_TEXT = re.compile(r"\\.|(`+)(?!`)(?:(?!\n\s*\n).){1,2000}?(?<!`)\1(?!`)|`+|<[A-Za-z][^<>\n]*>|[\[\]]", re.S)
_GAP = r"[ \t]*+(?:(?:\r\n?|\n)[ \t>]*+)?"
_OPENING = re.compile(rf"[(:]{_GAP}")
_IN_ANGLES = re.compile(rf"<((?:{TEMPLATE}|\\.|[^<>\r\n])*+)>")
_IN_PLAIN = re.compile(rf"{TEMPLATE}|\\.|[()\x00-\x20]|\Z")
_TITLE = r"\"(?:\\.|[^\"\\])*+\"|'(?:\\.|[^'\\])*+'|\((?:\\.|[^()\\])*+\)"
_REST_OF_LINK = re.compile(rf">?{_GAP}({_TITLE})?{_GAP}\)", re.S)
_REST_OF_DEFINITION = re.compile(rf">?(?:{_GAP}({_TITLE}))?[ \t]*(?:\r\n?|\n|\Z)", re.S)
_TEMPLATE_TAG = re.compile(r"\{%-?\s*+\w++([^%\n]*+)%\}")
# It ends where the backslash belongs.
_BLOCK_MARKER = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=(?:[-+*]|#{1,6})(?:\s|$)|>|---|~~~)")

_in_angles, _in_plain, _in_parentheses = percent_encoding("<>\\|"), percent_encoding(" <>\\|"), percent_encoding("()")


def _escape_plain(text: str) -> str:
    unpaired = re.sub(r"\([^()]*\)", "", text)
    text = _in_parentheses(text) if "(" in unpaired or ")" in unpaired else text
    return _LOOKS_LIKE_AN_ENTITY.sub("&amp;", _in_plain(text))


_ANGLED = Escaping(lambda text: _LOOKS_LIKE_AN_ENTITY.sub("&amp;", _in_angles(text)), ESCAPE, unescape)
_PLAIN = Escaping(_escape_plain, ESCAPE, unescape)


def locate(span: Span, start: int, written: str) -> LinkSyntax:
    if (wikilink := WIKILINK.match(span.text, start)) and wikilink["target"].strip() == written:
        return LinkSyntax(span.part(*wikilink.span("target"), Escaping()))
    if (tag := _TEMPLATE_TAG.match(span.text, start)) and written in tag[1]:
        return LinkSyntax(span.part(*tag.span(1), Escaping()))
    if span.text.startswith(("[", "!["), start):
        return _BracketedLink(span, start, written)
    if not START_TAG.match(span.text, start) and (autolink := _IN_ANGLES.match(span.text, start)):
        return LinkSyntax(span.part(*autolink.span(1), Escaping(percent_encoding(" <>|"))))
    return html_tags.locate(span, start, written, _PLAIN)


class _BracketedLink(LinkSyntax):
    """An inline link, an image or a definition."""

    def __init__(self, span: Span, start: int, written: str) -> None:
        self.span, self.start, text = span, start, span.text
        self._bracket = _closing_bracket(text, start)
        opening = _OPENING.match(text, self._bracket + 1)
        if opening is None:
            raise CannotEdit("its destination was not found")
        angled = _IN_ANGLES.match(text, opening.end())
        first, last = angled.span(1) if angled else (opening.end(), _plain_end(text, opening.end()))
        self._is_definition = opening[0][0] == ":"
        self._rest = (_REST_OF_DEFINITION if self._is_definition else _REST_OF_LINK).match(text, last)
        # Some dialects let a destination hold spaces.
        for _ in range(written.count(" ") - text.count(" ", first, last)):
            last = _plain_end(text, last + 1) if text.startswith(" ", last) else last
        super().__init__(span.part(first, last, _ANGLED if angled else _PLAIN))

    def attribute(self, name: str) -> str:
        if name != "title" or not self._rest or not self._rest[1]:
            return ""
        return ESCAPE.sub(unescape, self._rest[1][1:-1])

    def unlink(self) -> list[Splice[str]]:
        text, start = self.span.text, self.start
        if text[start] == "!":
            return super().unlink()
        if self._rest is None:
            raise CannotEdit("its end was not found")
        if not self._is_definition:
            return self._as_text(start, self._rest.end())
        line = re.compile(r"(?<![^\r\n]) {0,3}\Z").search(text, max(0, start - 3), start)
        if line is None:
            raise CannotEdit("its definition is inside another block")
        splices = [self.span.splice(line.start(), self._rest.end(), "")]
        for first, last, kind in _reference_links(self.span).get(label_key(text[start + 1 : self._bracket]), ()):
            if kind is Kind.EMBED:
                raise CannotEdit("an image uses its definition too")
            splices += self._as_text(first, last)
        return splices

    def _as_text(self, start: int, end: int) -> list[Splice[str]]:
        span, bracket = self.span, _closing_bracket(self.span.text, start)
        splices = [span.splice(start, start + 1, ""), span.splice(bracket, end, "")]
        # Without its bracket, `[1. Tides]` would open a list.
        if starts_a_block(span.text, start) and (marker := _BLOCK_MARKER.match(span.text, start + 1, bracket)):
            splices.append(span.splice(marker.end(), marker.end(), "\\"))
        return splices


@lru_cache(maxsize=32)  # The definitions of one document are unlinked one by one.
def _reference_links(document: Span) -> dict[str, list[tuple[int, int, Kind]]]:
    return reference_links(document.text)


def _closing_bracket(text: str, at: int) -> int:
    depth = 0
    for token in _IN_TEXT.finditer(text, at):
        depth += (token[0] == "[") - (token[0] == "]")
        if token[0] == "]" and depth == 0:
            return token.start()
    raise CannotEdit("its end was not found")


def _plain_end(text: str, start: int) -> int:
    depth = 0
    for token in _IN_PLAIN.finditer(text, start):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth < 0 or token[0] <= " ":
            return token.start()
    return len(text)
