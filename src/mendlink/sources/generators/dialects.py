"""Where generators' Markdown differs from GitHub's."""

import re
from collections.abc import Iterator

from mendlink.extract.patches import Patch
from mendlink.extract.readers.fences import Code

_DESTINATION = re.compile(r"\]\((?![ <])((?:[^()\"'\n{}]|\{[{%][^{}\n]{1,200}\}\}?){1,500}?) *(?:\)| [\"'])")
_SPACE = re.compile(r"\{[{%][^{}\n]*\}\}?|( )")
_INLINE_TAG_ALONE = re.compile(r"^<(?:em|strong|b|i|span|small|sub|sup|br|img)\b[^<>\n]{0,500}>[ \t\r]*$", re.M)
_MARKDOWN_INSIDE = re.compile(r"^[ \t]*<\w+\s[^<>\n]{0,300}?\bmarkdown\b[^<>\n]{0,300}>[ \t]*\r?\n", re.M)


def outside_code(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    matches = list(pattern.finditer(text))
    code = Code(text) if matches else ()
    return [match for match in matches if match.start() not in code]


def is_alone_on_its_line(tag: re.Match[str]) -> bool:
    text = tag.string
    return not text[tag.end() : tag.end() + 2].partition("\n")[0].strip() and text[tag.start() - 1] in "\n\t "


def spaces_in_destinations(text: str) -> Iterator[Patch]:
    """`[a](my file.md)` is a link."""
    for link in _DESTINATION.finditer(text):
        if " " in link[1]:
            yield from (Patch(*space.span()) for space in _SPACE.finditer(text, *link.span(1)) if space[1])


def markdown_inside_html(text: str) -> Iterator[Patch]:
    """Markdown goes on inside `<div markdown>` with no empty line before it, and an inline tag starts no block."""
    for tag in _INLINE_TAG_ALONE.finditer(text):
        if not text[max(0, tag.start() - 3) : tag.start()].endswith((">\n", ">\r\n")):
            yield Patch(tag.start(), tag.start(), "\u200b")
    for tag in _MARKDOWN_INSIDE.finditer(text):
        yield Patch(tag.end() - 1, tag.end(), "\n\n")
