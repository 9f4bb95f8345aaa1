"""YAML, JSON and TOML: the URLs in values and comments.

The three write strings alike, so one scan serves them. Unlike a parser it gives positions, and bears with the
comments and template tags that configs often hold.
"""

import re
from collections.abc import Iterator

from mendlink.extract.bare_urls import find_urls, is_pattern, whole_url
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.positions import Lines, with_line_feeds
from mendlink.extract.spans import Escaping, LinkSyntax, Span, percent_encoding
from mendlink.model import Content, Occurrence

# Encoders escape `/`, `&` and all that is not ASCII. A backslash at the end of a line joins it to the next.
_ESCAPE = re.compile(r"\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u[0-9a-fA-F]{4}|\r?\n\s*|[/\\\"nrt])")
_SIMPLE_ESCAPES = {"/": "/", "\\": "\\", '"': '"', "n": "\n", "r": "\n", "t": "\t"}
_VALUE_START = re.compile(r"""(?:[:=\[,-]|^)[ \t]*(["']?)\Z""", re.M)
_REST_OF_VALUE = {
    '"': re.compile(r'[^\s"]++(?=")'),
    "'": re.compile(r"[^\s']++(?=')"),
    "": re.compile(r"[^\s\"'\[\]{},]++(?=[ \t]*(?:[\r\n]|\Z)|[ \t]+#)"),
}
_PLAIN_KEY = re.compile(r"^[ \t-]*(?:[\w.$@-]+:|-)[ \t]+\Z", re.M)
# These name a thing, and need not answer.
_IDENTIFIER = re.compile(r"""(?:[$@](?:id|vocab|type)|xmlns(?::\w+)?|[nN]amespace)["']?\s*[:=]\s*["']?\Z""")
_LOOK_BEHIND = 100


def _unescape(escape: re.Match[str]) -> str:
    if escape[0][1] != "u":
        return _SIMPLE_ESCAPES.get(escape[0][1], "")
    units = re.findall(r"(?<=\\u)[0-9a-fA-F]{4}", escape[0])
    return bytes.fromhex("".join(units)).decode("utf-16-be", errors="replace")


_ESCAPING = Escaping(percent_encoding(" <>\"'\\|"), _ESCAPE, _unescape)


def extract_data(text: str, source: str) -> Content:
    text = with_line_feeds(text)
    plain, lines = Span(text).part(0, len(text), _ESCAPING), Lines(text)
    found = [Occurrence(source, *lines.position(plain.origin(at)), url) for at, url in _urls_in(plain.text)]
    return IgnoredLines(text).applied_to(Content(found))


def locate(span: Span, start: int, written: str) -> LinkSyntax:
    # No escape is longer than six characters for each byte that it stands for.
    rest = span.part(start, min(len(span.text), start + 6 * len(written.encode()) + _LOOK_BEHIND), _ESCAPING)
    return LinkSyntax(rest.part(0, len(written), Escaping()))


def _urls_in(text: str) -> Iterator[tuple[int, str]]:
    done = 0
    for at, url in find_urls(text):
        before = max(0, at - _LOOK_BEHIND)
        if at < done or _IDENTIFIER.search(text, before, at):
            continue
        # A value that is a URL and nothing else keeps its last character, even the full stop of `Apple_Inc.`
        start = _VALUE_START.search(text, before, at)
        is_value = start and (start[1] or _PLAIN_KEY.search(text, before, at))
        if start and is_value and (value := _REST_OF_VALUE[start[1]].match(text, at)):
            url = whole_url(value[0]) or url
        done = at + len(url)
        if not is_pattern(url) and not text.startswith("*", done):
            yield at, url
