"""How alike the main contents of two pages are. It serves to find a page's new home, and to notice drift."""

import math
from collections import Counter
from collections.abc import Set

from mendlink.extract.main_content import MainContent
from mendlink.suggest.words import FILLERS, stem, stems, words

# Any two English texts share these. Other languages' common words are mostly too short to count.
_COMMON = FILLERS | stems(
    "about above after all also any available based because been before being below between both but can could does "
    "each example first following get has have here if into its just like made make many may more most must need new "
    "not now one only other out over page please same see set should some such than that their them then there these "
    "they this those through time two under using very want was way well were when where which while who will within "
    "without work would aber auch eine einem einen einer nicht oder sich sind werden wird avec dans pour plus sont "
    "vous como para este esta"
)
_SHORTEST = 3


def keywords(text: str) -> list[str]:
    """The stems that say something of a text's subject, once each, in the order in which they first occur."""
    found = (stem(word) for word in words(text) if len(word) >= _SHORTEST or not word.isascii())
    return [word for word in dict.fromkeys(found) if word not in _COMMON]


def title_words(title: str) -> frozenset[str]:
    return stems(title) - FILLERS or stems(title)


def overlap(one: Set[object], other: Set[object]) -> float:
    """The share of the smaller set that the other has too."""
    return len(one & other) / (min(len(one), len(other)) or 1)


def jaccard(one: Set[object], other: Set[object]) -> float:
    return len(one & other) / (len(one | other) or 1)


class WordWeights:
    """How rare each keyword is among a site's pages, so that what they all say counts for little."""

    def __init__(self) -> None:
        self._pages = 0
        self._counts: Counter[str] = Counter()

    def add(self, page_words: Set[str]) -> None:
        self._pages += 1
        self._counts.update(page_words)

    def cosine(self, one: Set[str], other: Set[str]) -> float:
        return self._weight(one & other) / (math.sqrt(self._weight(one) * self._weight(other)) or 1)

    def _weight(self, some: Set[str]) -> float:
        # fsum, so that the order of a set cannot break a tie differently from run to run.
        return math.fsum(math.log((self._pages + 10) / (self._counts[word] + 1)) ** 2 for word in some)


def content_words(content: MainContent) -> frozenset[str]:
    return frozenset(keywords(f"{content.title} {content.text}"))
