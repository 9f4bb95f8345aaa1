"""The splices that make an edit to a link. The format's reader knows the syntax. No I/O."""

from collections.abc import Mapping

from msgspec import Struct

from mendlink.extract.formats import Format
from mendlink.extract.positions import Lines
from mendlink.extract.spans import CannotEdit, LinkSyntax, Span
from mendlink.extract.splices import Splice
from mendlink.model import Occurrence

_BOUNDARY = "/#? \"'"


class Edit(Struct, frozen=True):
    """`destination` is the new one, without any escapes of the format's; None turns the link into its text.

    `attributes` are added where the link is an `<a>` tag.
    """

    occurrence: Occurrence
    destination: str | None
    attributes: Mapping[str, str] = {}


class Editor:
    """For one document. Positions are those that the format's reader gave for `text`."""

    def __init__(self, text: str, format: Format) -> None:
        self._format, self._document, self._lines = format, Span(text), Lines(text)

    def splices(self, edit: Edit) -> list[Splice[str]]:
        """Raises `CannotEdit`."""
        link = self._link(edit.occurrence)
        old, new = edit.occurrence.written.strip(), edit.destination
        if len(new or "") != len(old) and link.has_fixed_width():
            raise CannotEdit("it is in a table, whose columns would no longer line up")
        if new is None:
            return link.unlink()
        if not link.destinations:
            raise CannotEdit("its destination was not found")
        link.check_destination(new)
        return [*(_replacement(place, old, new) for place in link.destinations), *link.add_attributes(edit.attributes)]

    def attribute(self, occurrence: Occurrence, name: str) -> str:
        """One of the link's tag, or the `title` of a Markdown link; empty if there is none."""
        try:
            return self._link(occurrence).attribute(name)
        except CannotEdit:
            return ""

    def _link(self, occurrence: Occurrence) -> LinkSyntax:
        start = self._lines.offset(occurrence.line, occurrence.column)
        return self._format.locate(self._document, start, occurrence.written.strip())


def _replacement(place: Span, old: str, new: str) -> Splice[str]:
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
