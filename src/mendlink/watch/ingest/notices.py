"""Telling an outage notice that is served with status 200 from a page that has been edited. No I/O."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from mendlink.extract.words import words_of
from mendlink.judge.wording import says_out_of_service

_DIGITS = re.compile(r"\d+")  # A notice often tells the time, or a request's id.
_NOTICE_LENGTH = 600  # Of the text in which a notice says what it is.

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


def notices_among(changes: Sequence[Change]) -> set[Content]:
    """The contents that stand in for the pages that were there."""
    replaced: defaultdict[Content, set[Content]] = defaultdict(set)
    for before, now in changes:
        replaced[now.content].add(before.content)
    # Pages that differed and now say the same, in whatever language.
    shared = {now for now, before in replaced.items() if now not in before and len(before) > 1}
    # Unless it is one of them, edited, which the others have become copies of or been redirected to.
    shared -= {change.now.content for change in changes if _is_edited(change)}
    return shared | {change.now.content for change in changes if _is_notice(change)}


def announces_outage(change: Change) -> bool:
    """A banner above the page's own text is no notice, nor is a page that has always been about maintenance."""
    before, now = change
    return now.says_out_of_service and not before.says_out_of_service and _has_lost_its_text(change)


def _is_notice(change: Change) -> bool:
    before, now = change
    has_lost_every_link = bool(before.links) and before.links.isdisjoint(now.links)
    is_another_page = (
        has_lost_every_link and now.title != before.title and (not now.links or _has_lost_its_text(change))
    )
    return is_another_page or (announces_outage(change) and not before.links <= now.links)


def _is_edited(change: Change) -> bool:
    before, now = change
    has_kept_its_links = 2 * len(before.links & now.links) > len(before.links)
    return now.title == before.title and has_kept_its_links and not _has_lost_its_text(change)


def _has_lost_its_text(change: Change) -> bool:
    words = set(words_of(change.before.text))
    return 2 * len(words.intersection(words_of(change.now.text))) <= len(words)
