"""Setting apart the links that a generator treats differently from others of the same spelling."""

from collections.abc import Callable

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.positions import Lines
from mendlink.model import Content, Occurrence, Reference

RAW_HTML = "html"


def with_raw_html_apart(content: Content, text: str, *, from_root_too: bool = False) -> Content:
    """Relative links in raw HTML become references, because Markdown links of the same spelling lead elsewhere."""
    lines = Lines(text)

    def is_raw(found: Occurrence) -> bool:
        return _is_path(found.written, from_root_too) and text.startswith("<", lines.offset(found.line, found.column))

    return as_references(content, RAW_HTML, is_raw)


def as_references(content: Content, role: str, is_one: Callable[[Occurrence], bool]) -> Content:
    """The content, with some of its links left for the model's `lookup_reference`."""
    references = [Reference(role, found) for found in content.occurrences if is_one(found)]
    others = [found for found in content.occurrences if not is_one(found)] if references else content.occurrences
    return replace(content, occurrences=others, references=content.references + references)


def _is_path(written: str, from_root_too: bool) -> bool:
    others = ("#", "?", "//" if from_root_too else "/")
    return (
        not (written.strip() or "#").startswith(others)
        and urls.scheme_of(written) is None
        and not urls.is_placeholder(written)
    )
