"""Where Markdown's code is, for preprocessors that must leave it alone."""

import re
from bisect import bisect_right

from mendlink.lazy_regex import lazy_regex

_FENCE = lazy_regex(r"^[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)*+(`{3,}+(?![^`\n]*`)|~{3,}+)(.*)", re.M)
_CODE_SPAN = lazy_regex(r"\\.|(`{1,8}+)(?!`)(?:(?!\n[ \t\r]*\n).){1,1000}?(?<!`)\1(?!`)|`++", re.S)


def fenced_blocks(text: str) -> list[tuple[int, int]]:
    """From the first mark of each opening fence to the end of its closing one, however far it is indented."""
    blocks = []
    opening: re.Match[str] | None = None
    for fence in _FENCE.finditer(text):
        if opening is None:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            blocks.append((opening.start(1), fence.end(1)))
            opening = None
    return blocks + ([(opening.start(1), len(text))] if opening else [])


class Code:
    """`offset in Code(text)` says whether it is inside a fenced block or a code span."""

    def __init__(self, text: str) -> None:
        self._edges: list[int] = []
        done = 0
        for start, end in [*fenced_blocks(text), (len(text), len(text))]:
            for span in _CODE_SPAN.finditer(text, done, start):
                if span[1]:
                    self._edges += span.span()
            self._edges += [start, end]
            done = end

    def __contains__(self, offset: int) -> bool:
        return bisect_right(self._edges, offset) % 2 == 1
