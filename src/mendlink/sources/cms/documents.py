"""An entry as a document with its links resolved. No I/O."""

from collections.abc import Sequence

from mendlink import urls
from mendlink.extract.readers.html import extract_html
from mendlink.judge.actions.controls import with_controls_skipped
from mendlink.model import Document, Occurrence, Scanned
from mendlink.sources.cms.interface import Entry


def scan_entry(entry: Entry, source: str | None = None, *, with_text: bool = False) -> Scanned:
    """Its source is by default the entry's `name`. Positions are those in its content; `author_url` is on line 0."""
    source = source or entry.name
    occurrences = with_author_url(entry.format.extract(entry.content, source).occurrences, entry.author_url, source)
    text = extract_html(entry.content, source, with_text=True).text if with_text else ""
    document = Document(source, entry.url, entry.title, entry.date, own=entry.own, text=text, edit_url=entry.edit_url)
    targets = [urls.resolve(link.written, entry.url) for link in occurrences]
    return Scanned(document, occurrences, with_controls_skipped(occurrences, targets))


def with_author_url(occurrences: Sequence[Occurrence], url: str, source: str) -> list[Occurrence]:
    return [Occurrence(source, 0, 0, url, "its author's site"), *occurrences] if url else list(occurrences)
