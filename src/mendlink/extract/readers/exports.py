"""Exports of whole sites, read a post at a time: WordPress's WXR and Stack Exchange's Posts.xml."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from mendlink.extract.bare_urls import find_urls
from mendlink.extract.dates import first_date, language_of
from mendlink.extract.positions import Lines
from mendlink.extract.readers.html import extract_html
from mendlink.extract.readers.xml import Element, XmlReader
from mendlink.extract.words import link_text
from mendlink.model import Content, Document, Occurrence

# The elements that repeat in a channel. Comments hold readers' addresses, and are dropped as soon as they are parsed.
_WORDPRESS_RECORDS = ("item", "comment", "postmeta", "author", "category", "tag", "term")
# Kinds of post that WordPress keeps for itself; the kinds that start with `wp_` are such too.
_NOT_PAGES = ("attachment", "nav_menu_item", "revision", "custom_css", "customize_changeset", "oembed_cache", "acf-")
_SHORTCODE_WITH_CODE = re.compile(r"\[(code|sourcecode)\b[^\[\]]*\].*?(?:\[/\1\]|\Z)", re.I | re.S)
_NOT_PROSE = re.compile(
    r"<!--.*?(?:-->|\Z)|<(a|pre|code|script|style|textarea)(?=[\s>]).*?(?:</\1\s*>|\Z)|</?[a-z][^<>]*>"
    r"|\[(?:/\w+|embed)\]|&nbsp;|\Z",
    re.I | re.S,
)
_ENTITY = re.compile(r"&#?\w+;")


class Post(NamedTuple):
    """Positions in `content` are those in the post's HTML."""

    document: Document
    content: Content


class Export:
    """`posts` gives the published ones, and raises ValueError, with the cause, where the file is broken."""

    name: str

    def __init__(self, source: str, address: str | None, *, with_text: bool = False) -> None:
        """`address` is that of the site, ending in a slash, for an export that does not say it."""
        self.source, self.address, self._with_text = source, address, with_text
        self.left_out = 0

    def posts(self, chunks: Iterable[str]) -> Iterator[Post]:
        raise NotImplementedError

    def _post(self, document: Document, body: str) -> Post:
        if "=" not in body and not self._with_text:
            return Post(document, Content())
        content = extract_html(body, document.source, with_text=self._with_text)
        return Post(replace(document, text=content.text), content)


class WordPress(Export):
    name = "a WordPress export"

    def posts(self, chunks: Iterable[str]) -> Iterator[Post]:
        reader = XmlReader(_WORDPRESS_RECORDS)
        for item in reader.read_leniently(chunks):
            if item.name != "item":
                continue
            is_public = item.text_of("status") == "publish" and not item.text_of("post_password")
            if is_public and not item.text_of("post_type").startswith(("wp_", *_NOT_PAGES)):
                yield self._item(item, reader.root.children[0] if reader.root.children else reader.root)
            else:
                self.left_out += 1

    def _item(self, item: Element, channel: Element) -> Post:
        url = item.text_of("link")
        document = Document(
            url or f"{self.source}#{item.text_of('post_id')}",
            url or self.address,
            link_text(html.unescape(item.text_of("title"))),
            first_date(map(item.text_of, ("post_date_gmt", "pubDate", "post_date"))),
            language_of(channel.text_of("language")),
            own=False,
        )
        encoded = (child for child in item.children if child.name == "encoded" and "excerpt" not in child.namespace)
        body = next((child.text for child in encoded), "")
        body = _SHORTCODE_WITH_CODE.sub(lambda code: re.sub(r"[^\r\n]", " ", code[0]), body)
        document, content = self._post(document, body)
        # The body is as it was typed: WordPress embeds a bare URL, and shortcodes hold theirs as plain text.
        found = [*content.occurrences, *_bare_urls(body, document.source)]
        return Post(document, replace(content, occurrences=sorted(found, key=lambda link: (link.line, link.column))))


class StackExchange(Export):
    name = "a Stack Exchange export"

    def posts(self, chunks: Iterable[str]) -> Iterator[Post]:
        for row in XmlReader(("row",)).read_leniently(chunks):
            values = row.attributes
            kind = {"1": "q", "2": "a"}.get(values.get("PostTypeId", ""))
            if kind is None or "DeletionDate" in values:
                self.left_out += 1
                continue
            number = values.get("Id", "")
            url = self.address and f"{self.address}{kind}/{number}"
            title, date = link_text(values.get("Title", "")), first_date([values.get("CreationDate")])
            document = Document(url or f"{self.source}#{number}", url, title, date, own=False)
            yield self._post(document, values.get("Body", ""))


def _bare_urls(body: str, source: str) -> Iterator[Occurrence]:
    lines, done = Lines(body), 0
    for markup in _NOT_PROSE.finditer(body) if "://" in body else ():
        for at, url in find_urls(body, done, markup.start()):
            # An entity may stand for a character that ends the URL; its own semicolon was taken for punctuation.
            if "&" in url:
                typed = url + ";" if body.startswith(";", at + len(url)) else url
                url = next(find_urls(_ENTITY.sub(lambda entity: html.unescape(entity[0]), typed)), (0, url))[1]
            yield Occurrence(source, *lines.position(at), url)
        done = markup.end()
