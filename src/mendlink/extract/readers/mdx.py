"""MDX, as the patches that make plain Markdown of it.

MDX has no indented code and no HTML blocks, so Markdown goes on inside any tag at any depth; and it has JavaScript.
"""

import re
from collections.abc import Iterator

from mendlink.extract.patches import Patch
from mendlink.extract.readers.fences import Code, fenced_blocks
from mendlink.extract.readers.front_matter import read_front_matter

MAX_EXPRESSION_LENGTH = 20_000
# One is enough for MDX itself to refuse the file, and each costs a search for its end.
_MAX_UNCLOSED_TAGS = 100

_INDENT = re.compile(r"^[ \t]+", re.M)
_MODULE = re.compile(r"^(?:import|export)[ \t{*].*", re.M)
_REST_OF_BLOCK = re.compile(r"(?:\n[ \t\r]*+\S.*)*+")
_CLOSING_LINE = re.compile(r"\n[)\]}].*")
_COMMENT_START = re.compile(r"\{/\*|<!--")
_TAG = re.compile(r"</?([A-Za-z][\w.-]*+)(?=[\s/>])|</?>")
_ATTRIBUTE = re.compile(r"\s*+(?:([\w:.-]++)(?:=(?:\"([^\"]*+)\"|'([^']*+)'|(?=(\{))))?|(?=(\{)))")
_TAG_END = re.compile(r"\s*/?>")
_IN_EXPRESSION = re.compile(r"[{}]|\"(?:[^\"\\\n]|\\.)*+\"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`")
_LITERAL = re.compile(r"\{\s*([\"'`])([^\"'`]*)\1\s*\}")
_TO_THE_SOURCE = re.compile(r"Git[Hh]ub|GitLab|Repo|Source")
# A zero-width space, put first on a line so that a tag there starts no HTML block.
_NOT_A_BLOCK = "\u200b"


def mdx_patches(text: str) -> list[Patch]:
    body = read_front_matter(text).end
    code = Code(text)
    patches = list(_modules(text, body, code))
    # With its indentation gone, a fence's content would fall out of the list item that it opens in.
    patches += [Patch(start, end, "***") for start, end in fenced_blocks(text) if start >= body]
    patches += _comments(text, body, code)
    patches += _tags(text, body, code)
    return patches + [Patch(*found.span(), "") for found in _INDENT.finditer(text, body)]


def _modules(text: str, start: int, code: Code) -> Iterator[Patch]:
    """Imports and exports. Each is a block, which an empty line ends unless a brace is still open."""
    while found := _MODULE.search(text, start):
        before = text[max(0, found.start() - 5) : found.start()].replace("\r", "")
        if found.start() in code or (before.strip() and not before.endswith(("\n\n", "---\n"))):
            start = found.end()
            continue
        start = (_REST_OF_BLOCK.match(text, found.end()) or found).end()
        block = text[found.start() : start]
        if block.count("{") > block.count("}") and (
            close := _CLOSING_LINE.search(text, start, start + MAX_EXPRESSION_LENGTH)
        ):
            start = close.end()
        yield Patch(found.start(), start, "")


def _comments(text: str, start: int, code: Code) -> Iterator[Patch]:
    while found := _COMMENT_START.search(text, start):
        start = found.end()
        if found.start() in code:
            continue
        end = text.find("-->" if found[0] == "<!--" else "*/}", start)
        if end < 0:
            return
        # Ignore comments and heading ids mean the same in both kinds of comment.
        words, start = text[start:end].strip(), end + 3
        kept = words.startswith(("mendlink:", "#")) and "\n" not in words
        yield Patch(found.start(), start, f"<!-- {words} -->" if kept else "")


def _tags(text: str, start: int, code: Code) -> Iterator[Patch]:
    unclosed = 0
    while unclosed < _MAX_UNCLOSED_TAGS and (tag := _TAG.search(text, start)):
        start = tag.end()
        # A link's destination may be in angle brackets.
        if tag.start() in code or text.endswith(("\\", "]("), 0, tag.start()):
            continue
        attributes, end = _attributes(text, tag.end()) if tag[1] else ({}, tag.end())
        if end is None:
            unclosed += 1
            continue
        before = text[max(0, tag.start() - 200) : tag.start()].rpartition("\n")[2]
        mark = "" if before.strip(" \t>-*+.0123456789") else _NOT_A_BLOCK
        yield Patch(tag.start(), end, mark + _as_html(tag, attributes, text[end - 2]))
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
        # But one such as <GithubLink to="src/a.py"> puts its own base before a path.
        if link and name != "Link" and ":" not in link and (link[0] not in "/.#" or _TO_THE_SOURCE.search(name)):
            link = None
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
