"""Where a link leads."""

from typing import NamedTuple

from mendlink.extract.formats import ASCIIDOC, HTML, MARKDOWN, MDX, NOTEBOOK, RST, format_of
from mendlink.model import Reason
from mendlink.sources.resolving.evidence import FILE_FOUND, NO_FILE, Explanation


class Location(NamedTuple):
    """A file, or without `evidence` a URL on the web. `fragment` is looked for in `page`."""

    path: str
    evidence: Explanation | None = NO_FILE
    page: str | None = None
    fragment: str = ""

    @property
    def is_ok(self) -> bool:
        return self.evidence is not None and self.evidence.reason is Reason.OK

    @property
    def is_missing(self) -> bool:
        return self.evidence is not None and self.evidence.reason is Reason.MISSING_FILE


def has_anchors(file: str) -> bool:
    return format_of(file) in (HTML, MARKDOWN, MDX, NOTEBOOK, RST, ASCIIDOC)


def found(file: str) -> Location:
    return Location(file, FILE_FOUND, file if has_anchors(file) else None)
