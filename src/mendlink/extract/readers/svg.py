"""SVG files: their links, and the images, symbols and styles that they load."""

import re
from collections.abc import Iterator

from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.readers.css import find_css_urls
from mendlink.extract.readers.xml import Element, XmlReader, is_well_formed, without_leading_space
from mendlink.extract.words import link_text
from mendlink.model import Content, Kind, Occurrence

_XLINK_HREF = "http://www.w3.org/1999/xlink href"
_MAY_LINK = re.compile(r"""href\s*=\s*.(?!#)|url\((?!["']?#)|@import|src=|<!ENTITY""")
_LOADING = ("image", "use", "script", "feImage", "img")


def extract_svg(text: str, source: str) -> Content:
    # Most drawings refer to nothing outside themselves, and can be large.
    if not text.strip() or (not _MAY_LINK.search(text) and is_well_formed(text)):
        return Content()
    reader, problems = XmlReader(), []
    try:
        # In one piece, since expat starts over with each chunk of a long value, such as an embedded photograph.
        list(reader.read(without_leading_space(iter([text]))))
    except ValueError as error:
        problems.append(str(error))
    occurrences = [
        Occurrence(source, element.line, element.column, written, _words(element) if kind is Kind.LINK else "", kind)
        for element in reader.root.walk()
        for written, kind in _links_of(element)
        if written and not written.startswith("#")
    ]
    return IgnoredLines(text).applied_to(Content(occurrences, problems=problems, cut_short=bool(problems)))


def _links_of(element: Element) -> Iterator[tuple[str, Kind]]:
    attributes = element.attributes
    written = (attributes.get("href") or attributes.get(_XLINK_HREF) or attributes.get("src") or "").strip()
    if element.name == "a":
        yield written, Kind.LINK
    elif element.name in _LOADING:
        yield written, Kind.EMBED
    rules = element.text if element.name == "style" else attributes.get("style", "")
    yield from ((url, Kind.EMBED) for _, url in find_css_urls(rules))


def _words(element: Element) -> str:
    return link_text(" ".join(inner.text for inner in element.walk()))
