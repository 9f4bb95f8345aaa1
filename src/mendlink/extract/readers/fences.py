"""Where Markdown's code is, for preprocessors that must leave it alone."""

import re
from bisect import bisect_right
from functools import cached_property

from mendlink.lazy_regex import lazy_regex

# Each alternative starts with a literal character, which lets the regular expression engine skip through the text.
_FENCE = lazy_regex(r"\n[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)*+(`{3,}+(?![^`\n]*`)|~{3,}+)(.*)")
_CODE_SPAN = lazy_regex(r"\\.|`(`{0,7}+)(?!`)(?:(?!\n[ \t\r]*\n).){1,1000}?(?<!`)`\1(?!`)|``*+", re.S)


def fenced_blocks(text: str) -> list[tuple[int, int]]:
    """From the first mark of each opening fence to the end of its closing one, however far it is indented."""
    blocks = []
    opening: re.Match[str] | None = None
    for fence in _FENCE.finditer("\n" + text):
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            blocks.append((opening.start(1) - 1, fence.end(1) - 1))
            opening = None
    return blocks + ([(opening.start(1) - 1, len(text))] if opening else [])


class Code:
    """`offset in Code(text)` says whether it is inside a fenced block or a code span.

    Most documents are never asked about, and the others in a few places, so nothing is searched until then.
    """

    def __init__(self, text: str) -> None:
        self._text = text
        self._span_edges: dict[int, list[int]] = {}  # By the start of the prose between two blocks.

    @cached_property
    def _prose_edges(self) -> list[int]:
        return [0, *(edge for block in fenced_blocks(self._text) for edge in block), len(self._text)]

    def __contains__(self, offset: int) -> bool:
        passed = bisect_right(self._prose_edges, offset)
        if passed % 2 == 0:
            return offset < len(self._text)
        start, end = self._prose_edges[passed - 1 : passed + 1]
        if start not in self._span_edges:
            spans = (span for span in _CODE_SPAN.finditer(self._text, start, end) if span[1] is not None)
            self._span_edges[start] = [edge for span in spans for edge in span.span()]
        return bisect_right(self._span_edges[start], offset) % 2 == 1
