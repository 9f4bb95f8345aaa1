"""The comments that delimit the editor's blocks, and the text in their JSON attributes. No I/O."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from mendlink.extract.spans import Escaping, Span

# As in wp-includes/class-wp-block-parser.php. Attributes never hold `-->`, because `--` is escaped in them.
_DELIMITER = re.compile(r"<!--\s+(?P<closer>/)?wp:(?P<name>[a-z][\w/-]*+)(?P<rest>.*?)(?:-->|\Z)", re.S)
_STRING = re.compile(r'"((?:[^"\\]|\\.)*+)"?(\s*:)?', re.S)
_ESCAPE = re.compile(r"""\\u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]""")
_UNSAFE = re.compile(r'--|[<>&"\\\x00-\x1f]')
_FREE_TEXT = ("paragraph", "heading", "list", "list-item", "quote", "pullquote", "table", "verse", "html", "freeform")

# As `serialize_block_attributes` writes them, so that no value can end the comment or be taken for markup.
_IN_JSON = Escaping(
    lambda text: _UNSAFE.sub(lambda found: "".join(f"\\u{ord(each):04x}" for each in found[0]), text),
    _ESCAPE,
    lambda found: json.loads(f'"{found[0]}"').encode(errors="replace").decode(),
)


class Attribute(NamedTuple):
    """A string with a slash in it. `block_end` is the offset where the markup of its block ends."""

    key: str
    value: Span
    block_end: int


def attributes_of(document: Span) -> Iterator[Attribute]:
    for opener, end in _blocks(document.text):
        key = ""
        for string in _STRING.finditer(document.text, *opener.span("rest")):
            if string[2]:
                key = string[1]
            elif "/" in string[1]:
                yield Attribute(key, document.part(*string.span(1), _IN_JSON), end)


def is_in_fixed_markup(text: str, offset: int) -> bool:
    """Whether the block at this offset is one whose tags the editor requires to be just as it wrote them."""
    name = next((opener["name"] for opener, end in _blocks(text) if opener.start() <= offset < end), "freeform")
    return _is_fixed(name)


def innermost_fixed_markup(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of the markup of each such block that has no block inside it."""
    last = -1
    for opener, end in _blocks(text):
        if last < opener.start() and _is_fixed(opener["name"]):
            yield opener.end(), end
        last = max(last, opener.start())


def _is_fixed(name: str) -> bool:
    return name.removeprefix("core/") not in _FREE_TEXT


def _blocks(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """The opening comment of each, and its end. Inner blocks come first."""
    unclosed: list[re.Match[str]] = []
    for delimiter in _DELIMITER.finditer(text):
        if delimiter["closer"]:
            yield from [(unclosed.pop(), delimiter.start())] if unclosed else ()
        elif delimiter["rest"].endswith("/"):
            yield delimiter, delimiter.end()
        else:
            unclosed.append(delimiter)
    yield from ((opener, len(text)) for opener in reversed(unclosed))
