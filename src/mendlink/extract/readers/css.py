"""Stylesheets: what `url()`, `@import` and `image-set()` load."""

import re
from collections.abc import Iterator

from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.positions import Lines
from mendlink.extract.spans import Escaping, LinkSyntax, Span, percent_encoding
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content, Kind, Occurrence

_STRING = r"\"(?:[^\"\\\n]|\\.)*+\"|'(?:[^'\\\n]|\\.)*+'"
# Only these tokens matter, and finding them is a hundred times faster than tokenising a minified framework.
_TOKEN = lazy_regex(
    rf"""(?=[/"'@uUiItT;}}])(?:
        /\*.*?(?:\*/|\Z)
      | @(?:namespace|supports|(?:-moz-)?document)\b(?:{_STRING}|[^;{{"'])*+
      | @import\s*+(?P<imported>{_STRING})
      | (?<![\w-])url\(\s*+(?P<url>{_STRING}|(?:[^()\\"'\s]|\\[0-9a-f]{{1,6}}\s?|\\.)*+)\s*\)
      | (?P<set>image-set\()
      | type\([^()]*\)
      | (?P<string>{_STRING})
      | (?P<end>[;}}])
    )""",
    re.I | re.S | re.X,
)
_MAY_LOAD = lazy_regex(r"url\(|@import|image-set\(", re.I)
_ESCAPE = lazy_regex(r"\\(?:([0-9a-fA-F]{1,6})(?:\r\n|\s)?|\r?\n|(.))", re.S)


def extract_css(text: str, source: str) -> Content:
    lines = Lines(text)
    occurrences = [Occurrence(source, *lines.position(at), url, "", Kind.EMBED) for at, url in find_css_urls(text)]
    return IgnoredLines(text).applied_to(Content(occurrences))


def find_css_urls(text: str) -> Iterator[tuple[int, str]]:
    """Each URL that the rules load, with the offset of its `url(`, `@import` or string."""
    if not _MAY_LOAD.search(text):
        return
    in_image_set = False
    for token in _TOKEN.finditer(text):
        name = token.lastgroup
        if name in ("set", "end"):
            in_image_set = name == "set"
        elif name and (name != "string" or in_image_set):
            url = _ESCAPE.sub(_unescaped, text[slice(*_without_quotes(token))]).strip()
            # `url(#a)` names an element of whichever page uses the rule.
            if url and not url.startswith(("#", "%23")):
                yield token.start(), url


def locate(span: Span, start: int, written: str) -> LinkSyntax:
    token = _TOKEN.match(span.text, start)
    if token is None or token.lastgroup not in ("imported", "url", "string"):
        return LinkSyntax()
    start, end = _without_quotes(token)
    unsafe = span.text[start - 1] if span.text[start - 1] in "'\"" else " \"'()"
    return LinkSyntax(span.part(start, end, Escaping(percent_encoding(unsafe + "\\<"), _ESCAPE, _unescaped)))


def _without_quotes(token: re.Match[str]) -> tuple[int, int]:
    start, end = token.span(token.lastgroup or 0)
    return (start + 1, end - 1) if token.string[start] in "'\"" else (start, end)


def _unescaped(escape: re.Match[str]) -> str:
    if not escape[1]:
        return escape[2] or ""
    code = int(escape[1], 16)
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\ufffd"
