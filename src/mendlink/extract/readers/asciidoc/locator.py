"""Where the destination of an AsciiDoc link is, and how to write another there."""

import re
from functools import lru_cache

from mendlink.extract.positions import starts_a_block
from mendlink.extract.readers.asciidoc.attributes import CHARACTERS, REFERENCE
from mendlink.extract.readers.asciidoc.elements import Link
from mendlink.extract.readers.asciidoc.reader import ESCAPE, label_of, read_elements, unescape
from mendlink.extract.spans import CannotEdit, Escaping, LinkSyntax, Span, percent_encoding
from mendlink.extract.splices import Splice
from mendlink.model.documents import AsciiDocRole as Role

_unsafe = percent_encoding(' []<>"`^|\\')
# Asciidoctor applies formatting and typography before it looks for links, so these would change the URL.
_FORMATTING = re.compile(
    r"_(?=_)|(?<=_)_|(?<=\w-)-(?=\w)|(?<=\.\.)\.|(?<=\w)'(?=\w)|\((?=(?:C|R|TM)\))|~(?=.*~)|\*|(?<!\w)_(?=.*_(?!\w))"
)
_BLOCK_MARKER = r"[=#*.\-/:\[+|<>]|\w++[.):]+\s"


def _escape_url(text: str) -> str:
    return _FORMATTING.sub(lambda found: f"%{ord(found[0]):02X}", _unsafe(text))


def _escape_name(text: str) -> str:
    """The target of a cross reference or an include is no URL, so nothing in it can be escaped."""
    if re.search(r"[\[\]<>,|\r\n]", text):
        raise CannotEdit("AsciiDoc has no way to write the new name there")
    return text


@lru_cache(maxsize=32)  # The links of one document are located one by one.
def _links_by_start(document: Span) -> dict[int, Link]:
    return {each.start: each for each in read_elements(document.text) if isinstance(each, Link)}


class AsciiDocLink(LinkSyntax):
    def __init__(self, document: Span, start: int, written: str) -> None:
        if (link := _links_by_start(document).get(start)) is None:
            raise CannotEdit("a template makes its destination")
        self._document, self._link = document, link
        if link.role in (Role.XREF, Role.SHORT_XREF, Role.INCLUDE):
            escaping = Escaping(_escape_name, ESCAPE, unescape)
        elif link.is_verbatim:
            escaping = Escaping(percent_encoding(" "))
        elif link.role is Role.IMAGE and "://" not in written:
            escaping = Escaping(percent_encoding("[]|"), ESCAPE, unescape)
        else:
            # In an image's `link=`, a comma starts the next attribute.
            ends_at_comma = document.text.startswith("link=", start)
            escape = (lambda text: _escape_url(text).replace(",", "%2C")) if ends_at_comma else _escape_url
            escaping = Escaping(escape, ESCAPE, unescape)
        super().__init__(document.part(link.target_start, link.target_start + len(link.target), escaping))

    def check_destination(self, new: str) -> None:
        """An attribute may have another value in another build, and is there to be changed in one place."""
        for reference in REFERENCE.finditer(self._link.target):
            if reference[0] not in new and reference[1] not in CHARACTERS:
                raise CannotEdit(f"it would lose the attribute {reference[0]}")

    def unlink(self) -> list[Splice[str]]:
        link, text = self._link, self._document.text
        label = label_of(link).strip()
        if not link.end or link.role is Role.IMAGE or not label or "://" in label:
            raise CannotEdit("it has no text of its own")
        if starts_a_block(text, link.start) and re.match(_BLOCK_MARKER, label):
            label = "{empty}" + label
        return [self._document.splice(link.start, link.end, label)]
