"""What a reader tells about a link so that it can be edited: where its parts are, and how text is escaped there."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple
from urllib.parse import quote

from mendlink.extract.splices import Splice, SplicedText


class CannotEdit(Exception):
    """The message is the reason, as a clause: "it has no text but its address"."""


class Escaping(NamedTuple):
    """`escape` makes new text safe in a place. `pattern` finds the escapes that are there, and `unescape` reads one."""

    escape: Callable[[str], str] = str
    pattern: re.Pattern[str] | None = None
    unescape: Callable[[re.Match[str]], str] = lambda found: found[0]


def percent_encoding(unsafe: str) -> Callable[[str], str]:
    """An `escape` for these and control characters. It is safe in any format, as none gives `%` a meaning."""
    pattern = rf"[\x00-\x1f\x7f{re.escape(unsafe)}]"
    return lambda text: re.sub(pattern, lambda found: quote(found[0], safe=""), text)


class Span(SplicedText):
    """A document, or a part of another span; `text` has the escapes undone.

    Spans nest as syntaxes do: a `url()` in a `style` attribute in a Markdown cell in a notebook's JSON.
    """

    _parent: "Span | None" = None
    _escaping = Escaping()

    def part(self, start: int, end: int, escaping: Escaping) -> "Span":
        escapes = escaping.pattern.finditer(self.text, start, end) if escaping.pattern else ()
        part = Span(self.text, [Splice(*found.span(), escaping.unescape(found)) for found in escapes], start, end)
        part._parent, part._escaping = self, escaping
        return part

    def splice(self, start: int, end: int, new: str) -> Splice[str]:
        """The change to the whole document that makes this change to `text`."""
        if self._parent is None:
            return Splice(start, end, new)
        return self._parent.splice(self.origin(start), self.origin(end), self._escaping.escape(new))


class LinkSyntax:
    """A link that is only its destination. Readers subclass it for links with more; methods raise `CannotEdit`."""

    def __init__(self, *destinations: Span) -> None:
        self.destinations = destinations  # An image may have the same one in both `src` and `srcset`.

    def unlink(self) -> list[Splice[str]]:
        """The changes that leave only the link's text."""
        raise CannotEdit("it has no text but its address")

    def attribute(self, name: str) -> str:
        """Such as `title` or `rel`; empty if the link has none."""
        return ""

    def add_attributes(self, attributes: Mapping[str, str]) -> list[Splice[str]]:
        """The changes that add those that the link lacks, if its syntax has attributes."""
        return []

    def check_destination(self, new: str) -> None:
        """Raises `CannotEdit` if the link would lose something that its author chose to write."""

    def has_fixed_width(self) -> bool:
        """Whether a longer or shorter destination would break the layout of a table."""
        return False
