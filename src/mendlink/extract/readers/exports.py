"""Exports of whole sites, read a post at a time: what they share, and Stack Exchange's Posts.xml."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from mendlink.extract.dates import first_date
from mendlink.extract.readers.html import extract_html
from mendlink.extract.readers.xml import XmlReader
from mendlink.extract.words import link_text
from mendlink.model import Content, Document


class Post(NamedTuple):
    """Positions in `content` are those in the post's HTML."""

    document: Document
    content: Content


class Export:
    """`posts` gives the published ones, and raises ValueError, with the cause, where the file is broken."""

    name: str
    advice = ""

    def __init__(self, source: str, address: str | None, *, with_text: bool = False) -> None:
        """`address` is that of the site, ending in a slash, for an export that does not say it."""
        self.source, self.address, self._with_text = source, address, with_text
        self.left_out = self.comments = 0

    def posts(self, chunks: Iterable[str]) -> Iterator[Post]:
        raise NotImplementedError

    def _post(self, document: Document, body: str) -> Post:
        if "=" not in body and not self._with_text:
            return Post(document, Content())
        content = extract_html(body, document.source, with_text=self._with_text)
        return Post(replace(document, text=content.text), content)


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
