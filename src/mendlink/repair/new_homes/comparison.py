"""Whether a live page is the one that a dead link led to. No I/O."""

import re
from typing import NamedTuple

from mendlink import urls
from mendlink.extract.main_content import MainContent
from mendlink.suggest.address import parse
from mendlink.suggest.content import jaccard, overlap, title_words

# Of the likeness of two texts: from sharing a rare word, to what only a page and its copy reach.
_BARELY, _RELATED, _CLOSE, _NEARLY_THE_SAME = 0.07, 0.15, 0.25, 0.55
_FULL_PAGE = 1_200  # Characters.
_LEAD = 0.2
_LIKELY = 0.45


class DeadPage(NamedTuple):
    """`was` is its archived content; failing that, its title is taken from the link's text."""

    url: str
    was: MainContent
    is_archived: bool


class Match(NamedTuple):
    url: str
    text: float  # The likeness of the texts, from 0 to 1.
    title: float
    title_is_kept: bool  # One title has all the words of the other.
    name_is_kept: bool
    is_a_sibling: bool  # It is in the dead page's own folder, or its title has other numbers.
    is_a_stub: bool  # It is far shorter, as a glossary's entry on the subject is.

    @property
    def score(self) -> float:
        return self.text + 0.3 * self.title + 0.25 * self.name_is_kept

    @property
    def is_likely(self) -> bool:
        return self.score >= _LIKELY

    @property
    def is_same_page(self) -> bool:
        """By itself, before any other page has been looked at."""
        if self.is_a_sibling:  # A site's pages of one kind can differ by little more than their titles.
            return self.title == 1 and self.text >= _RELATED
        if self.is_a_stub:
            return self.text >= (_CLOSE if self.title_is_kept else _NEARLY_THE_SAME)
        if self.name_is_kept and self.title_is_kept:
            return self.text >= (_BARELY if self.title == 1 else _RELATED)
        if self.name_is_kept or self.title == 1:
            return self.text >= (_RELATED if self.title else _CLOSE)
        return self.text >= (_CLOSE if self.title_is_kept else _NEARLY_THE_SAME)

    def leads(self, other: "Match") -> bool:
        return self.score - other.score >= _LEAD

    @property
    def evidence(self) -> str:
        signs = {"title": self.title == 1, "name": self.name_is_kept}
        kept = " and ".join(what for what, holds in signs.items() if holds)
        text = f"text is {self.text:.0%} like the archived page's"
        return f"it has the same {kept}, and its {text}" if kept else f"its {text}"


def match_of(dead: DeadPage, url: str, now: MainContent, text_likeness: float) -> Match:
    was, title = title_words(dead.was.title), title_words(now.title)
    old, new = parse(urls.target_of(dead.url)), parse(urls.target_of(url))
    # `/os.path/` may have become `/os/path/`.
    name_is_kept = bool(old.name) and old.name in (new.name, "".join(new.folders[-1:]) + new.name)
    is_a_stub = 3 * len(now.text) < min(len(dead.was.text), _FULL_PAGE)
    has_other_numbers = _numbers(dead.was.title) != _numbers(now.title)
    is_a_sibling = (old.folders == new.folders and not name_is_kept) or has_other_numbers
    return Match(
        url, text_likeness, jaccard(was, title), overlap(was, title) == 1, name_is_kept, is_a_sibling, is_a_stub
    )


def is_told_by_its_name(dead: DeadPage, match: Match) -> bool:
    """With no archived copy: a long name, or a name and the link's text, are unlikely to agree by chance."""
    name_words = parse(urls.target_of(dead.url)).name_words
    return match.name_is_kept and (len(name_words) >= 4 or (match.title == 1 and len(name_words) >= 2))


def _numbers(title: str) -> list[str]:
    return re.findall(r"\d+", title)
