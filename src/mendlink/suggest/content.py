"""How alike the main contents of two pages are. It serves to find a page's new home, and to notice drift."""

from collections.abc import Set
from typing import NamedTuple, Self

from mendlink.extract.main_content import MainContent
from mendlink.suggest.words import FILLERS, stem, stems, words

# Any two English texts share these. Other languages' common words are mostly too short to count.
_COMMON = FILLERS | stems(
    "about above after all also any available based because been before being below between both but can could does "
    "each example first following get has have here if into its just like made make many may more most must need new "
    "not now one only other out over page please same see set should some such than that their them then there these "
    "they this those through time two under using very want was way well were when where which while who will within "
    "without work would aber auch eine einem einen einer nicht oder sich sind werden wird avec dans pour plus sont vous "
    "como para este esta"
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


class ContentWords(NamedTuple):
    """`phrases` are pairs of keywords that follow each other, which unrelated pages of one site seldom share."""

    title: frozenset[str]
    text: frozenset[str]
    phrases: frozenset[int]

    @classmethod
    def of(cls, content: MainContent) -> Self:
        run = [word for word in map(stem, words(content.text)) if word not in _COMMON]
        pairs = frozenset(map(hash, zip(run, run[1:], strict=False)))
        return cls(title_words(content.title), frozenset(keywords(content.text)), pairs)
