"""MDX, as the patches that make plain Markdown of it.

MDX has no indented code and no HTML blocks, so Markdown goes on inside any tag at any depth; and it has JavaScript.
"""

import re
from collections.abc import Iterator

from mendlink.extract.fences import Code, fenced_blocks
from mendlink.extract.front_matter import read_front_matter
from mendlink.extract.patches import Patch

MAX_EXPRESSION_LENGTH = 20_000

_INDENT = re.compile(r"^[ \t]+", re.M)
_MODULE = re.compile(r"^(?:import|export)[ \t{*].*(?:\n[ \t\r]*\S.*)*", re.M)
_COMMENT = re.compile(r"\{/\*(.{0,20000}?)\*/\}|<!--(.{0,20000}?)-->", re.S)
_TAG = re.compile(r"</?([A-Za-z][\w.-]*+)(?=[\s/>])|</?>")
_ATTRIBUTE = re.compile(r"\s*+(?:([\w:.-]++)(?:=(?:\"([^\"]*+)\"|'([^']*+)'|(?=(\{))))?|(?=(\{)))")
_TAG_END = re.compile(r"\s*/?>")
_IN_EXPRESSION = re.compile(r"[{}]|\"(?:[^\"\\\n]|\\.)*+\"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`")
_LITERAL = re.compile(r"\{\s*([\"'`])([^\"'`]*)\1\s*\}")
# A character that shows nothing, put first on a line so that a tag there starts no HTML block.
_NOT_A_BLOCK = "\u200b"


def mdx_patches(text: str) -> list[Patch]:
    body = read_front_matter(text).end
    code = Code(text)
    patches = [Patch(*found.span(), "") for found in _MODULE.finditer(text, body) if _starts_block(text, found, code)]
    # With its indentation gone, a fence's content would fall out of the list item that it opens in.
    patches += [Patch(start, end, "***") for start, end in fenced_blocks(text) if start >= body]
    for comment in _COMMENT.finditer(text, body):
        if comment.start() not in code:
            # Ignore comments and heading ids mean the same in both kinds of comment.
            words = (comment[1] or comment[2] or "").strip()
            kept = words.startswith(("mendlink:", "#")) and "\n" not in words
            patches.append(Patch(*comment.span(), f"<!-- {words} -->" if kept else ""))
    patches += _tags(text, body, code)
    return patches + [Patch(*found.span(), "") for found in _INDENT.finditer(text, body)]


def _starts_block(text: str, found: re.Match[str], code: Code) -> bool:
    before = text[max(0, found.start() - 5) : found.start()].replace("\r", "")
    return found.start() not in code and (not before.strip() or before.endswith(("\n\n", "---\n")))


def _tags(text: str, start: int, code: Code) -> Iterator[Patch]:
    while tag := _TAG.search(text, start):
        start = tag.end()
        if tag.start() in code or text[tag.start() - 1 : tag.start()] == "\\":
            continue
        attributes, end = _attributes(text, tag.end()) if tag[1] else ({}, tag.end())
        if end is not None:
            first = not text[text.rfind("\n", max(0, tag.start() - 200), tag.start()) + 1 : tag.start()].strip(" \t>-*")
            yield Patch(tag.start(), end, (_NOT_A_BLOCK if first else "") + _as_html(tag, attributes, text[end - 2]))
            start = end


def _attributes(text: str, at: int) -> tuple[dict[str, str], int | None]:
    """The attributes whose values are known without running anything, and where the tag ends, if it does."""
    attributes = {}
    while not (end := _TAG_END.match(text, at)):
        found = _ATTRIBUTE.match(text, at)
        if found is None:
            return {}, None
        at, value = found.end(), found[2] or found[3]
        if found[4] or found[5]:
            literal = _LITERAL.match(text, at)
            value = literal[2] if literal else None
            if (close := _expression_end(text, at)) is None:
                return {}, None
            at = close
        if found[1] and value:
            attributes[found[1].lower()] = value
    return attributes, end.end()


def _expression_end(text: str, start: int) -> int | None:
    depth = 0
    for token in _IN_EXPRESSION.finditer(text, start, start + MAX_EXPRESSION_LENGTH):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return token.end()
    return None


def _as_html(tag: re.Match[str], attributes: dict[str, str], before_end: str) -> str:
    name = tag[1] or "span"
    if not name.islower() or "." in name:
        # A component's `href` or `to` is a link by a convention that is all but universal.
        link = attributes.get("href") or attributes.get("to")
        name = "img" if name in ("Image", "Img") else "a" if link or name == "Link" else "span"
        attributes = {"href": link or "", "id": attributes.get("id", ""), "src": attributes.get("src", "")}
    if tag[0].startswith("</"):
        return f"</{name}>"
    written = "".join(f' {key}="{_one_line(value)}"' for key, value in attributes.items() if value and key[0].isalpha())
    # Whatever a component wraps is Markdown with links of its own.
    closed = before_end == "/" or (name == "a" and tag[1] not in ("a", "Link"))
    return f"<{name}{written}>" + (f"</{name}>" if closed else "")


def _one_line(value: str) -> str:
    return " ".join(value.splitlines()).replace('"', "&quot;").replace("|", "&#124;")
