"""What is in one AsciiDoc file. Only a URL that is written out is an occurrence; a site's model resolves the rest."""

import re

from mendlink import urls
from mendlink.extract.dates import first_date, language_of
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.positions import Lines
from mendlink.extract.readers.asciidoc.attributes import REFERENCE
from mendlink.extract.readers.asciidoc.blocks import elements_of
from mendlink.extract.readers.asciidoc.elements import Anchor, AttributeEntry, Comment, Element, Link, Prose, Section
from mendlink.extract.readers.asciidoc.section_ids import plain_title
from mendlink.extract.readers.front_matter import read_front_matter, with_front_matter
from mendlink.extract.words import OPENING_LENGTH, link_text, opening
from mendlink.model import Content, Heading, Kind, Occurrence, Reference
from mendlink.model.documents import AsciiDocRole as Role

_FOR_A_GENERATOR = ("page-", "jbake-", "awestruct-")  # Such attributes stand in for front matter.
ESCAPE = re.compile(r"\\(?=__|--|\.\.\.|[_*~^#|{])|&(?:amp|#38);|(\+\+\+?|(?<=[/#])\+)([^+]++)\1")


def extract_asciidoc(text: str, source: str) -> Content:
    front, lines = read_front_matter(text), Lines(text)
    elements = elements_of(text, front.end)
    occurrences, references = [], []
    for link in (each for each in elements if isinstance(each, Link) and not _is_optional_include(each)):
        kind = Kind.EMBED if link.role in (Role.IMAGE, Role.INCLUDE) else Kind.LINK
        label = "" if link.role is Role.INCLUDE else link_text(label_of(link))
        found = Occurrence(source, *lines.position(link.start), written(link), label, kind)
        is_url = urls.has_web_scheme(link.target) or (link.role is Role.LINK and urls.scheme_of(link.target))
        if is_url and not REFERENCE.search(link.target):
            occurrences.append(found)
        else:
            references.append(Reference(link.role.value, found))
    sections = [each for each in elements if isinstance(each, Section)]
    headings = [Heading(plain_title(each.title), each.id, each.level + 1) for each in sections]
    values = {each.name: each.value for each in reversed(elements) if isinstance(each, AttributeEntry)}
    prose = [each for each in elements if isinstance(each, Prose) and not each.attribute][:100]
    content = Content(
        occurrences,
        ids=list(dict.fromkeys(each.id for each in elements if isinstance(each, Anchor))),
        headings=headings,
        title=headings[0].text if headings else "",
        date=first_date(map(values.get, ("page-date", "date", "jbake-date", "revdate"))),
        language=language_of(values.get("lang")),
        references=references,
        front_matter={name: value for name, value in values.items() if name.startswith(_FOR_A_GENERATOR)},
        text=opening(" ".join(text[each.start : each.end][:OPENING_LENGTH].lstrip("=# ") for each in prose)),
    )
    comments = [(each.start, each.end) for each in elements if isinstance(each, Comment)]
    return IgnoredLines(text, comments).applied_to(with_front_matter(content, front))


def read_elements(text: str) -> list[Element]:
    """Those of a whole file, which may start with a generator's front matter."""
    return elements_of(text, read_front_matter(text).end)


def written(link: Link) -> str:
    """The target, with its escapes undone."""
    return link.target if link.is_verbatim else ESCAPE.sub(unescape, link.target)


def unescape(escape: re.Match[str]) -> str:
    return "&" if escape[0][0] == "&" else escape[2] or ""


def label_of(link: Link) -> str:
    """The link's text, without the attributes that may follow it."""
    text = link.text
    if link.role is Role.IMAGE or (link.role is not Role.SHORT_XREF and re.search(r"(?:^|,)\s*+[\w-]++=", text)):
        first = re.match(r'"((?:\\"|[^"])*+)"|(?![\w-]++=)([^,]*+)', text)
        text = first[1] or first[2] or "" if first else ""
    return text.removesuffix("^").replace("\\]", "]")


def _is_optional_include(link: Link) -> bool:
    return link.role is Role.INCLUDE and re.search(r"\bopt(?:ion)?s=\W?optional", link.text) is not None
