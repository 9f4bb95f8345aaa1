"""A stretch of a document with its escapes undone, and the way back from a change in it to one in the document.

Views nest as syntaxes do: a `url()` in a `style` attribute in a Markdown cell in a notebook's JSON.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import quote


class Splice(NamedTuple):
    """`text` takes the place of the characters from `start` to `end`."""

    start: int
    end: int
    text: str


class CannotEdit(Exception):
    """The message says why, as half a sentence."""


class Syntax(NamedTuple):
    """How a place spells text: `escapes` finds what `read` undoes, and `write` makes new text safe there."""

    write: Callable[[str], str]
    escapes: re.Pattern[str] | None = None
    read: Callable[[re.Match[str]], str] = lambda escape: escape[0]


class View:
    def __init__(self, text: str) -> None:
        self.text = text
        self._outer: View | None = None
        self._write: Callable[[str], str] = str
        # Where each run between two escapes starts, here and in the outer view.
        self._starts, self._origins = [0], [0]

    def part(self, start: int, end: int, syntax: Syntax) -> "View":
        inner = View("")
        inner._outer, inner._write, inner._origins = self, syntax.write, [start]
        pieces = []
        for escape in syntax.escapes.finditer(self.text, start, end) if syntax.escapes else ():
            pieces.append(self.text[inner._origins[-1] : escape.start()] + syntax.read(escape))
            inner._starts.append(inner._starts[-1] + len(pieces[-1]))
            inner._origins.append(escape.end())
        inner.text = "".join(pieces) + self.text[inner._origins[-1] : end]
        return inner

    def offset_of(self, outer_offset: int) -> int:
        run = bisect_right(self._origins, outer_offset) - 1
        return self._starts[run] + outer_offset - self._origins[run]

    def splice(self, start: int, end: int, text: str) -> Splice:
        """The change to the whole document that makes this one to the view."""
        if self._outer is None:
            return Splice(start, end, text)
        return self._outer.splice(self._origin(start), self._origin(end), self._write(text))

    def _origin(self, offset: int) -> int:
        run = bisect_right(self._starts, offset) - 1
        return self._origins[run] + offset - self._starts[run]


def spliced(text: str, splices: Iterable[Splice]) -> str:
    pieces, done = [], 0
    for start, end, new in sorted(splices):
        if start < done:
            raise CannotEdit("two changes overlap")
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def percent_encoding(unsafe: str) -> Callable[[str], str]:
    """A `write` that spells these characters as a URL can, which no document format gives a meaning."""
    pattern = re.compile(rf"[\x00-\x1f\x7f{re.escape(unsafe)}]")
    return lambda text: pattern.sub(lambda found: quote(found[0], safe=""), text)
