"""Ranking candidate pages, and deciding separately whether the first is certain enough to redirect to."""

import math
from collections.abc import Iterable, Mapping
from operator import mul

from msgspec import Struct

from mendlink.suggest import weights
from mendlink.suggest.features import ConfidenceFeatures, Match, compare, confidence_of, ids_differ, is_same_record
from mendlink.suggest.index import Index, IndexedPage, Query

SURE = 0.88
# Without a title the name is counted twice, so the estimate is too high.
SURE_WITHOUT_TITLE = 0.9
_NOT_SURE = 0.8
# Set by hand: the sites that the weights were fitted on have no ids in their paths.
_ID_WEIGHT = 6.0


class Ranking(Struct, frozen=True):
    pages: list[tuple[float, IndexedPage]] = []  # With the ranker's scores, best first.
    chance: float = 0  # The probability that the first is right.
    sure: bool = False


class Ranker:
    """Two linear models: one orders the pages, and the other estimates the chance that the first is right."""

    def __init__(self, rank: Mapping[str, float] = weights.RANK, sure: Mapping[str, float] = weights.SURE) -> None:
        # A new feature has weight 0 until it is fitted, because the fitting itself imports this file.
        self._rank = [rank.get(name, 0) for name in Match._fields]
        self._sure = [sure.get(name, 0) for name in (*Match._fields, *ConfidenceFeatures._fields)]

    def score(self, index: Index, query: Query, entry: IndexedPage, match: Match | None = None) -> float:
        shared_ids = query.address.ids.keys() & entry.address.ids.keys()
        by_id = max((_ID_WEIGHT / len(index.by_id[number]) for number in shared_ids), default=0)
        return by_id + float(sum(map(mul, self._rank, match or compare(index, query, entry))))

    def rank(self, index: Index, query: Query, matches: Mapping[IndexedPage, Match]) -> Ranking:
        pages = best_first((self.score(index, query, entry, match), entry) for entry, match in matches.items())
        if not pages:
            return Ranking()
        evident = [entry for entry, match in matches.items() if match.same_key]
        evident = evident or [entry for entry in matches if is_same_record(index, query.address, entry.address)]
        if len(evident) == 1:
            return Ranking(sorted(pages, key=lambda scored: scored[1] is not evident[0]), chance=1.0, sure=True)
        first = pages[0][1]
        best = matches[first]
        context = confidence_of(index, query, [(score, entry, matches[entry]) for score, entry in pages])
        chance = 1 / (1 + math.exp(-sum(map(mul, self._sure, (*best, *context)))))
        # Whatever the weights say, the page of another version or another record is not the same page.
        if (best.other_number and not best.same_title) or ids_differ(query.address, first.address):
            chance = min(chance, 0.5)
        elif _says_too_little(query, best, context):
            chance = min(chance, _NOT_SURE)
        return Ranking(pages, chance, chance >= (SURE if first.page.title else SURE_WITHOUT_TITLE))


def _says_too_little(query: Query, best: Match, context: ConfidenceFeatures) -> bool:
    """Kinds of match that are wrong too often for a redirect, and too rare for the weights to learn that."""
    is_same = best.same_name or best.name_typo
    # `/blog/survey` is not `/blog/survey-results`.
    is_prefix = best.name_starts and not (is_same or best.name_cut_short or best.same_title)
    # `/themes/usage` is not `/start/usage`, nor `/themes/installing` `/installation`.
    is_one_word = len(query.name_stems) == 1 and not best.same_folder
    return bool(is_prefix or (is_one_word and (context.common_name_elsewhere or not is_same)))


def best_first(pages: Iterable[tuple[float, IndexedPage]]) -> list[tuple[float, IndexedPage]]:
    return sorted(pages, key=lambda scored: (-scored[0], scored[1].page.path))
