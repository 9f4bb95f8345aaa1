"""The spans of a reStructuredText link's destination and text. Only editing imports this file."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property, lru_cache

from mendlink.extract.positions import Lines, starts_a_block
from mendlink.extract.readers.rst import EMBEDDED, INLINE, URI, destinations_in
from mendlink.extract.spans import CannotEdit, Escaping, LinkSyntax, Span
from mendlink.extract.splices import Splice

_GRID_ROW = re.compile(r"\s*[|+].*[|+]\s*")
_SIMPLE_BORDER = re.compile(r"(\s*(?:=+ +)+)=+\s*")
_BLOCK_MARKER = re.compile(r"(?:[-+*|]|\.\.|>>>|\(?(?:\d+|[A-Za-z#])[.)]|:[^:]+:)\s")
_MAX_TABLE_CHARACTERS = 100_000
_MAX_NAME_CHARACTERS = 4000
_WORDS_INDEXED = 8


class _Document:
    """What is worked out once for all the links of a document."""

    def __init__(self, document: Span) -> None:
        # The reader counts a line end as one character.
        self.span = document.part(0, len(document.text), Escaping(str, re.compile(r"\r\n?"), lambda _: "\n"))
        self._lines, self._rows = Lines(self.span.text), self.span.text.split("\n")
        self.destinations = {self._lines.offset(*at): edges for at, edges in destinations_in(self.span.text).items()}

    def refers_to(self, name: str) -> bool:
        """Whether the document has ``name_``, or the same with the name in backquotes."""
        last_words = tuple(word.casefold() for word in re.findall(r"\w+", name)[-_WORDS_INDEXED:])
        if not (ends := self._reference_ends.get(last_words)):
            return False
        spelled = r"\s+".join(map(re.escape, name.split()))
        reference = re.compile(rf"(?<!\w)`?{spelled}`?_(?!\w)", re.I)
        return any(reference.search(self.span.text, max(0, end - _MAX_NAME_CHARACTERS), end) for end in ends)

    @cached_property
    def _reference_ends(self) -> dict[tuple[str, ...], list[int]]:
        """Where a word ends in an underscore, by each run of words that leads up to it."""
        ends = defaultdict(list)
        recent: list[str] = []
        for word in re.finditer(r"\w+", self.span.text):
            if word[0].endswith("_"):
                name = [*recent, word[0][:-1].casefold()] if word[0] != "_" else recent
                for start in range(len(name) + 1):
                    ends[tuple(name[start:])].append(word.end())
            recent = [*recent[1 - _WORDS_INDEXED :], word[0].casefold()]
        return ends

    def is_in_a_column(self, offset: int) -> bool:
        """Whether a table has fixed the width of what is written there."""
        line, column = self._lines.position(offset)
        if line in self._grid_rows:
            return True
        if not (above := bisect_left(self._borders, (line, 0))):
            return False
        border, last_column = self._borders[above - 1]
        is_near = offset - self._lines.offset(border, 1) <= _MAX_TABLE_CHARACTERS
        is_open = border + 1 == line or bool(self._rows[border].strip())
        # The last column of a simple table may be of any width.
        return is_near and is_open and column <= last_column

    @cached_property
    def _grid_rows(self) -> set[int]:
        return {line for line, row in enumerate(self._rows, 1) if _GRID_ROW.fullmatch(row)}

    @cached_property
    def _borders(self) -> list[tuple[int, int]]:
        """The line of each border of a simple table, and the width of all but its last column."""
        borders = enumerate(map(_SIMPLE_BORDER.fullmatch, self._rows), 1)
        return [(line, len(border[1])) for line, border in borders if border]


_read_document = lru_cache(maxsize=32)(_Document)  # The links of one document are located one by one.


class RstLink(LinkSyntax):
    def __init__(self, document: Span, start: int, written: str) -> None:
        self._document = _read_document(document)
        self.span = self._document.span
        self.start = self.span.offset_of(start)
        offset, length = self._document.destinations.get(self.start, (0, len(written)))
        super().__init__(self.span.part(self.start + offset, self.start + offset + length, URI))

    def unlink(self) -> list[Splice[str]]:
        text, start = self.span.text, self.start
        inline = INLINE.match(text, start)
        embedded = inline and inline["link"] and EMBEDDED.fullmatch(inline["text"])
        if not inline or not embedded or not (title := (embedded[1] or "").rstrip()):
            raise CannotEdit("it has no text of its own")
        if inline["link"] == "_" and self._document.refers_to(title):
            raise CannotEdit("other links refer to it by name")
        escape = "\\" if starts_a_block(text, start) and _BLOCK_MARKER.match(title) else ""
        return [self.span.splice(start, start + 1, escape), self.span.splice(start + 1 + len(title), inline.end(), "")]

    def has_fixed_width(self) -> bool:
        return self._document.is_in_a_column(self.start)
