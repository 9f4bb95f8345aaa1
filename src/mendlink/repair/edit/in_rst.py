"""Where a reStructuredText link's destination and text are, given where the link starts."""

import re

from mendlink.repair.edit.in_markdown import starts_a_block, word_end
from mendlink.repair.edit.views import CannotEdit, Splice, Syntax, View, percent_encoding

_INLINE = re.compile(r"(?::[\w:.+-]+:)?`((?:[^`\\]|\\.)++)`(_{0,2})", re.S)
_EMBEDDED = re.compile(r"(.*?)\s*<([^<>]+)>", re.S)
_BEFORE_A_BLOCK = re.compile(
    r"(?:\.\.\s+(?:_(?:`[^`]+`|(?:[^:\\]|\\.|:(?=\S))+):|(?:\|[^|]+\|\s+)?[\w:.+-]+? ?::)|__|:?target:)\s+"
)
_REST_OF_BLOCK = re.compile(r"[^\r\n]*(?:(?:\r\n?|\n)[ \t]+[^\s:][^\r\n]*)*")
_TITLED_ENTRY = re.compile(r"[^<>\r\n]*<([^<>\r\n]+)>")
_GRID_ROW = re.compile(r"\s*[|+].*[|+]\s*")
_SIMPLE_BORDER = re.compile(r"(\s*(?:=+ +)+)=+\s*")
_BLOCK_MARKER = re.compile(r"(?:[-+*|]|\.\.|>>>|\(?(?:\d+|[A-Za-z#])[.)]|:[^:]+:)\s")
_MAX_TABLE_CHARACTERS = 100_000

_unsafe = percent_encoding(" <>`\\")
# A final underscore would make the address the name of another link.
_URI = Syntax(
    lambda text: re.sub(r"_$", r"\\_", _unsafe(text)), re.compile(r"\\(.)|\s+", re.S), lambda escape: escape[1] or ""
)


def destination(view: View, at: int, written: str) -> View:
    text = view.text
    if inline := _INLINE.match(text, at):
        embedded = _EMBEDDED.fullmatch(text, *inline.span(1))
        return view.part(*(embedded.span(2) if embedded else inline.span(1)), _URI)
    if (marker := _BEFORE_A_BLOCK.match(text, at)) and (rest := _REST_OF_BLOCK.match(text, marker.end())):
        return view.part(rest.start(), rest.start() + len(rest[0].rstrip()), _URI)
    if (entry := _TITLED_ENTRY.match(text, at)) and not text.startswith(written[:7], at):
        return view.part(*entry.span(1), _URI)
    return view.part(at, word_end(text, at), _URI)


def unlink(view: View, at: int) -> list[Splice]:
    text = view.text
    inline = _INLINE.match(text, at)
    embedded = inline and inline[2] and _EMBEDDED.fullmatch(text, *inline.span(1))
    if not inline or not embedded or not embedded[1]:
        raise CannotEdit("it has no text of its own")
    name = r"\s+".join(map(re.escape, embedded[1].split()))
    if inline[2] == "_" and re.search(rf"(?<!\w)`?{name}`?_(?!\w)", text, re.I):
        raise CannotEdit("other links refer to it by name")
    escape = "\\" if starts_a_block(text, at) and _BLOCK_MARKER.match(embedded[1]) else ""
    return [view.splice(at, at + 1, escape), view.splice(embedded.end(1), inline.end(), "")]


def is_in_a_column(text: str, at: int) -> bool:
    """Whether this is in a table's cell that cannot grow or shrink without the table being drawn again."""
    before = text[max(0, at - _MAX_TABLE_CHARACTERS) : at]
    *above, start = (before + "x").splitlines()
    line = start[:-1] + text[at : at + _MAX_TABLE_CHARACTERS].partition("\n")[0].partition("\r")[0]
    if _GRID_ROW.fullmatch(line):
        return True
    for number in reversed(range(len(above))):
        if border := _SIMPLE_BORDER.fullmatch(above[number]):
            is_open = number + 1 == len(above) or bool(above[number + 1].strip())
            return is_open and len(start) <= len(border[1])
    return False
