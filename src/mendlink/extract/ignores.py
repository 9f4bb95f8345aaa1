"""Inline comments that take links out of the check."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

from msgspec.structs import replace

from mendlink.extract.positions import Lines
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Content

_COMMENT = lazy_regex(r"mendlink:[ \t]*ignore-(next-line|start|end)\b")
# Formatters put an empty line after a comment, so the next line is the next with anything on it.
_BEFORE_NEXT_LINE = lazy_regex(r"(?:[\s>]|-->|\*/\}?)*+")


class IgnoredLines:
    """The lines under `mendlink: ignore-next-line`, or between `ignore-start` and `ignore-end`.

    `spans` are the parts of the text where a comment counts, for formats that can also show one as an example.
    """

    def __init__(self, text: str, spans: Iterable[tuple[int, int]] | None = None) -> None:
        self._single: set[int] = set()
        self._edges: list[int] = []  # The line of a start, that of its end, and so on.
        if "mendlink:" not in text:
            return
        lines = Lines(text)
        for start, end in [(0, len(text))] if spans is None else spans:
            for comment in _COMMENT.finditer(text, start, end):
                line = lines.position(comment.start())[0]
                if comment[1] == ("end" if len(self._edges) % 2 else "start"):
                    self._edges.append(line)
                elif comment[1] == "next-line" and (gap := _BEFORE_NEXT_LINE.match(text, lines.end_of(line))):
                    self._single.add(max(line + 1, lines.position(gap.end())[0]))

    def __contains__(self, line: int) -> bool:
        before, through = bisect_left(self._edges, line), bisect_right(self._edges, line)
        return line in self._single or before % 2 == 1 or through > before

    def __bool__(self) -> bool:
        return bool(self._single or self._edges)

    def applied_to(self, content: Content) -> Content:
        if not self:
            return content
        named = [reference.occurrence for reference in content.references]
        return replace(
            content,
            occurrences=[found for found in content.occurrences if found.line not in self],
            ignored=content.ignored + [found for found in content.occurrences + named if found.line in self],
            references=[found for found in content.references if found.occurrence.line not in self],
        )
