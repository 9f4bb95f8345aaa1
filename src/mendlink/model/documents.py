"""Documents, and links as they are written in them."""

import datetime as dt
from enum import StrEnum
from typing import Any

from msgspec import Struct

from mendlink.model.verdicts import Finding


class Kind(StrEnum):
    """How a document uses a link."""

    LINK = "link"  # A reader clicks it.
    EMBED = "embed"  # A browser loads it: an image, a script, a stylesheet.
    ENTRY = "entry"  # It is data, not prose: a line of a list, a cell, a sitemap's entry.
    CITATION = "citation"  # A CMS cites it as a source.
    CONTROL = "control"  # It looks like a link, but a script sends it as a form.


class Occurrence(Struct, frozen=True, gc=False, array_like=True):
    """A place where a link is written.

    `line` and `column` count characters from 1, and point at the link's start: its `[`, its tag, the bare URL, or the
    definition of a reference link. `written` is the destination with the format's own escapes undone.
    """

    source: str
    line: int
    column: int
    written: str
    text: str = ""
    kind: Kind = Kind.LINK


class Heading(Struct, frozen=True, gc=False, array_like=True):
    """A heading's plain text, and its id where the author gave one. Slugs are a project's business."""

    text: str
    id: str | None = None
    level: int = 0  # 1 to 6, or 0 where the format does not number them.
    html: bool = False  # Written as an HTML element inside Markdown, to which only some renderers give a slug.


# The roles of Markdown's `[text][label]` with no definition, and of `[text]()`.
UNDEFINED_LABEL = "undefined label"
EMPTY_LINK = "empty link"
WITHOUT_DESTINATION = (UNDEFINED_LABEL, EMPTY_LINK)


class AsciiDocRole(StrEnum):
    """The roles of AsciiDoc's links, whose targets depend on attributes and on the page that includes them."""

    LINK = "link:"
    XREF = "xref:"
    SHORT_XREF = "<<"
    IMAGE = "image:"
    INCLUDE = "include::"
    ATTRIBUTE = "{}"  # Text that starts with an attribute, and is a link if the value makes it one.
    ATTRIBUTE_WITH_TEXT = "{}[]"


class Reference(Struct, frozen=True, gc=False, array_like=True):
    """A link by name, which only a site generator can resolve: a role such as `doc` or `ref`, a `toctree` entry."""

    role: str
    occurrence: Occurrence


class Content(Struct, frozen=True):
    """What an extractor finds in one document."""

    occurrences: list[Occurrence] = []
    ignored: list[Occurrence] = []  # Those under an inline ignore comment; not among `occurrences`.
    ids: list[str] = []
    headings: list[Heading] = []
    base: str | None = None
    title: str = ""
    date: dt.datetime | None = None
    language: str | None = None
    problems: list[str] = []  # What was wrong with the document, although it could be read.
    references: list[Reference] = []
    labels: list[str] = []  # Names that references in other documents can lead to.
    front_matter: dict[str, Any] = {}  # Plain JSON values: dates are ISO 8601 strings.
    dynamic: bool = False  # A script builds the page or it redirects, so a reader may see anchors that `ids` lacks.
    text: str = ""  # The opening words.
    noindex: bool = False  # It asks search engines not to list it.
    nofollow_page: bool = False  # It asks them not to follow its links.
    canonical: str | None = None  # As it is written.
    # The destinations of links that are marked `nofollow`, and of those that warn the reader. Only a crawl asks.
    nofollow: frozenset[str] = frozenset()
    always_nofollow: frozenset[str] = frozenset()  # Those of `nofollow` that no unmarked link shares.
    with_warning: frozenset[str] = frozenset()
    images: frozenset[str] = frozenset()  # Likewise those of previews and lazy images, which are never pages.
    may_include: bool = True  # Other files. A generator's rules may rule it out, which spares reading it again.
    cut_short: bool = False  # One of `problems` ended the reading.
    redirects_to: str | None = None  # The destination of an immediate meta refresh.


class Document(Struct, frozen=True):
    """A file, a page or a post.

    `source` is a path relative to the working folder, or a URL. `url` is where it is published, if that is known.
    `own` says that the user wrote it, so that its links may lead to private addresses. `text` holds the opening
    words, where they were asked for. `canonical` is the address that it names as its own, resolved if that can be done.
    `edit_url` is that of the screen where a CMS lets a person edit it.
    """

    source: str
    url: str | None = None
    title: str = ""
    date: dt.datetime | None = None
    language: str | None = None
    own: bool = True
    text: str = ""
    noindex: bool = False
    canonical: str | None = None
    edit_url: str | None = None


class Target(Struct, frozen=True, gc=False, cache_hash=True):
    """Where an occurrence leads. Without a finding it is a web link, still to be checked.

    `url` is the WHATWG serialisation with its fragment (`file:` for a local target), or the text as written where
    that is no URL.
    """

    url: str
    finding: Finding | None = None


class Scanned(Struct, frozen=True):
    """A document with its links resolved: `targets[n]` is where `occurrences[n]` leads."""

    document: Document
    occurrences: list[Occurrence]
    targets: list[Target]


class Note(Struct, frozen=True):
    """Something that was detected or assumed, which the user should be able to see.

    A `caveat` puts the results in doubt, so a report both begins and ends with it. A `hint` says what to do next.
    """

    message: str
    caveat: bool = False
    hint: bool = False


class EditScreen(Struct, frozen=True):
    """Where a person can edit a post of a CMS, and what the post is called."""

    url: str
    title: str


class Problem(Struct, frozen=True):
    """Something that could not be read or done.

    `incomplete` says that links may have gone unseen. `fatal` says that the user asked for this very thing, so the
    run goes on but cannot count as a success. `cut_short` says that its start was read. `of_site` says that
    `source` stands for the pages below it, and not for the page at that address.
    """

    source: str
    message: str
    fatal: bool = False
    incomplete: bool = True
    cut_short: bool = False
    of_site: bool = False
