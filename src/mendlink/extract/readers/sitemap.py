"""Sitemaps, sitemap indexes, and RSS and Atom feeds."""

from collections.abc import Iterator

from msgspec import Struct

from mendlink import urls
from mendlink.extract.dates import first_date, language_of
from mendlink.extract.decoding import XML_DECLARATION, decode
from mendlink.extract.formats import FEED_ROOTS
from mendlink.extract.ignores import IgnoredLines
from mendlink.extract.readers.text import extract_text, is_list
from mendlink.extract.readers.xml import Element, XmlReader, gunzip, in_chunks
from mendlink.extract.words import link_text
from mendlink.model import Content, Kind, Occurrence

# The protocol allows 50,000 entries and 50 MB. Real sitemaps go over both, and are still read by search engines.
MAX_SITEMAP_BYTES = 64 * 2**20
MAX_SITEMAP_ENTRIES = 500_000

_ENTRIES = ("url", "sitemap", "item", "entry")
_ADDRESS_IN_TEXT = ("loc", "link", "comments", "content_loc", "thumbnail_loc", "player_loc", "icon", "logo")
_ADDRESS_IN_ATTRIBUTE = {"link": "href", "enclosure": "url", "content": "url", "thumbnail": "url", "image": "href"}
_HTML_IN_TEXT = ("description", "encoded", "content", "summary")
# API endpoints, which need not answer a GET.
_NOT_FOR_READERS = ("hub", "edit", "edit-media", "service.post", "service.edit", "pingback", "webmention")


class Sitemap(Struct, frozen=True):
    """The pages that a sitemap, a feed or a plain list names, and the further sitemaps that an index names."""

    pages: list[Occurrence]
    sitemaps: list[str]


def read_sitemap(data: bytes, source: str) -> Sitemap:
    """Raises ValueError, with the cause, if the data is broken, is past a limit or is no sitemap."""
    if len(data) > MAX_SITEMAP_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_SITEMAP_BYTES >> 20} MB")
    text = decode(gunzip(data, MAX_SITEMAP_BYTES), XML_DECLARATION).text
    if not text.lstrip().startswith("<"):
        if text.strip() and not is_list(text):
            raise ValueError("it is neither XML nor a list of URLs")
        _check_count(text.count("://"))
        return Sitemap(extract_text(text, source).occurrences, [])
    if text.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
        raise ValueError("it is an HTML page, not a sitemap or a feed")
    sitemap = Sitemap([], [])
    reader = XmlReader(_ENTRIES)
    for entry in reader.read_leniently(in_chunks(text)):
        if page := _page_of(entry, source):
            if entry.name == "sitemap":
                sitemap.sitemaps.append(page.written)
            else:
                sitemap.pages.append(page)
            _check_count(len(sitemap.pages) + len(sitemap.sitemaps))
    if reader.root.name not in FEED_ROOTS:
        raise ValueError(f"its root element is <{reader.root.name}>, not that of a sitemap or a feed")
    return sitemap


def extract_sitemap(text: str, source: str) -> Content:
    """Every link of a sitemap or a feed: entries, images, enclosures, and those in an entry's HTML."""
    found: list[Occurrence] = []
    problems = []
    reader = XmlReader(_ENTRIES)
    try:
        for entry in reader.read_leniently(in_chunks(text)):
            found += _links_in(entry, source)
    except ValueError as error:
        problems.append(str(error))
    found += _links_in(reader.root, source)
    root = reader.root
    channel = next((child for child in root.children if child.name == "channel"), root)
    content = Content(
        sorted(found, key=lambda link: (link.line, link.column)),
        base=root.attributes.get("http://www.w3.org/XML/1998/namespace base"),
        title=link_text(channel.text_of("title")),
        date=first_date(map(channel.text_of, ("pubDate", "published", "updated", "date"))),
        language=language_of(
            channel.text_of("language") or root.attributes.get("http://www.w3.org/XML/1998/namespace lang")
        ),
        problems=problems,
        cut_short=bool(problems),
    )
    return IgnoredLines(text).applied_to(content)


def _check_count(entries: int) -> None:
    if entries > MAX_SITEMAP_ENTRIES:
        raise ValueError(f"it has more than the limit of {MAX_SITEMAP_ENTRIES:,} entries")


def _page_of(entry: Element, source: str) -> Occurrence | None:
    for name in ("loc", "link", "guid"):
        for child in entry.children:
            is_page = child.name == name and child.attributes.get("rel", "alternate") == "alternate"
            if is_page and (address := _permalink(child) if name == "guid" else _address(child)):
                return Occurrence(
                    source, child.line, child.column, address, link_text(entry.text_of("title")), Kind.ENTRY
                )
    return None


def _address(element: Element) -> str:
    if element.attributes.get("rel") in _NOT_FOR_READERS:
        return ""
    written = element.attributes.get(_ADDRESS_IN_ATTRIBUTE.get(element.name, ""), "").strip()
    # An RSS channel's <image> has a <url> too; and <slash:comments> is a number.
    is_address = element.name in _ADDRESS_IN_TEXT or (element.name == "url" and not element.children)
    return written or (element.text if is_address and not element.text.isdigit() else "")


def _permalink(guid: Element) -> str:
    is_link = guid.attributes.get("isPermaLink", "true").lower() == "true" and urls.names_web_scheme(guid.text)
    return guid.text if is_link else ""


def _links_in(entry: Element, source: str) -> Iterator[Occurrence]:
    title = link_text(entry.text_of("title"))
    page = _page_of(entry, source)
    if page and not any(_address(child) == page.written for child in entry.children):
        yield page
    for element in entry.walk():
        at = (source, element.line, element.column)
        if address := _address(element):
            yield Occurrence(*at, address, title, Kind.ENTRY)
        elif element.namespace.endswith("/xhtml"):
            written = element.attributes.get("href") or element.attributes.get("src")
            if written and "://" in written:
                yield Occurrence(*at, written.strip(), link_text(element.text))
        elif element.name in _HTML_IN_TEXT and "<" in element.text:
            from mendlink.extract.readers.html import extract_html

            # A relative link in an entry belongs to the entry's page, and is checked there.
            links = extract_html(element.text, source).occurrences
            yield from (Occurrence(*at, link.written, link.text, link.kind) for link in links if "//" in link.written)
