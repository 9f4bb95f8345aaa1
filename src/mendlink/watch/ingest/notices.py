"""Telling an outage notice that is served with status 200 from a page that has been edited. No I/O."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mendlink.extract.words import words_of
from mendlink.judge.wording import says_out_of_service

_DIGITS = re.compile(r"\d+")  # A notice often tells the time, or a request's id.
_NOTICE_LENGTH = 600  # Of the text in which a notice says what it is.
_FEWEST_WORDS = 15  # Of a text whose loss means anything.
_FEWEST_COPIES = 3  # One new page may well have two addresses.

Content = tuple[str, str]


class Look(NamedTuple):
    """A page's title, its opening words, and the keys of its links."""

    title: str
    text: str
    links: frozenset[bytes] = frozenset()

    @property
    def content(self) -> Content:
        return self.title, _DIGITS.sub("", self.text)

    @property
    def says_out_of_service(self) -> bool:
        return says_out_of_service(f"{self.title} {self.text[:_NOTICE_LENGTH]}")


class Change(NamedTuple):
    """What an address showed when it was last stored, and what it shows now."""

    before: Look
    now: Look
    is_start_page: bool = False

    @property
    def has_lost_links(self) -> bool:
        return not self.before.links <= self.now.links

    @property
    def has_lost_its_text(self) -> bool:
        words = set(words_of(self.before.text))
        return 2 * len(words.intersection(words_of(self.now.text))) <= len(words)

    @property
    def has_shrunk(self) -> bool:
        return 2 * len(words_of(self.now.text)) <= len(words_of(self.before.text))

    @property
    def announces_outage(self) -> bool:
        """A banner above the page's own text is no notice, nor is a page that has always been about maintenance."""
        return self.now.says_out_of_service and not self.before.says_out_of_service and self.has_lost_its_text

    @property
    def is_gutted(self) -> bool:
        """As when a template is served around an error, or around nothing."""
        had_text = len(words_of(self.before.text)) >= _FEWEST_WORDS
        return had_text and self.has_lost_its_text and self.has_lost_links

    @property
    def is_another_page(self) -> bool:
        """Nothing is left of it, and little has come in its place."""
        before, now = self.before, self.now
        is_slight = not now.links or (self.has_lost_its_text and self.has_shrunk)
        return bool(before.links) and before.links.isdisjoint(now.links) and now.title != before.title and is_slight

    @property
    def is_edited(self) -> bool:
        before, now = self.before, self.now
        has_kept_its_links = 2 * len(before.links & now.links) > len(before.links)
        return now.title == before.title and has_kept_its_links and not self.has_lost_its_text


def notices_among(changes: Sequence[Change], revived: Sequence[Look] = ()) -> set[Content]:
    """The contents that stand in for pages. `revived` is what addresses show that were broken before."""
    notices = _shared(changes) | _gutted_together(changes)
    notices |= {each.now.content for each in changes if each.announces_outage and each.has_lost_links}
    notices |= {each.now.content for each in changes if each.is_another_page}
    notices |= {look.content for look in revived if look.says_out_of_service}
    copies = Counter(look.content for look in revived)
    return notices | {content for content, count in copies.items() if count >= _FEWEST_COPIES}


def _shared(changes: Sequence[Change]) -> set[Content]:
    """Pages that differed and now say the same, in whatever language."""
    replaced: defaultdict[Content, set[Content]] = defaultdict(set)
    for before, now, _ in changes:
        replaced[now.content].add(before.content)
    shared = {now for now, before in replaced.items() if now not in before and len(before) > 1}
    # Unless it is one of them, edited, which the others have become copies of or been redirected to.
    return shared - {change.now.content for change in changes if change.is_edited}


def _gutted_together(changes: Sequence[Change]) -> set[Content]:
    """Pages that keep their own titles, but have little else left, or all the same."""

    def rest_of(change: Change) -> frozenset[str]:
        return frozenset(words_of(_DIGITS.sub("", change.now.text))).difference(words_of(change.now.title))

    gutted = [change for change in changes if change.is_gutted]
    rests = Counter(map(rest_of, gutted))
    suspects = [change for change in gutted if change.has_shrunk or rests[rest_of(change)] > 1]
    return {change.now.content for change in suspects if len(suspects) > 1 or change.is_start_page}
