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
    r"(?i)/(?:tags?|categor(?:y|ies)|topics?(?!/\d)|authors?|page|search|label)/|^/[a-z]{2}(?:-[a-z]{2})?/?$"
    r"|[?&](?:s|q|query|search|page|paged|tag|cat)="
    r"|/(?:blog|news|feed|rss|atom|archives?|latest|recent|popular|trending|events|jobs|releases|changelog|downloads?"
    r"|status|today|random|(?:19|20)\d\d(?:/\d\d)?|@[\w.]+)(?:/|/?index\.\w+|\.\w+)?$"
)
# The trades that buy lapsed domains and break into sites. Words of the second kind have honest uses too.
_SPAM = re.compile(
    r"(?i)\b(casino|roulette|blackjack|baccarat|jackpot|sportsbook|bookmaker|free spin|welcome bonus|gacor|togel|judi"
    r"|taruhan|maxwin|bahis|apuesta|spielautomaten|казино|nhà cái|viagra|cialis|levitra|payday loan|porn|ghostwriter"
    r"|write my (?:paper|essay)|essay writing service|replica watch|cheap jersey)(?:e?s)?\b"
    r"|(カジノ|博彩|娱乐城|카지노|토토|สล็อต|บาคาร่า)"
)
_LIKE_SPAM = re.compile(
    r"(?i)\b(slot|poker|betting|wager|ставки|erectile|prescription|bad credit|escort|hookup|essay|plagiarism|plagiat"
    r"|homework|hausarbeit|bachelorarbeit|term paper|our writer|deposit|withdrawal|bonus)(?:e?s|en?|ing)?\b"
)
_SPAM_SCORE = 3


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
        return cls(day, title, hashes, content.is_listing, _spam_score(content) >= _SPAM_SCORE - 1)

    @property
    def is_thin(self) -> bool:
        return len(self.keywords) < _ENOUGH_KEYWORDS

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
    if is_spam(now) and not then.has_spam_words and kept < _SAME_SITE:
        return "it now shows spam"
    if is_sent_to_index and title < 0.5:
        return "it now leads to a home or index page"
    is_listing = then.is_listing or now.is_listing or is_listing_address(url)
    if is_listing or then.is_thin or len(words) < _ENOUGH_KEYWORDS:
        return ""
    name = title_words(" ".join(parse(urls.target_of(url)).name_words))
    if title == 1 or (len(name) > 1 and name <= title_words(now.title)):
        return ""
    return (
        "it now shows another page"
        if kept < (_SAME_SITE if not title else _SAME_SUBJECT if title < 0.5 else _BY_CHANCE)
        else ""
    )


def is_spam(content: MainContent) -> bool:
    return _spam_score(content) >= _SPAM_SCORE


def is_listing_address(url: str) -> bool:
    """Such a page changes by nature."""
    return (is_home(url) and not query_names_a_page(url)) or _LISTING.search(urls.target_of(url)) is not None


def _own_keywords(content: MainContent) -> list[str]:
    """Spam keeps a page's title, and repeats it."""
    in_title = title_words(content.title)
    return [word for word in keywords(content.text) if word not in in_title]


def _hashed(words: list[str]) -> frozenset[int]:
    return frozenset(zlib.crc32(word.encode()) & 0xFFFF for word in words)


def _spam_score(content: MainContent) -> int:
    text = f"{content.title} {content.text}".lower()
    return 2 * len(set(_SPAM.findall(text))) + len(set(_LIKE_SPAM.findall(text)))
