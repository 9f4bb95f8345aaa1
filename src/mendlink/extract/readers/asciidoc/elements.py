"""The parts of an AsciiDoc file that bear on links. `start` is an offset in the file's text."""

from typing import NamedTuple

from mendlink.model.documents import AsciiDocRole


class Link(NamedTuple):
    start: int
    role: AsciiDocRole
    target_start: int
    target: str
    text: str = ""  # What is between the brackets.
    end: int = 0  # That of the whole macro, if its text can stand alone.
    is_verbatim: bool = False  # It is an include in a listing, or its target is in a passthrough.
    attribute: str = ""  # The attribute whose value holds it.


class AttributeEntry(NamedTuple):
    start: int
    name: str
    value: str | None  # None unsets it.


class Section(NamedTuple):
    start: int
    title: str
    level: int  # 0 is that of the document's title.
    id: str | None


class Anchor(NamedTuple):
    start: int
    id: str
    text: str = ""  # A cross reference may give this in place of the id.


class Condition(NamedTuple):
    start: int
    keyword: str  # ifdef, ifndef, ifeval or endif
    expression: str = ""


class Prose(NamedTuple):
    """Lines whose inline markup counts."""

    start: int
    end: int
    attribute: str = ""
    is_in_table: bool = False


class Comment(NamedTuple):
    start: int
    end: int


Element = Link | AttributeEntry | Section | Anchor | Condition | Prose | Comment
