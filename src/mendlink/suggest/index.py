"""An index that shortlists a few dozen candidate pages, in time that hardly grows with the site."""

import bisect
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from mendlink.suggest.address import Address, parse
from mendlink.suggest.pages import SitePage
from mendlink.suggest.titles import own_titles
from mendlink.suggest.words import FILLERS, stem, stems, words

MAX_TEXT_LENGTH = 500
MAX_WORDS = 16  # Of a missing path's name, and again of its folders.
_MAX_RESPELLINGS = 3
_PAGES_PER_WORD = 600
_PAGES_PER_QUERY = 3000
_MACHINE_WORD = 64  # RapidFuzz is several times faster on strings up to this long.


class IndexedPage(Struct, frozen=True, eq=False):
    """A page, with its words ready to be compared. It equals itself only, which makes it a cheap key."""

    page: SitePage
    address: Address
    title: str  # Its words run together, like the address's name.
    name_stems: frozenset[str]
    title_stems: frozenset[str]
    folder_stems: frozenset[str]
    text_stems: tuple[str, ...]  # A set would take ten times the memory.

    @classmethod
    def of(cls, page: SitePage, own_title: str) -> "IndexedPage":
        address = parse(page.path)
        title = words(own_title) or address.name_words
        return cls(
            page,
            address,
            "".join(title),
            frozenset(map(stem, address.name_words)),
            frozenset(map(stem, title)),
            frozenset(map(stem, address.folder_words)),
            tuple(stems(page.text[:MAX_TEXT_LENGTH])),
        )


class Query(Struct, frozen=True):
    """A missing path in a site's own vocabulary. The words map to their shares of its weight."""

    address: Address
    name_stems: dict[str, float]
    folder_stems: dict[str, float]
    rarity: float  # The name's weight: about 1 for each word that a single page has.
    respelled: bool  # A word of the name was corrected to a similar one that the site uses.
    section_depth: int  # How many of its folders, from the top, still have pages.


class Index:
    """Look-up tables over the pages of one language."""

    def __init__(self, entries: Sequence[IndexedPage]) -> None:
        self.entries = entries
        self.by_key: dict[str, list[IndexedPage]] = {}
        self.by_name: dict[str, list[IndexedPage]] = {}
        self.by_trail: dict[tuple[str, ...], list[IndexedPage]] = {}
        self.by_folder: dict[tuple[str, ...], list[IndexedPage]] = {}
        self.by_id: dict[str, list[IndexedPage]] = {}
        self.by_date: dict[tuple[int, ...], list[IndexedPage]] = {}
        self.below: Counter[tuple[str, ...]] = Counter()
        self.titles = Counter(entry.title for entry in entries)
        self.folder_stems = frozenset[str]().union(*(entry.folder_stems for entry in entries))
        self.name_stems = frozenset[str]().union(*(entry.name_stems for entry in entries))
        postings: defaultdict[str, list[tuple[float, IndexedPage]]] = defaultdict(list)
        for entry in entries:
            address = entry.address
            self.by_key.setdefault(address.key, []).append(entry)
            self.by_name.setdefault(address.name, []).append(entry)
            self.by_trail.setdefault(address.trail, []).append(entry)
            self.by_folder.setdefault(address.folders, []).append(entry)
            self.by_date.setdefault(address.date, []).append(entry)
            self.below.update(address.folders[: depth + 1] for depth in range(len(address.folders)))
            for number in address.ids:
                self.by_id.setdefault(number, []).append(entry)
            for word, strength in _strengths(entry).items():
                postings[word].append((strength, entry))
        # A word that a single page has weighs about 1 on a site of any size, so one set of weights fits all sites.
        size = len(entries) + 10
        self._rarity = {word: math.log(size / len(pages)) / math.log(size) for word, pages in postings.items()}
        for word in self._rarity.keys() & FILLERS:
            self._rarity[word] = min(self._rarity[word], 0.15)
        self._postings = {
            word: heapq.nlargest(_PAGES_PER_WORD, pages, key=lambda posting: posting[0])
            for word, pages in postings.items()
        }
        sections = [pages[0] for trail, pages in self.by_trail.items() if trail and self.below[trail]]
        self._main_section = max(sections, key=lambda entry: self.below[entry.address.trail], default=None)
        self._names = sorted(self.by_name)
        self._short_names = [name[:_MACHINE_WORD] for name in self._names]
        self._spellings: dict[int, list[str]] = {}
        named = {word for entry in entries for word in (*entry.address.name_words, *entry.address.folder_words)}
        self._vocabulary = sorted(named.union(*(entry.title_stems for entry in entries)))
        for word in self._vocabulary:
            self._spellings.setdefault(len(word), []).append(word)
        self.weights = {
            entry: (self.weight(entry.name_stems), self.weight(entry.title_stems), self.weight(entry.folder_stems))
            for entry in entries
        }

    def weight(self, stems: Iterable[str]) -> float:
        # fsum, so that the order of a set cannot break a tie differently from run to run.
        return math.fsum([self._rarity.get(word, 1.0) for word in stems])

    def query(self, address: Address) -> Query:
        name: list[str] = []
        tries, respelled = 0, False
        for word in address.name_words[:MAX_WORDS]:
            meant = [word]
            if stem(word) not in self._rarity and len(word) >= 4 and word.isalpha() and tries < _MAX_RESPELLINGS:
                tries += 1
                if spelling := self._respell(word):
                    meant, respelled = [spelling], True
                else:
                    meant = self._complete(word) or self._split_into_words(word) or meant
            name += map(stem, meant)
        folders = [stem(word) for word in address.folder_words[-MAX_WORDS:]]
        depth = sum(self.below[address.folders[: end + 1]] > 0 for end in range(len(address.folders)))
        return Query(address, self._shares(name), self._shares(folders), self.weight(set(name)), respelled, depth)

    def shortlist(self, query: Query) -> list[IndexedPage]:
        address = query.address
        found = self._by_words(query)[:25] + self.by_key.get(address.key, [])[:5]
        if address.name:
            short = address.name[:_MACHINE_WORD]
            for _, _, place in process.extract(short, self._short_names, scorer=fuzz.ratio, score_cutoff=70, limit=5):
                found += self._nearest(address, self.by_name[self._names[place]], 2)
            found += self._nearest(address, self.by_name.get(address.name, []), 8)
            for longer in _starting_with(address.name, self._names):
                found += self._nearest(address, self.by_name[longer], 1)
            found += self.by_folder.get(address.trail, [])[:5]
        for depth in range(1, len(address.trail)):
            found += self.by_trail.get(address.trail[:depth], [])[:1]
        for number in list(address.ids)[:3]:
            found += self.by_id.get(number, [])[:3]
        if len(address.date) == 3:
            year, month, day = address.date
            for near in day, day - 1, day + 1:
                found += self.by_date.get((year, month, near), [])[:5]
        return list(dict.fromkeys(found))

    def section_for(self, address: Address) -> IndexedPage | None:
        """Where to start looking by hand: the nearest page above the path, else the site's largest section."""
        for depth in range(len(address.folders), 0, -1):
            if above := self.by_trail.get(address.folders[:depth]):
                return above[0]
        return self._main_section

    def _by_words(self, query: Query) -> list[IndexedPage]:
        wanted = {word: share * 0.35 for word, share in query.folder_stems.items()} | query.name_stems
        scores: defaultdict[IndexedPage, float] = defaultdict(float)
        budget = _PAGES_PER_QUERY
        for word in sorted(wanted, key=wanted.__getitem__, reverse=True):
            postings, share = self._postings.get(word, [])[:budget], wanted[word]
            budget -= len(postings)
            for strength, entry in postings:
                scores[entry] += share * strength
        return sorted(scores, key=scores.__getitem__, reverse=True)

    @staticmethod
    def _nearest(address: Address, same_named: list[IndexedPage], limit: int) -> list[IndexedPage]:
        if len(same_named) <= limit:
            return same_named
        keys = [entry.address.key for entry in same_named]
        nearest = process.extract(address.key[-2 * _MACHINE_WORD :], keys, scorer=fuzz.ratio, limit=limit)
        return [same_named[place] for _, _, place in nearest]

    def _shares(self, stems: list[str]) -> dict[str, float]:
        total = self.weight(set(stems))
        return {word: self._rarity.get(word, 1.0) / total for word in stems}

    def _respell(self, word: str) -> str | None:
        for length in len(word), len(word) + 1, len(word) - 1:
            if near := process.extractOne(word, self._spellings.get(length, []), scorer=OSA.distance, score_cutoff=1):
                return near[0]
        return None

    def _complete(self, word: str) -> list[str]:
        """`config` as `configuration`."""
        return _starting_with(word, self._vocabulary)[:1]

    def _split_into_words(self, word: str) -> list[str] | None:
        """`usagewithreact` as the fewest words of the site that spell it."""
        word = word[:_MACHINE_WORD]
        best: dict[int, list[str]] = {0: []}
        for end in range(2, len(word) + 1):
            starts = [start for start in best if 2 <= end - start <= 20 and stem(word[start:end]) in self._rarity]
            if starts:
                start = min(starts, key=lambda start: len(best[start]))
                best[end] = [*best[start], word[start:end]]
        parts = best.get(len(word))
        return parts if parts and len(word) >= 3 * len(parts) else None


def entries_of(pages: Sequence[SitePage]) -> list[IndexedPage]:
    return list(map(IndexedPage.of, pages, own_titles(pages)))


def _starting_with(start: str, in_order: list[str]) -> list[str]:
    after = bisect.bisect_right(in_order, start)
    return [longer for longer in in_order[after : after + 3] if longer.startswith(start)]


def _strengths(entry: IndexedPage) -> dict[str, float]:
    """The weight of each of a page's words: highest in its name, and higher among fewer words."""
    strengths = dict.fromkeys(entry.text_stems, 0.3)
    for field, worth in (entry.folder_stems, 0.5), (entry.title_stems, 0.7), (entry.name_stems, 0.8):
        for word in field:
            strengths[word] = 0.3 * strengths.get(word, 0) + worth * (1 + 0.5 / len(field))
    return strengths
