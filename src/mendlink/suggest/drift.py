"""Whether a live page is still the one that was cited. No I/O."""

import re
import zlib
from typing import NamedTuple, Self

from mendlink import urls
from mendlink.extract.main_content import MainContent
from mendlink.judge.soft404.sections import is_home, query_names_a_page
from mendlink.suggest.address import parse
from mendlink.suggest.content import keywords, overlap, title_words

MAX_BYTES = 160  # With the unused space in SQLite's pages, that takes less than 200 on disk.
MAX_TITLE_BYTES, MAX_KEYWORDS = 70, 56

_HEADER_BYTES = 5
_IS_LISTING, _HAS_SPAM_WORDS = 1, 2
_ENOUGH_KEYWORDS = 10
# Shares of the keywords that are still there. The more of its title a page has kept, the fewer it needs.
_BY_CHANCE, _SAME_SUBJECT, _SAME_SITE, _KEPT = 0.1, 0.2, 0.33, 0.5
_LISTING = re.compile(
    r"(?i)/(?:tags?|categor(?:y|ies)|topics?|authors?|page|search|label)/|[?&](?:s|q|query|search|page|paged|tag|cat)="
    r"|/(?:blog|news|feed|rss|atom|archives?|latest|recent|popular|trending|events|jobs|releases|changelog|downloads?"
    r"|status|today|random|(?:19|20)\d\d(?:/\d\d)?|[a-z]{2}(?:-[a-z]{2})?|@[\w.]+)(?:/|/?index\.\w+|\.\w+)?$"
)
# The trades that buy lapsed domains and break into sites.
_SPAM = re.compile(
    r"(?i)\b(?:casinos?|slots?|roulette|blackjack|baccarat|poker|jackpots?|betting|sportsbooks?|bookmakers?|wager\w*"
    r"|free spins|welcome bonus|gacor|togel|judi|taruhan|maxwin|bahis|apuestas|spielautomaten|казино|ставки|nhà cái"
    r"|viagra|cialis|levitra|erectile|without (?:a )?prescription|payday loans?|bad credit|porn\w*|escorts?|hookups?"
    r"|essays?|plagiarism|plagiate?|ghostwrit\w+|homework|hausarbeit\w*|bachelorarbeit\w*|term papers?|our writers"
    r"|replica watches|cheap jerseys)\b|カジノ|博彩|娱乐城|카지노|토토|สล็อต|บาคาร่า"
)
_SPAM_WORDS = 2


class Fingerprint(NamedTuple):
    """Enough of a page to know it again: its title, and 16 bits of each of its first keywords."""

    day: int  # Since 1970.
    title: str
    keywords: frozenset[int]
    is_listing: bool
    has_spam_words: bool

    @classmethod
    def of(cls, content: MainContent, day: int) -> Self:
        title = content.title.encode(errors="replace")[:MAX_TITLE_BYTES].decode(errors="ignore")
        room = min(MAX_KEYWORDS, (MAX_BYTES - _HEADER_BYTES - len(title.encode())) // 2)
        hashes = _hashed(_own_keywords(content)[:room])
        return cls(day, title, hashes, content.is_listing, _spam_words(content) > 0)

    def to_bytes(self) -> bytes:
        title, flags = self.title.encode(), self.is_listing * _IS_LISTING | self.has_spam_words * _HAS_SPAM_WORDS
        hashes = b"".join(each.to_bytes(2) for each in sorted(self.keywords))
        return self.day.to_bytes(3) + bytes([flags, len(title)]) + title + hashes

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        flags, end = data[3], _HEADER_BYTES + data[4]
        hashes = frozenset(int.from_bytes(data[at : at + 2]) for at in range(end, len(data), 2))
        title = data[_HEADER_BYTES:end].decode()
        return cls(int.from_bytes(data[:3]), title, hashes, bool(flags & _IS_LISTING), bool(flags & _HAS_SPAM_WORDS))


def how_it_drifted(then: Fingerprint, now: MainContent, url: str, *, is_sent_to_index: bool) -> str:
    """In a few words; empty if the page at `url` may be the same one after honest edits."""
    words = _own_keywords(now)
    kept = overlap(then.keywords, _hashed([*words, *keywords(now.title)]))
    title = overlap(title_words(then.title), title_words(now.title))
    if kept >= _KEPT and len(words) >= _ENOUGH_KEYWORDS:
        return ""
    if _spam_words(now) >= _SPAM_WORDS and not then.has_spam_words and kept < _SAME_SITE:
        return "it now shows spam"
    if is_sent_to_index and title < 0.5:
        return "it now leads to a home or index page"
    if _changes_by_nature(url) or then.is_listing or min(len(then.keywords), len(words)) < _ENOUGH_KEYWORDS:
        return ""
    name = title_words(" ".join(parse(urls.target_of(url)).name_words))
    if title == 1 or (len(name) > 1 and name <= title_words(now.title)):
        return ""
    return (
        "it now shows another page"
        if kept < (_SAME_SITE if not title else _SAME_SUBJECT if title < 0.5 else _BY_CHANCE)
        else ""
    )


def _changes_by_nature(url: str) -> bool:
    return (is_home(url) and not query_names_a_page(url)) or _LISTING.search(urls.target_of(url)) is not None


def _own_keywords(content: MainContent) -> list[str]:
    """Spam keeps a page's title, and repeats it."""
    in_title = title_words(content.title)
    return [word for word in keywords(content.text) if word not in in_title]


def _hashed(words: list[str]) -> frozenset[int]:
    return frozenset(zlib.crc32(word.encode()) & 0xFFFF for word in words)


def _spam_words(content: MainContent) -> int:
    return len({found.lower() for found in _SPAM.findall(f"{content.title} {content.text}")})
