"""What a page has that no page read before it had. No I/O."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mendlink.extract.page import Page
from mendlink.extract.words import words_of

MAX_REMEMBERED = 500_000  # Of runs of text, and of links: about 30 MB each.

# "Rendered in 12 ms" is new on every page.
_CLOCK = re.compile(r"\d\s?(?:[mµ]?s|secs?|seconds?)\b|\d:\d\d")
_MAX_CLOCK_LINE = 100
_SENTENCE, _MAX_PARAGRAPH, _MAX_PARAGRAPHS = 50, 600, 40  # The first two are in characters.
_PHRASE_WORDS, _OWN_PHRASES, _OWN_SHARE = 4, 30, 0.6


class PageText(NamedTuple):
    """Hashes of a page's title and heading, and of its runs of text with their lengths.

    `paragraphs` are kept only where a mark or the query may speak against the page.
    """

    title: int
    lengths: dict[int, int]
    paragraphs: dict[int, str]

    @classmethod
    def of(cls, page: Page, url: str, *, noindex: bool) -> "PageText":
        blocks = page.blocks
        if "?" in url:  # Elsewhere so little text decides nothing.
            blocks = [block for block in blocks if len(block) > _MAX_CLOCK_LINE or not _CLOCK.search(block)]
        lengths = dict(zip(map(hash, blocks), map(len, blocks), strict=True))
        long = [block for block in blocks if len(block) >= _SENTENCE] if noindex or "?" in url else []
        paragraphs = {hash(block): block[:_MAX_PARAGRAPH] for block in long[:_MAX_PARAGRAPHS]}
        return cls(hash((page.title, page.heading)), lengths, paragraphs)


class Novelty(NamedTuple):
    title: bool
    characters: int
    links: set[str]
    paragraphs: list[str]


class SeenContent:
    """When it is full it starts again, which can only make a crawl read more."""

    def __init__(self) -> None:
        self._text: set[int] = set()
        self._links: set[str] = set()
        self._lists: set[int] = set()
        self._phrases: set[int] = set()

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
        paragraphs = [paragraph for key, paragraph in text.paragraphs.items() if key in blocks]
        return Novelty(has_new_title, sum(map(text.lengths.__getitem__, blocks)), new_links, paragraphs)

    def add_writing(self, paragraphs: list[str]) -> bool:
        """Whether someone wrote them for this page. A tool's paragraphs are new only by the names filled into them."""
        if len(self._phrases) > MAX_REMEMBERED:
            self._phrases.clear()
        phrases = {
            hash(tuple(words[at : at + _PHRASE_WORDS]))
            for words in map(words_of, paragraphs)
            for at in range(len(words) - _PHRASE_WORDS + 1)
        }
        new = phrases - self._phrases
        self._phrases |= new
        return len(new) >= max(_OWN_PHRASES, _OWN_SHARE * len(phrases))

    def add_list(self, items: Iterable[str]) -> bool:
        """Whether no page of a list has had just these links."""
        known = len(self._lists)
        self._lists.add(hash(frozenset(items)))
        return len(self._lists) > known
