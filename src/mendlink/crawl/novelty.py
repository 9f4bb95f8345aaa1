"""What a page has that no page read before it had. No I/O."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mendlink.extract.page import Page

MAX_REMEMBERED = 500_000  # Of runs of text, and of links: about 30 MB each.

# "Rendered in 12 ms" is new on every page.
_CLOCK = re.compile(r"\d\s?(?:[mµ]?s|secs?|seconds?)\b|\d:\d\d")
_MAX_CLOCK_LINE = 100


class PageText(NamedTuple):
    """Hashes of a page's title and heading, and of its runs of text with their lengths."""

    title: int
    lengths: dict[int, int]

    @classmethod
    def of(cls, page: Page, url: str) -> "PageText":
        blocks = page.blocks
        if "?" in url:  # Elsewhere so little text decides nothing.
            blocks = [block for block in blocks if len(block) > _MAX_CLOCK_LINE or not _CLOCK.search(block)]
        return cls(hash((page.title, page.heading)), dict(zip(map(hash, blocks), map(len, blocks), strict=True)))


class Novelty(NamedTuple):
    title: bool
    characters: int
    links: set[str]


class SeenContent:
    """When it is full it starts again, which can only make a crawl read more."""

    def __init__(self) -> None:
        self._text: set[int] = set()
        self._links: set[str] = set()
        self._lists: set[int] = set()

    def add(self, text: PageText, links: set[str]) -> Novelty:
        if len(self._text) > MAX_REMEMBERED:
            self._text.clear()
        if len(self._links) > MAX_REMEMBERED:
            self._links.clear()
        blocks, new_links = set(text.lengths) - self._text, links - self._links
        has_new_title = text.title not in self._text
        self._text |= blocks
        self._text.add(text.title)
        self._links |= new_links
        return Novelty(has_new_title, sum(map(text.lengths.__getitem__, blocks)), new_links)

    def add_list(self, items: Iterable[str]) -> bool:
        """Whether no page of a list has had just these links."""
        known = len(self._lists)
        self._lists.add(hash(frozenset(items)))
        return len(self._lists) > known
