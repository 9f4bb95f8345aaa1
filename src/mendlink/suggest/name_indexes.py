"""Finding the few names among thousands that are like a given one, without comparing it with each."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from string import ascii_lowercase

from mendlink.suggest.words import words


class TypoIndex:
    """Names by their letters in alphabetical order, in which a typo changes at most one."""

    def __init__(self, names: Iterable[str]) -> None:
        self._numbers: defaultdict[str, list[int]] = defaultdict(list)
        for number, name in enumerate(names):
            self._numbers[_sorted("".join(words(name)))].append(number)

    def near(self, written: str) -> list[int]:
        """The numbers of the names that `is_typo_of` may accept, in order."""
        key = _sorted("".join(words(written)))
        shorter = (key.replace(letter, "", 1) for letter in set(key))
        longer = (key[:at] + letter + key[at:] for letter in ascii_lowercase for at in [bisect(key, letter)])
        return sorted(number for each in {key, *shorter, *longer} for number in self._numbers.get(each, ()))


def _sorted(letters: str) -> str:
    return "".join(sorted(letters))


class WordIndex:
    """Names by their words. A set of names is the bits of an integer, so a word that all have costs no more."""

    def __init__(self, meanings: Sequence[frozenset[str]]) -> None:
        self._count = len(meanings)
        self._numbers: defaultdict[str, list[int]] = defaultdict(list)
        by_size = defaultdict(list)
        for number, meaning in enumerate(meanings):
            by_size[len(meaning)].append(number)
            for word in meaning:
                self._numbers[word].append(number)
        self._of_size = {size: self.bits(numbers) for size, numbers in by_size.items()}
        self._having = lru_cache(maxsize=1024)(lambda word: self.bits(self._numbers.get(word, ())))

    def bits(self, numbers: Iterable[int]) -> int:
        flags = bytearray(self._count // 8 + 1)
        for number in numbers:
            flags[number // 8] |= 1 << number % 8
        return int.from_bytes(flags, "little")

    def by_overlap(self, wanted: frozenset[str], without: int = 0) -> Iterator[tuple[int, float]]:
        """The number of each name that shares a word, and its `overlap`: highest first, then in order."""
        scoring: defaultdict[float, int] = defaultdict(int)
        for shared, names in self._sharing(wanted):
            for size, sized in self._of_size.items():
                if found := names & sized & ~without:
                    scoring[shared / (len(wanted) + size - shared)] |= found
        return ((number, score) for score in sorted(scoring, reverse=True) for number in _numbers_in(scoring[score]))

    def by_shared_words(self, wanted: frozenset[str]) -> Iterator[tuple[int, int]]:
        """The number of each name that shares a word, and how many: most first, then by the first of those words."""
        for shared, names in reversed(self._sharing(wanted)):
            for word in sorted(wanted):
                yield from ((number, shared) for number in _numbers_in(names & self._having(word)))
                names &= ~self._having(word)

    def _sharing(self, wanted: frozenset[str]) -> list[tuple[int, int]]:
        """For each count from 1 up, the names that have exactly so many of the words."""
        sharing = [-1]  # All bits are set.
        for having in map(self._having, filter(self._numbers.__contains__, wanted)):
            counts = zip([*sharing, 0], [0, *sharing], strict=True)
            sharing = [(as_many & ~having) | (one_less & having) for as_many, one_less in counts]
        return list(enumerate(sharing))[1:]


def _numbers_in(bits: int) -> Iterator[int]:
    while bits:
        lowest = bits & -bits
        yield lowest.bit_length() - 1
        bits ^= lowest
