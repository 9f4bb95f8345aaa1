"""Hugo's shortcodes, as patches."""

import re
from collections.abc import Iterator
from html import escape

from mendlink import urls
from mendlink.extract.patches import Patch
from mendlink.extract.readers.front_matter import read_front_matter
from mendlink.sources.generators.dialects import is_alone_on_its_line

SHORTCODE = re.compile(r"\{\{[<%]\s*+(/?)\s*+(\w[\w./-]*+)((?:[^>%{]|[>%](?!\}\})|\{(?!\{[<%])){0,5000}+)[>%]\}\}")

_ARGUMENT = re.compile(r"(?:([\w-]+)\s*=\s*)?(?:\"((?:[^\"\\]|\\.)*+)\"|`([^`]*+)`|([^\s\"`]++))")
_NOT_PROSE = re.compile(r"highlight|code(?:-?(?:block|toggle|file))?|mermaid|katex|math|comment|chart|goat|terminal")
_IN_A_DESTINATION = re.compile(r"(?:\]\([ <]*|\]:\s*<?|=\s*[\"']?|[/#\w])$")


def arguments(written: str) -> dict[str, str]:
    """By name, or by position from "0"."""
    found = _ARGUMENT.findall(written.rstrip().removesuffix(" /"))
    return {name or str(n): quoted or raw or bare for n, (name, quoted, raw, bare) in enumerate(found)}


def patches(text: str) -> Iterator[Patch]:
    calls = list(SHORTCODE.finditer(text, read_front_matter(text).end))
    for call, following in zip(calls, [*calls[1:], None], strict=False):
        closes, name = call[1], call[2]
        if not closes and _NOT_PROSE.fullmatch(name) and following and following.group(1, 2) == ("/", name):
            yield Patch(call.start(), following.end(), "")
        elif name in ("ref", "relref") or _IN_A_DESTINATION.search(text[max(0, call.start() - 8) : call.start()]):
            yield Patch(*call.span())
        elif html := _as_html(name, arguments(call[3])):
            yield Patch(*call.span(), "\u200b" + html)  # With a character before it, a tag starts no HTML block.
        else:
            yield Patch(*call.span(), "" if is_alone_on_its_line(call) else None)


def _as_html(name: str, given: dict[str, str]) -> str:
    """`figure` is Hugo's own. What another shortcode makes of a local path is its own business; a URL is a URL."""
    html = ""
    for key, value in given.items():
        if urls.has_web_scheme(value) or (name == "figure" and value):
            if key == "src":
                html += f'<img src="{escape(value)}">'
            elif key in ("href", "link", "attrlink", "url"):
                html += f'<a href="{escape(value)}"></a>'
    return html
