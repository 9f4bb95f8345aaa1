"""Offsets into a text, and the lines and columns that people know them by."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate, count
from operator import add

from mendlink.lazy_regex import lazy_regex

_LINE_END = lazy_regex(r"\r\n?|\n")


class Lines:
    """Lines end at LF, CRLF or CR. Lines and columns count characters from 1; a byte order mark is not one."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _starts(self) -> list[int]:
        lengths = map(len, with_line_feeds(self.text).split("\n")[:-1])
        # Before line n come n line feeds, and the rest of the lines that they end.
        return list(map(add, accumulate(lengths, initial=0), count()))

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset)
        return line, offset - self._starts[line - 1] + 1

    def positions(self, offsets: Iterable[int]) -> dict[int, tuple[int, int]]:
        """`position` for each. Counting the line ends between them is faster than listing every line."""
        text, found = with_line_feeds(self.text), {}
        done, line, line_start = 0, 1, 0
        for offset in sorted(offsets):
            line += text.count("\n", done, offset)
            line_start = text.rfind("\n", done, offset) + 1 or line_start
            found[offset], done = (line, offset - line_start + 1), offset
        return found

    def offset(self, line: int, column: int) -> int:
        return self._starts[line - 1] + column - 1

    def end_of(self, line: int) -> int:
        """The offset where the next line starts."""
        return self._starts[line] if line < len(self._starts) else len(self.text)


def with_line_feeds(text: str) -> str:
    """The text with each lone CR made LF, which moves nothing."""
    return re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text


def starts_a_block(text: str, offset: int) -> bool:
    """Whether only indentation and the markers of lists and quotations come before this on its line."""
    before = _LINE_END.split(text[max(0, offset - 200) : offset])[-1]
    return re.fullmatch(r"(?:[ \t>]|(?:[-+*]|\d{1,9}[.)])[ \t])*+", before) is not None
