"""What is shared by the search for a missing file and that for a missing heading."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from mendlink.lazy_regex import lazy_regex
from mendlink.suggest.words import FILLERS, stem, stems, words

MAX_CANDIDATES = 5
MAX_NAME_LENGTH = 300

# Projects have many files of such a name, each about its own folder.
COMMON_NAMES = stems(
    "install installation config configuration setup usage overview intro introduction api faq example guide getting "
    "started tutorial reference changelog change license contributing about contact summary note test main style app "
    "logo icon favicon image img picture photo screenshot screen shot figure fig thumb thumbnail banner cover header "
    "diagram chart untitled feed rss atom doc docs page part post blog archive search tag category download "
    "documentation"
)

_LANGUAGES = (
    "ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv ms nb nl no pl pt ro ru sk sl sr sv ta th "
    "tr uk vi zh"
)
_EDITION = lazy_regex(
    rf"(?i)(?:{'|'.join(_LANGUAGES.split())})(?:[-_]\w{{2,4}})?|_(?:{'|'.join(_LANGUAGES.split())})(?:-\w+)?"
    r"|(?:version-|v)\d[\w.]*|\d{1,3}(?:\.(?:\d+|x))+|i18n|translations?|versioned(?:_docs)?|next|latest|stable"
)
_DATED = lazy_regex(r"/(?:19|20)\d\d-\d\d?-\d\d?-[^/]*$")
_HAS_STEM = lazy_regex(r"[aeiouy\d]")
_SHORTEST_MISSPELLED = 7


class Guess(NamedTuple):
    """Candidates, best first. With a `reason`, the first is evidently the one that was meant."""

    candidates: tuple[str, ...] = ()
    reason: str = ""


def evident(candidate: str, reason: str) -> Guess:
    return Guess((candidate,), reason)


def listed(candidates: Iterable[str]) -> Guess:
    return Guess(tuple(dict.fromkeys(candidates))[:MAX_CANDIDATES])


@lru_cache(maxsize=16_384)
def letters(name: str) -> str:
    """A name without its case, accents or separators; but 1.10 is not 11.0."""
    found = words(name[:MAX_NAME_LENGTH])
    joined = "".join(found)
    return joined if joined.isalpha() else re.sub(r"(?<!\d) | (?!\d)", "", " ".join(found))


@lru_cache(maxsize=16_384)
def meaning(name: str) -> frozenset[str]:
    """The stems of its words. One without a vowel is an abbreviation, and HTTPS is no plural."""
    found = words(name[:MAX_NAME_LENGTH])
    return frozenset(stem(word) if _HAS_STEM.search(word) else word for word in found) - FILLERS


def overlap(one: frozenset[str], other: frozenset[str]) -> float:
    return len(one & other) / len(one | other) if one and other else 0.0


def is_typo_of(written: str, meant: str, shortest: int = _SHORTEST_MISSPELLED) -> bool:
    """Whether one long word has a letter too many or too few, or two swapped. A replaced letter does not count."""
    if abs(len(written) - len(meant)) > 1:
        return False
    ours, theirs = words(written), words(meant)
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) != 1:
        return False
    short, long = sorted(differing[0], key=len)
    if len(long) < shortest or not long.isalpha() or short[0] != long[0]:
        return False
    if len(short) < len(long):
        return any(long[:n] + long[n + 1 :] == short for n in range(len(long)))
    return any(long[:n] + long[n + 1] + long[n] + long[n + 2 :] == short for n in range(len(long) - 1))


def in_other_edition(one: str, other: str) -> bool:
    """Whether two paths are in different languages or versions, whose pages have the same names by design."""
    first, second = ({*path.split("/")[:-1], *path.rpartition("/")[2].split(".")[1:-1]} for path in (one, other))
    is_numbered_apart = one != other and re.sub(r"[\d.]+", "", one) == re.sub(r"[\d.]+", "", other)
    return (is_numbered_apart and not first ^ second and not _DATED.search(one)) or any(
        _EDITION.fullmatch(name) for name in first ^ second
    )
