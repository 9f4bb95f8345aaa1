"""Setting apart the links that a generator treats differently from others of the same spelling."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from mendlink import urls
from mendlink.extract.patches import Patch
from mendlink.extract.positions import Lines
from mendlink.model import Content, Kind, Occurrence, Reference
from mendlink.sources.resolving.model import SourceText

RAW_HTML = "html"
IMAGE = "image"
WIKILINK = "wikilink"
TAG = "tag"  # Such as `{% post_link tides %}`.
NOT_URLS = (WIKILINK, TAG)  # Nothing in their destinations is percent-encoded.

_STAND_IN = "\uf8f2"  # A private-use character.


class NamedLink(NamedTuple):
    """A link in a generator's own syntax, which takes the characters from `start` to `end`."""

    start: int
    end: int
    role: str
    written: str
    text: str = ""
    kind: Kind = Kind.LINK


def parse_with_named_links(page: SourceText, links: Iterable[NamedLink], patches: Iterable[Patch] = ()) -> Content:
    """Each is parsed as a Markdown link in its place, so that code and comments hide it as they would any other."""
    named = {f"{_STAND_IN}{number}": link for number, link in enumerate(links)}
    stand_ins = (Patch(link.start, link.end, f"[{link.text or link.written}]({key})") for key, link in named.items())
    content = page.parse([*stand_ins, *patches])
    references = [
        Reference(link.role, replace(found, written=link.written, text=link.text, kind=link.kind))
        for found in content.occurrences
        if (link := named.get(found.written))
    ]
    return replace(
        content,
        occurrences=[found for found in content.occurrences if found.written not in named],
        ignored=[found for found in content.ignored if found.written not in named],
        references=content.references + references,
    )


def with_images_apart(content: Content, text: str) -> Content:
    """Markdown's local images become references, for a generator that looks for them in a way of its own."""
    lines = Lines(text)

    def is_image(found: Occurrence) -> bool:
        is_local = found.kind is Kind.EMBED and _is_path(found.written, from_root_too=True)
        return is_local and not text.startswith("<", lines.offset(found.line, found.column))

    return as_references(content, IMAGE, is_image)


def with_raw_html_apart(content: Content, text: str, *, from_root_too: bool = False) -> Content:
    """Relative links in raw HTML become references, because Markdown links of the same spelling lead elsewhere."""
    if "<" not in text:
        return content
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
