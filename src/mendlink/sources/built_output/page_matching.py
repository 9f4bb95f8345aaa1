"""Which sources each built page was made from, by what they say. No I/O.

A page may hold several sources, and a source may be on many pages. Paths only decide between sources that say the same.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from mendlink.sources.built_output.wording import letters_in, names_in

# The index holds a few features of each source, and a few sources for each key, so a page costs the same in any site.
_SAMPLES = 24
_SOURCES_A_SAMPLE = 8
_SOURCES_A_NAME = 64
_ALWAYS_COMPARED = 8
# The share of a source that a page must hold; less will do if the two have one name or title. The rest is markup.
_SHARE, _SHARE_IF_NAMED = 0.5, 0.2
_FEW = 3  # So many features may be on a page by chance, as in its menu.
_MUCH = 20

_PATH_WORD = re.compile(r"\d+(?:\.\d+)*|[^\W\d_]+")
_AFTER_TITLE = re.compile(r" [-|–—·•:»]+ ")


class Label:
    """What a source or a page is called. `name` is its path from the top of the project or of the output."""

    def __init__(self, path: str, name: str, title: str, kind: str) -> None:
        self.path, self.kind = path, kind  # Only files of one `kind` are compared.
        self.names, self.title = names_in(name), letters_in(title)
        self.titles = {self.title, *map(letters_in, _AFTER_TITLE.split(title))} - {""}
        self.words = frozenset(_PATH_WORD.findall(name.lower().rpartition(".")[0])) - {"index"}
        self.is_index = self.names == names_in(name.rpartition("/")[0] + "/index")


class Source:
    def __init__(self, label: Label, features: Iterable[int]) -> None:
        self.label, self.features = label, array("q", dict.fromkeys(features))
        self.samples: list[int] = []


class Match(NamedTuple):
    source: Label
    page: Label
    shared: int
    missing: int
    page_size: int

    @property
    def has_same_name(self) -> bool:
        return self.source.names[-1:] == self.page.names[-1:] or (self.source.is_index and not self.page.names)

    @property
    def has_same_title(self) -> bool:
        return self.source.title in self.page.titles

    @property
    def is_named(self) -> bool:
        return self.has_same_name or self.has_same_title

    @property
    def is_enough(self) -> bool:
        size = self.shared + self.missing
        if not self.is_named:
            return self.shared >= max(_FEW, _SHARE * size)
        is_blank = size <= _FEW and self.has_same_name and self.has_same_title
        return is_blank or self.shared >= max(1, _SHARE_IF_NAMED * size)

    @property
    def folders(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return differing_folders(self.source.names, self.page.names)

    @property
    def score(self) -> int:
        return self.shared - self.missing

    def beats(self, other: "Match") -> bool:
        """What a page lacks of a source may be markup, so that alone counts only if it is much."""
        lead, score_lead = self.shared - other.shared, self.score - other.score
        if lead > 0:
            return self.missing <= other.missing or score_lead > _FEW
        return score_lead > max(_MUCH, self.shared // 4)


def differing_folders(source: tuple[str, ...], page: tuple[str, ...]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """What is left of the two paths without their common end: a folder of sources, and where it is published."""
    while source and source[-1:] == page[-1:]:
        source, page = source[:-1], page[:-1]
    return source, page


def _likeness(source: Label, page: Label) -> tuple[int, int]:
    return len(source.words & page.words), -len(source.words ^ page.words)


class Matches(NamedTuple):
    sources_on: dict[str, list[str]]  # By page, its own source first.
    source_of: dict[str, str]  # The source that a page is there for, unlike a partial or an excerpt.
    page_of: dict[str, str]  # The inverse.
    slight: set[str]  # The pages that share only a few words with their own source.
    candidates: set[str]  # The sources that some page says, if only as it says a twin of theirs.


class PageMatcher:
    def __init__(self, sources: Iterable[Source]) -> None:
        self._by_sample: dict[int, list[Source]] = {}
        self._by_name: defaultdict[object, list[Source]] = defaultdict(list)
        self._rivals: dict[str, list[list[Match]]] = {}
        for source in sorted(sources, key=lambda source: len(source.label.names)):
            self._index(source)

    def add_page(self, page: Label, features: set[int]) -> None:
        """Each part of the page gets the sources that may have given it."""
        parts: list[tuple[set[int], list[Match]]] = []
        for match, shared in sorted(self._compared(page, features), key=lambda pair: -pair[0].score):
            same = (rivals for held, rivals in parts if 2 * len(shared & held) > len(shared))
            if (rivals := next(same, None)) is None:
                parts.append((shared, [match]))
            elif not rivals[0].beats(match):
                rivals.append(match)
        self._rivals[page.path] = [rivals for _, rivals in parts]

    def matches(self) -> Matches:
        """Once all pages are added. Those that leave no doubt show which folder is published where."""
        votes = Counter(rivals[0].folders for parts in self._rivals.values() for rivals in parts if len(rivals) == 1)

        def rank(match: Match) -> tuple[object, ...]:
            return match.is_named, votes[match.folders], _likeness(match.source, match.page), -match.missing

        chosen: dict[str, list[Match]] = {}
        for page, parts in self._rivals.items():
            ranked = (sorted(rivals, key=rank, reverse=True) for rivals in parts)
            chosen[page] = [best for best, *others in ranked if not others or rank(best) > rank(others[0])]

        def closeness(match: Match) -> tuple[object, ...]:
            names = match.has_same_name + match.has_same_title
            return names, _likeness(match.source, match.page) if names else (), match.shared / (match.page_size + 1)

        source_of: dict[str, str] = {}
        page_of: dict[str, str] = {}
        slight: set[str] = set()
        pages_with = Counter(match.source.path for found in chosen.values() for match in found)
        for match in sorted(chain.from_iterable(chosen.values()), key=closeness, reverse=True):
            source, page = match.source.path, match.page.path
            may_be_own = match.is_named or pages_with[source] == 1 or 2 * match.shared > match.page_size
            if may_be_own and page not in source_of and source not in page_of:
                source_of[page], page_of[source] = source, page
                slight.update([page] if match.shared <= _FEW else ())
        sources_on = {
            page: sorted((match.source.path for match in found), key=lambda source: source != source_of.get(page))
            for page, found in chosen.items()
        }
        candidates = {match.source.path for parts in self._rivals.values() for rivals in parts for match in rivals}
        return Matches(sources_on, source_of, page_of, slight, candidates)

    def _index(self, source: Source) -> None:
        features, label = source.features, source.label
        step = len(features) // _SAMPLES + 1
        spread = chain.from_iterable(features[start::step] for start in range(step))
        rare = (each for each in spread if len(self._by_sample.get(each, ())) < _SOURCES_A_SAMPLE)
        source.samples = list(islice(rare, _SAMPLES))
        for sample in source.samples:
            self._by_sample.setdefault(sample, []).append(source)
        for key in {label.names[-1:], label.names[-2:], label.names[-3:], label.title, () if label.is_index else ""}:
            if key != "" and len(self._by_name[key]) < _SOURCES_A_NAME:
                self._by_name[key].append(source)

    def _compared(self, page: Label, features: set[int]) -> Iterator[tuple[Match, set[int]]]:
        hits = Counter(chain.from_iterable(map(self._by_sample.__getitem__, self._by_sample.keys() & features)))
        keys = (page.names[-1:], page.names[-2:], page.names[-3:], *page.titles)
        candidates = {source for key in keys for source in self._by_name.get(key, ())}
        candidates.update(source for source, count in hits.items() if 4 * count >= len(source.samples))
        candidates = {source for source in candidates if source.label.kind == page.kind}

        def promise(source: Source) -> tuple[object, ...]:
            return 4 * hits[source] >= len(source.samples), _likeness(source.label, page), source.label.path

        unexplained = features.copy()
        for number, source in enumerate(sorted(candidates, key=promise, reverse=True)):
            # Of a source's many twins, only those with the likeliest paths are compared in full.
            if number < _ALWAYS_COMPARED or len(unexplained.intersection(source.samples)) > hits[source] // 8:
                shared = features.intersection(source.features)
                match = Match(source.label, page, len(shared), len(source.features) - len(shared), len(features))
                if match.is_enough:
                    unexplained -= shared
                    yield match, shared
