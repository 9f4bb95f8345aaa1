"""Whether a live page is the one that a dead link led to. No I/O."""

import re
from typing import NamedTuple

from mendlink import urls
from mendlink.extract.main_content import MainContent
from mendlink.suggest.address import parse
from mendlink.suggest.content import jaccard, overlap, title_words
from mendlink.suggest.drift import is_listing_address, is_spam
from mendlink.suggest.languages import folder_of

# Of the likeness of two texts: from sharing a rare word, to what only a page and its copy reach.
_BARELY, _RELATED, _CLOSE, _MOSTLY_THE_SAME, _A_COPY = 0.1, 0.15, 0.25, 0.55, 0.85
_FULL_PAGE = 1_200  # Characters.
_WORDS_OF_A_LONG_NAME = 4
_DERIVED = re.compile(r"(?i)[/?&](?:attachment(?:_id)?|print(?:view|able)?|amp|embed|comments?)(?:[/.=]|$)")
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
        if not self.name_is_kept and self.title < 1:  # So can those in other folders.
            return self.text >= _A_COPY
        if self.is_a_stub:
            return self.text >= (_CLOSE if self.title_is_kept else _MOSTLY_THE_SAME)
        if self.name_is_kept and self.title_is_kept:
            return self.text >= (_BARELY if self.title == 1 else _RELATED)
        return self.text >= (_RELATED if self.title else _CLOSE)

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
    old, new = parse(urls.target_of(dead.url)), parse(urls.target_of(match.url))
    is_elsewhere = urls.site_of(dead.url) != urls.site_of(match.url) or folder_of(urls.path_of(match.url))
    if not match.name_is_kept or (is_elsewhere and urls.path_of(dead.url) != urls.path_of(match.url)):
        return False
    if len(old.name_words) >= _WORDS_OF_A_LONG_NAME:
        return True
    # Each product of a site has its own "Getting started".
    keeps_its_section = set(old.folders) <= set(new.folders) or set(new.folders) <= set(old.folders)
    return match.title == 1 and len(old.name_words) > 1 and keeps_its_section and not is_elsewhere


def is_derived_page(dead: DeadPage, url: str, now: MainContent) -> bool:
    """A listing, a print view and a page of spam may all quote the dead page."""
    is_listing = now.is_listing or is_listing_address(url) or _DERIVED.search(urls.target_of(url)) is not None
    was_listing = dead.was.is_listing or is_listing_address(dead.url) or _DERIVED.search(urls.target_of(dead.url))
    return (is_listing and not was_listing) or (is_spam(now) and not is_spam(dead.was))


def _numbers(title: str) -> list[str]:
    return re.findall(r"\d+", title)
