"""Inline comments that take links out of the check."""

import re
from bisect import bisect_right
from collections.abc import Iterable

from msgspec.structs import replace

from mendlink.extract.positions import Lines
from mendlink.model import Content

_COMMENT = re.compile(r"mendlink:[ \t]*ignore-(next-line|start|end)\b[^\r\n]*")
_NOT_BLANK = re.compile(r"[^\s>]")
_END_OF_COMMENT = re.compile(r"\s*(?:-->|\*/\}?)?")


class IgnoredLines:
    """The lines under `mendlink: ignore-next-line`, or between `ignore-start` and `ignore-end`.

    `spans` are the parts of the text where a comment counts, for formats that can also show one as an example.
    """

    def __init__(self, text: str, spans: Iterable[tuple[int, int]] | None = None) -> None:
        self._edges: list[int] = []  # First line in, first line out, and so on.
        if "mendlink:" not in text:
            return
        lines = Lines(text)
        for start, end in [(0, len(text))] if spans is None else spans:
            for comment in _COMMENT.finditer(text, start, end):
                self._add(comment, lines)

    def _add(self, comment: re.Match[str], lines: Lines) -> None:
        line, inside = lines.position(comment.start())[0], len(self._edges) % 2
        if comment[1] == "next-line" and not inside:
            # Formatters put an empty line after a comment, so the next line is the next with anything on it.
            rest_of_line = _COMMENT.match(lines.text, comment.start()) or comment
            after = _END_OF_COMMENT.match(lines.text, rest_of_line.end()) or rest_of_line
            if following := _NOT_BLANK.search(lines.text, after.end()):
                line = lines.position(following.start())[0]
                self._edges += [line, line + 1]
        elif comment[1] == ("end" if inside else "start"):
            self._edges.append(line + inside)
        self._edges[-3:] = sorted(self._edges[-3:])

    def __contains__(self, line: int) -> bool:
        return bisect_right(self._edges, line) % 2 == 1

    def __bool__(self) -> bool:
        return bool(self._edges)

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
