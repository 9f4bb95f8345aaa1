"""Where a Markdown link's destination and text are, given where the link starts."""

import re
from collections.abc import Iterator
from typing import Any

from mendlink.repair.edit.tags import TEMPLATE, read_entity
from mendlink.repair.edit.views import CannotEdit, Splice, Syntax, View, percent_encoding

_ESCAPES = re.compile(r"\\[!-/:-@\[-`{-~]|&#?\w{1,32};")
_LOOKS_LIKE_AN_ENTITY = re.compile(r"&(?=#?\w{1,32};)")
# Brackets in code, in a tag or after a backslash do not count.
_IN_TEXT = re.compile(r"\\.|(`+)(?!`)(?:(?!\n\s*\n).){1,2000}?(?<!`)\1(?!`)|`+|<[A-Za-z][^<>\n]*>|[\[\]]", re.S)
_GAP = r"[ \t]*+(?:(?:\r\n?|\n)[ \t>]*+)?"
_OPENING = re.compile(rf"[(:]{_GAP}")
_IN_ANGLES = re.compile(rf"<((?:{TEMPLATE}|\\.|[^<>\r\n])*+)>")
_IN_PLAIN = re.compile(rf"{TEMPLATE}|\\.|[()\x00-\x20]|\Z")
_TITLE = r"\"(?:\\.|[^\"\\])*+\"|'(?:\\.|[^'\\])*+'|\((?:\\.|[^()\\])*+\)"
_CLOSING = re.compile(rf">?{_GAP}(?:{_TITLE})?{_GAP}\)", re.S)
_REST_OF_DEFINITION = re.compile(rf">?(?:{_GAP}(?:{_TITLE}))?[ \t]*(?:\r\n?|\n|\Z)", re.S)
_TITLED = re.compile(rf">?{_GAP}({_TITLE})", re.S)
_ONLY_MARKS = re.compile(r"(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])[ \t])*+")
# It ends where the backslash belongs.
_BLOCK_MARKER = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=(?:[-+*]|#{1,6})(?:\s|$)|>|---|~~~)")
_WORD = re.compile(r"\S*")

_in_angles, _in_plain, _in_parentheses = percent_encoding("<>\\|"), percent_encoding(" <>\\|"), percent_encoding("()")


def _read(escape: re.Match[str]) -> str:
    return escape[0][1] if escape[0][0] == "\\" else read_entity(escape)


def _write_plain(text: str) -> str:
    unpaired = re.sub(r"\([^()]*\)", "", text)
    text = _in_parentheses(text) if "(" in unpaired or ")" in unpaired else text
    return _LOOKS_LIKE_AN_ENTITY.sub("&amp;", _in_plain(text))


_ANGLED = Syntax(lambda text: _LOOKS_LIKE_AN_ENTITY.sub("&amp;", _in_angles(text)), _ESCAPES, _read)
_PLAIN = Syntax(_write_plain, _ESCAPES, _read)
_AUTOLINK = Syntax(percent_encoding(" <>|"))


def destination(view: View, at: int, written: str) -> View:
    """That of the inline link, image, definition, autolink or bare URL that starts here."""
    text = view.text
    if text.startswith(("[", "!["), at):
        start, end, syntax = _destination_after(text, _closing_bracket(text, at))
        # Some dialects let a destination hold spaces.
        for _ in range(written.count(" ") - text.count(" ", start, end)):
            end = _plain_end(text, end + 1) if text.startswith(" ", end) else end
        return view.part(start, end, syntax)
    if angled := _IN_ANGLES.match(text, at):
        return view.part(*angled.span(1), _AUTOLINK)
    if text.startswith("{", at):
        return view.part(at, _plain_end(text, at), _PLAIN)
    return view.part(at, word_end(text, at), _PLAIN)


def title(view: View, at: int) -> str:
    """That of the inline link, image or definition that starts here; empty if it has none."""
    text = view.text
    if not text.startswith(("[", "!["), at):
        return ""
    found = _TITLED.match(text, _destination_after(text, _closing_bracket(text, at))[1])
    return view.part(found.start(1) + 1, found.end(1) - 1, _PLAIN).text if found else ""


def word_end(text: str, at: int) -> int:
    found = _WORD.match(text, at, at + 20_000)
    return found.end() if found else at


def unlink(view: View, at: int) -> list[Splice]:
    text = view.text
    if not text.startswith("[", at):
        raise CannotEdit("it has no text but its address")
    close = _closing_bracket(text, at)
    is_definition = text[close + 1 : close + 2] == ":"
    rest = (_REST_OF_DEFINITION if is_definition else _CLOSING).match(text, _destination_after(text, close)[1])
    if rest is None:
        raise CannotEdit("its end was not found")
    if not is_definition:
        return _as_text(view, at, rest.end())
    indent = len(text[max(0, at - 3) : at]) - len(text[max(0, at - 3) : at].rstrip(" "))
    if text[at - indent - 1 : at - indent] not in ("", "\n", "\r"):
        raise CannotEdit("its definition is inside another block")
    splices = [view.splice(at - indent, rest.end(), "")]
    for start, end in _uses(text, text[at + 1 : close]):
        splices += _as_text(view, start, end)
    return splices


def _as_text(view: View, start: int, end: int) -> list[Splice]:
    """Without its bracket, `[1. Tides]` would open a list."""
    text, close = view.text, _closing_bracket(view.text, start)
    splices = [view.splice(start, start + 1, ""), view.splice(close, end, "")]
    if starts_a_block(text, start) and (marker := _BLOCK_MARKER.match(text, start + 1, close)):
        splices.append(view.splice(marker.end(), marker.end(), "\\"))
    return splices


def starts_a_block(text: str, at: int) -> bool:
    """Whether only indentation and the marks of lists and quotations come before this on its line."""
    line = re.split("[\r\n]", text[max(0, at - 200) : at])[-1]
    return _ONLY_MARKS.fullmatch(line) is not None


def _uses(text: str, label: str) -> Iterator[tuple[int, int]]:
    """The reference links with a label. Only the parser knows which brackets are links."""
    import pyromark

    data, key = text.encode(errors="replace"), label.casefold().split()
    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES | pyromark.Options.ENABLE_MATH
    events: Any = pyromark.events_with_range(data.decode(), options=options)
    for event, span in events:
        tag = event.get("Start") if isinstance(event, dict) else None
        link = (tag.get("Link") or tag.get("Image")) if isinstance(tag, dict) else None
        if link and link["id"].casefold().split() == key:
            if "Image" in (tag or ()):
                raise CannotEdit("an image uses its definition too")
            start, end = (len(data[: span[edge]].decode()) for edge in ("start", "end"))
            # The parser's range for `[label][]` stops short of the empty brackets.
            yield start, end + 2 * (link["link_type"] == "Collapsed" and text.startswith("[]", end))


def _closing_bracket(text: str, at: int) -> int:
    depth = 0
    for token in _IN_TEXT.finditer(text, at):
        depth += (token[0] == "[") - (token[0] == "]")
        if token[0] == "]" and depth == 0:
            return token.start()
    raise CannotEdit("its end was not found")


def _destination_after(text: str, bracket: int) -> tuple[int, int, Syntax]:
    opening = _OPENING.match(text, bracket + 1)
    if opening is None:
        raise CannotEdit("its destination was not found")
    if angled := _IN_ANGLES.match(text, opening.end()):
        return *angled.span(1), _ANGLED
    return opening.end(), _plain_end(text, opening.end()), _PLAIN


def _plain_end(text: str, start: int) -> int:
    depth = 0
    for token in _IN_PLAIN.finditer(text, start):
        depth += (token[0] == "(") - (token[0] == ")")
        if depth < 0 or token[0] <= " ":
            return token.start()
    return len(text)
