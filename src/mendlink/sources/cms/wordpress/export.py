"""WordPress's export format, WXR, read a post at a time. No I/O."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from mendlink.extract.dates import first_date, language_of
from mendlink.extract.readers.exports import Export, Post
from mendlink.extract.readers.html import extract_html
from mendlink.extract.readers.xml import Element, XmlReader
from mendlink.model import Document
from mendlink.sources.cms.documents import with_author_url
from mendlink.sources.cms.wordpress.entries import (
    COMMENT,
    Addresses,
    author_url,
    comment_title,
    folder_of,
    is_page_type,
)
from mendlink.sources.cms.wordpress.markup import POST
from mendlink.sources.cms.wordpress.replies import plain

# The elements that repeat in a channel.
_RECORDS = ("item", "comment", "postmeta", "author", "category", "tag", "term")


class _Comment(NamedTuple):
    """The element also holds a reader's e-mail and IP addresses, so it is dropped as soon as it is parsed."""

    id: str
    author: str
    author_url: str
    date_gmt: str
    content: str


class WordPressExport(Export):
    name = "a WordPress export"
    advice = "Its links can be mended in the site itself, with `mendlink fix wordpress:URL`."

    def posts(self, chunks: Iterable[str]) -> Iterator[Post]:
        reader, comments = XmlReader(_RECORDS), list[_Comment]()
        for element in reader.read_leniently(chunks):
            if element.name == "comment" and _is_shown(element):
                comments.append(_Comment(*(element.text_of(f"comment_{name}") for name in _Comment._fields)))
            elif element.name == "item":
                if _is_published(element):
                    yield from self._item(element, comments, (reader.root.children or [reader.root])[0])
                else:
                    self.left_out += 1
                comments = []

    def _item(self, item: Element, comments: list[_Comment], channel: Element) -> Iterator[Post]:
        url, number = item.text_of("link"), item.text_of("post_id")
        document = Document(
            url or f"{self.source}#{number}",
            url or self.address,
            plain(item.text_of("title")),
            first_date(map(item.text_of, ("post_date_gmt", "pubDate", "post_date"))),
            language_of(channel.text_of("language")),
            own=False,
            edit_url=_edit_screen(channel, "post", number),
        )
        encoded = (child for child in item.children if child.name == "encoded" and "excerpt" not in child.namespace)
        yield self._read(document, next((child.text for child in encoded), ""))
        for comment in comments:
            self.comments += 1
            anchor = f"#comment-{comment.id}"
            about = replace(
                document,
                source=document.source + anchor,
                url=document.url and document.url + anchor,
                title=comment_title(comment.author),
                date=first_date([comment.date_gmt]) or document.date,
                edit_url=_edit_screen(channel, COMMENT, comment.id),
            )
            yield self._read(about, comment.content, author_url(comment.author_url))

    def _read(self, document: Document, body: str, author_url: str = "") -> Post:
        content = POST.extract(body, document.source)
        text = extract_html(body, document.source, with_text=True).text if self._with_text else ""
        occurrences = with_author_url(content.occurrences, author_url, document.source)
        return Post(replace(document, text=text), replace(content, occurrences=occurrences))


def _is_published(item: Element) -> bool:
    is_public = item.text_of("status") == "publish" and not item.text_of("post_password")
    return is_public and is_page_type(item.text_of("post_type"))


def _is_shown(comment: Element) -> bool:
    return comment.text_of("comment_approved") == "1" and comment.text_of("comment_type") in ("", "comment")


def _edit_screen(channel: Element, kind: str, number: str) -> str | None:
    """In a network of sites, `base_site_url` is that of the network, and each site has its own screens."""
    home, screens = (folder_of(channel.text_of(name)) for name in ("base_blog_url", "base_site_url"))
    if not home or not number.isdecimal() or len(number) > 20:
        return None
    return Addresses(home, screens if screens and screens.startswith(home) else home).edit_screen(kind, int(number))
