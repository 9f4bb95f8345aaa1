"""The little of Liquid that links are written with."""

import re
from collections.abc import Callable, Iterator, Mapping

from mendlink.extract.patches import Patch
from mendlink.extract.readers.front_matter import read_front_matter
from mendlink.sources.generators.dialects import is_alone_on_its_line

LINK_TAG = re.compile(r"\{%-?\s*(link|post_url)\s+[\"']?([^%{}\"']+?)[\"']?\s*-?%\}")
INCLUDE_TAG = re.compile(r"\{%-?\s*include(_relative|_cached)?\s+([\w./-]+)")

_MARK = re.compile(r"\{\{(?:[^{}]){1,1000}+\}\}|\{%-?\s*+(\w++)(?:[^%]|(?<!\{)%(?!\})){0,2000}+%\}")
_NOT_PROSE = {"highlight", "comment", "codeblock", "katex", "mermaid", "plantuml"}
_OUTPUT = re.compile(r"\{\{-?([^{}]*?)-?\}\}")
_STRING = re.compile(r"\"([^\"]*)\"|'([^']*)'")


def patches(text: str) -> Iterator[Patch]:
    at = read_front_matter(text).end
    unclosed: set[str] = set()
    while mark := _MARK.search(text, at):
        at, tag = mark.end(), mark[1]
        if (tag in _NOT_PROSE or tag == "raw") and tag not in unclosed:
            if end := re.compile(rf"\{{%-?\s*end{tag}\s*-?%\}}").search(text, at):
                at = end.end()
                if tag == "raw":
                    yield from (Patch(*mark.span(), ""), Patch(*end.span(), ""))
                else:
                    yield Patch(mark.start(), at, "")
                continue
            unclosed.add(tag)
        yield Patch(*mark.span(), "" if tag not in (None, "link", "post_url") and is_alone_on_its_line(mark) else None)


def render(written: str, variable: Callable[[str], str | None], filters: Mapping[str, Callable[[str], str]]) -> str:
    """The text with each `{{ ... }}` filled in that can be worked out. `filters` are those without an argument."""

    def value(term: str) -> str | None:
        string = _STRING.fullmatch(term.strip())
        return string[1] or string[2] or "" if string else variable(term.strip())

    def output(mark: re.Match[str]) -> str:
        first, *steps = mark[1].split("|")
        text = value(first)
        for step in steps:
            name, _, argument = (part.strip() for part in step.partition(":"))
            if text is not None and name in filters:
                text = filters[name](text)
            elif text is not None and name in ("prepend", "append") and (more := value(argument)) is not None:
                text = more + text if name == "prepend" else text + more
            else:
                return mark[0]
        return mark[0] if text is None else text

    return _OUTPUT.sub(output, written)


def without_raw(text: str) -> str:
    """The text without its examples of Liquid."""
    return "".join(part.partition("endraw")[2] if n else part for n, part in enumerate(re.split(r"\{%-? *raw\b", text)))
