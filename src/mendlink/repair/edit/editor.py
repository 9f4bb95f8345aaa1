"""From what should happen to a link to the characters that change. No I/O."""

import json
import re
from bisect import bisect_right
from collections.abc import Mapping
from functools import cached_property

from msgspec import Struct

from mendlink.extract.positions import Lines
from mendlink.model import Occurrence
from mendlink.repair.edit import in_markdown, in_rst
from mendlink.repair.edit.tags import Tag, css_address
from mendlink.repair.edit.views import CannotEdit, Splice, Syntax, View, percent_encoding

EDITED_FORMATS = ("markdown", "mdx", "html", "rst", "notebook", "css", "text")

_STRING = r'(?:[^"\\]++|\\.)*+'
_CELL_SOURCE = re.compile(rf'"source"\s*:\s*(?:"({_STRING})"|\[\s*"({_STRING}(?:"\s*,\s*"{_STRING})*+)")')
_JSON = Syntax(
    lambda text: json.dumps(text, ensure_ascii=False)[1:-1],
    re.compile(r'\\u[dD][89abAB]..\\u....|\\u....|\\.|"\s*,\s*"'),
    lambda escape: "" if escape[0][0] == '"' else json.loads(f'"{escape[0]}"'),
)
_BARE = Syntax(percent_encoding(' <>"|'))
_TAG = re.compile(r"<[A-Za-z][\w.-]*+[\s/]")
_BOUNDARY = "/#? \"'"


class Edit(Struct, frozen=True):
    """`destination` is the new one, without any escapes of the format's; None turns the link into its text.

    `attributes` are added where the link is an `<a>` tag.
    """

    occurrence: Occurrence
    destination: str | None
    attributes: Mapping[str, str] = {}


class Editor:
    """For one document. `format` is a format's name, and positions are those that its extractor gave for `text`.

    An edit costs as much as its link is long, whatever the size of the document. `views.spliced` applies the result.
    """

    def __init__(self, text: str, format: str) -> None:
        self._whole, self._format, self._lines = View(text), format, Lines(text)
        self._cell: tuple[int, View] | None = None

    def splices(self, edit: Edit) -> list[Splice]:
        """Raises `CannotEdit`."""
        if self._format not in EDITED_FORMATS:
            raise CannotEdit(f"{self._format} files are not edited")
        view, at = self._start_of(edit.occurrence)
        old, new = edit.occurrence.written.strip(), edit.destination
        if self._format == "rst" and len(new or "") != len(old) and in_rst.is_in_a_column(view.text, at):
            raise CannotEdit("it is in a table, whose columns would no longer line up")
        if self._format not in ("rst", "text", "css") and _TAG.match(view.text, at):
            tag = Tag(view, at)
            if new is None:
                return tag.unlink()
            places = tag.places(old)
            added = tag.add(edit.attributes) if tag.name == "a" else []
        elif new is None:
            if self._format in ("html", "css", "text"):
                raise CannotEdit("it has no text but its address")
            return in_rst.unlink(view, at) if self._format == "rst" else in_markdown.unlink(view, at)
        else:
            places, added = [self._destination(view, at, old)], []
        if not places:
            raise CannotEdit("its destination was not found")
        return [*(_replacement(place, old, new) for place in places), *added]

    def attribute(self, occurrence: Occurrence, name: str) -> str:
        """One of the link's tag, or the `title` of a Markdown link; empty if there is none."""
        if self._format in ("rst", "text", "css"):
            return ""
        try:
            view, at = self._start_of(occurrence)
            if _TAG.match(view.text, at):
                return Tag(view, at).value(name)
            return in_markdown.title(view, at) if name == "title" and self._format != "html" else ""
        except CannotEdit:
            return ""

    def _start_of(self, occurrence: Occurrence) -> tuple[View, int]:
        at = self._lines.offset(occurrence.line, occurrence.column)
        return self._in_cell(at) if self._format == "notebook" else (self._whole, at)

    def _destination(self, view: View, at: int, old: str) -> View:
        if self._format == "rst":
            return in_rst.destination(view, at, old)
        if self._format == "text":
            return view.part(at, at + len(old), _BARE)
        # Markdown may hold a <style> element.
        if address := css_address(view, at):
            return address
        return in_markdown.destination(view, at, old)

    def _in_cell(self, at: int) -> tuple[View, int]:
        number = bisect_right(self._cell_spans, at, key=lambda span: span[0]) - 1
        if number < 0:
            raise CannotEdit("its cell was not found")
        if self._cell is None or self._cell[0] != number:
            self._cell = number, self._whole.part(*self._cell_spans[number], _JSON)
        return self._cell[1], self._cell[1].offset_of(at)

    @cached_property
    def _cell_spans(self) -> list[tuple[int, int]]:
        return [found.span(found.lastindex or 0) for found in _CELL_SOURCE.finditer(self._whole.text)]


def _replacement(place: View, old: str, new: str) -> Splice:
    """Only the names that differ are written anew, so the rest keeps its spelling."""
    start, end, middle = _difference(old, new)
    at = place.text.find(old)
    if at < 0:
        # A template makes a part of the destination, which is fine if that is not the part to change.
        known = old[start:end] or old[start:]
        if not known or place.text.count(known) != 1:
            raise CannotEdit("a template makes its destination")
        at = place.text.index(known) - start
    return place.splice(at + start, at + end, middle)


def _difference(old: str, new: str) -> tuple[int, int, str]:
    """The span of `old` to replace, and with what."""
    if new.endswith(old):
        return 0, 0, new.removesuffix(old)
    start = len(_common_start(old, new))
    start = max(old.rfind(mark, 0, start) for mark in _BOUNDARY) + 1
    tail = _common_start(old[start:][::-1], new[start:][::-1])[::-1]
    kept = len(tail) - min((tail.find(mark) for mark in _BOUNDARY if mark in tail), default=len(tail))
    return start, len(old) - kept, new[start : len(new) - kept]


def _common_start(one: str, other: str) -> str:
    differences = (n for n, (ours, theirs) in enumerate(zip(one, other, strict=False)) if ours != theirs)
    return one[: next(differences, len(other))]
