"""Putting suggestions into a site's own 404 page, with every other byte as it was. No I/O."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mendlink.heal.rewrite.scanner import TAGS

MAX_OWN_PAGE = 1 << 20  # Unpacked.

_MARKER = re.compile(rb"""\sid\s*=\s*["']?mendlink-suggestions["'\s>]""")
# The stock pages of web servers and frameworks have none of these.
_THEME = re.compile(rb"""<(?:a|img|svg|link|script|nav|header|footer|main)[\s>]|\s(?:class|id)\s*=""", re.I)
_SAYS_MISSING = re.compile(rb"404|not\s+found", re.I)
_BLANK = b"\xef\xbb\xbf\t\n\f\r "  # With a byte order mark.
_HEADINGS = (b"h1", b"h2")
_BESIDE_CONTENT = frozenset(
    {b"nav", b"aside", b"footer", b"dialog", b"template", b"noscript", b"svg", b"a", b"form", b"button"}
)
_CONTAINERS = frozenset({b"div", b"section", *_HEADINGS})
# As a cookie notice or a sign-in box is, until a script shows it.
_HIDDEN = re.compile(
    rb"""\s(?:hidden(?=\s*[=>]|\s+[\w-]+=)|aria-(?:hidden|modal)=["']?true|role=["']?(?:alert)?dialog"""
    rb"""|style=["'][^"']*display:\s*none)""",
    re.I,
)
_END_OF_MESSAGE = frozenset({b"/main", b"/article", b"/section", b"/body", b"footer", b"aside", *_HEADINGS})


class _Tag(NamedTuple):
    """An end tag's `name` begins with a slash. `is_content` unless it is within navigation, a footer or the like.

    `is_hidden` by its own attributes, or by those of an element around it.
    """

    name: bytes
    start: int
    end: int
    is_content: bool
    is_hidden: bool
    follows_text: bool


def with_suggestions(page: bytes, render: Callable[[bool], bytes]) -> bytes | None:
    """None if the page has no theme to keep, or no text without its scripts.

    `render` gives the markup, and is told whether the site has marked the place itself.
    """
    tags = list(_tags(page))
    marker = next((tag for tag in tags if _MARKER.search(page, tag.start, tag.end)), None)
    if marker:
        return page[: marker.end] + render(True) + page[marker.end :]
    if not _THEME.search(page) or not TAGS.sub(b"", page).strip(_BLANK):
        return None
    place = _after_message(page, tags) or _end_of_content(page, tags)
    return page[:place] + render(False) + page[place:]


def _tags(page: bytes) -> Iterator[_Tag]:
    around: list[bytes] = []
    hidden_by, depth, end = b"", 0, 0
    for found in TAGS.finditer(page):
        follows_text, end = bool(page[end : found.start()].strip(_BLANK)), found.end()
        if found[1]:
            name = found[1].lower()
            is_content = not around
            if name[:1] == b"/" and name[1:] in around:
                del around[around.index(name[1:]) :]
            if not depth and name in _CONTAINERS and _HIDDEN.search(found[0]):
                hidden_by, depth = name, 1
            elif depth and name == hidden_by:
                depth += 1
            yield _Tag(name, found.start(), end, is_content, depth > 0, follows_text)
            if depth and name == b"/" + hidden_by:
                depth -= 1
            if name in _BESIDE_CONTENT and not found[0].endswith(b"/>"):
                around.append(name)


def _after_message(page: bytes, tags: list[_Tag]) -> int | None:
    """The end of the first paragraph under the page's heading, where the theme styles running text."""
    content = [tag for tag in tags if tag.is_content]
    heading_end = _heading_end(page, content)
    if heading_end is None:
        return None
    if [tag.name for tag in content[heading_end : heading_end + 2]] == [b"/h1", b"h2"]:  # A subtitle.
        ends = (index for index in range(heading_end, len(content)) if content[index].name == b"/h2")
        heading_end = next(ends, heading_end)
    for tag in content[heading_end + 1 :]:
        if tag.name == b"/p":
            return tag.end
        if tag.name in _END_OF_MESSAGE:
            break
    return content[heading_end].end


def _heading_end(page: bytes, content: list[_Tag]) -> int | None:
    """The index of its end tag. The heading is the first in <main>, else one that names the error, else the first
    that is neither in the site's banner nor hidden."""
    ranked: list[tuple[bool, bool, bool, bool, int]] = []
    in_main = in_header = False
    start = 0
    for index, tag in enumerate(content):
        if tag.name in (b"main", b"/main"):
            in_main = tag.name == b"main"
        elif tag.name in (b"header", b"/header"):
            in_header = tag.name == b"header"
        elif tag.name in _HEADINGS:
            start = tag.end
        elif tag.name[:1] == b"/" and tag.name[1:] in _HEADINGS:
            names_error = _SAYS_MISSING.search(page, start, tag.start) is not None
            if in_main or names_error or not (in_header or tag.is_hidden):
                ranked.append((not in_main, not names_error, tag.is_hidden, tag.name != b"/h1", index))
    return min(ranked)[-1] if ranked else None


def _end_of_content(page: bytes, tags: list[_Tag]) -> int:
    """After the block that holds the last text."""
    content = [tag for tag in tags if tag.is_content and not tag.is_hidden]
    last_text = max((index for index, tag in enumerate(content) if tag.follows_text), default=len(content))
    if block := next((tag for tag in content[last_text:] if tag.name in (b"/div", b"/p", *_END_OF_MESSAGE)), None):
        return block.end if block.name in (b"/div", b"/p") else block.start
    return len(page)
