"""Suggesting the pages that a missing path may have moved to."""

import heapq
import math
import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from mendlink.model import MendlinkError
from mendlink.suggest import languages
from mendlink.suggest.address import MAX_PATH_LENGTH, Address, other_parameters, parse, path_of, record_ids
from mendlink.suggest.features import Match, compare
from mendlink.suggest.index import Index, IndexedPage, Query, entries_of
from mendlink.suggest.pages import Candidate, SitePage, Suggestion, is_own_path
from mendlink.suggest.ranking import Ranker, Ranking, best_first

MAX_PAGES = 100_000
_UNLIKELY = 0.35
_LIKELY = 0.5
# How the likeness of two embeddings (a cosine) joins the ranker's score, and below which it is noise.
_MEANING_WEIGHT = 6.0
_UNRELATED = 0.25
_MAX_PHRASE_LENGTH = 100

# A few words, to their likeness with each page, in the order of the pages.
Likeness = Callable[[str], Sequence[float]]


class Suggester:
    """Build one when the site's pages change. It is never altered after that, so threads may share it.

    `embed` is given the pages, and returns the means to compare a few words with them by meaning.
    """

    def __init__(
        self,
        pages: Iterable[SitePage],
        embed: Callable[[Sequence[SitePage]], Likeness] | None = None,
        ranker: Ranker | None = None,
    ) -> None:
        usable: dict[str, SitePage] = {}
        for page in pages:
            if len(page.path) <= MAX_PATH_LENGTH and is_own_path(page.path):
                usable.setdefault(unquote(page.path), page)
            if len(usable) > MAX_PAGES:
                raise MendlinkError(f"too many pages to suggest from; the limit is {MAX_PAGES:,}")
        listed = list(usable.values())
        self._ranker = ranker or Ranker()
        self._entries = dict(zip(usable, entries_of(listed), strict=True))
        self._likeness = embed(listed) if embed and listed else None
        self.sections = frozenset(path.split("/", 2)[1].lower() for path in usable)  # For `is_page_request`.
        self._folders = languages.language_folders(listed)
        self._default, self._languages = self._index_by_language()
        in_a_language = {entry for index in self._languages.values() for entry in index.entries}
        self._knows_main_language = not in_a_language.isdisjoint(self._default.entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, path: str) -> bool:
        return unquote(path_of(path)) in self._entries

    def suggest(self, path: str, language: str | None = None, limit: int = 5) -> Suggestion:
        """`path` is as it was requested, with any query; or a URL.

        `language` is a tag or an `Accept-Language` header; a language in the path itself counts for more.
        The answer never leads to `path`, nor off the site.
        """
        if len(path) > MAX_PATH_LENGTH:
            return Suggestion(path)
        target = path_of(path)
        address = parse(target)
        itself = self._listed_as(target, address)
        stated = self._language_in(target)
        index = self._languages.get(stated or self._preferred(language) or "", self._default)
        ranking = self._rank(index, address, itself)
        if ranking.chance < _UNLIKELY:
            for other in self._elsewhere(index, address, stated):
                if (second := self._rank(other, address, itself)).chance > _LIKELY:
                    # A page in a language other than the path's is suggested, but never redirected to.
                    sure = second.sure and not stated and other is self._default
                    ranking = Ranking(second.pages, second.chance, sure)
                    break
        if ranking.sure and _is_another_record(target, address, ranking.pages[0][1]):
            ranking = Ranking(ranking.pages, _LIKELY)
        redirect = ranking.pages[0][1].page.path if ranking.sure and itself is None else None
        candidates = _candidates(ranking, limit)
        if candidates and ranking.chance < _LIKELY and limit > 2:
            # If no page scores well, a section to browse is more useful than another weak candidate.
            section = index.section_for(address)
            if section and section is not itself and all(each.path != section.page.path for each in candidates):
                candidates = [*candidates[: limit - 1], Candidate(section.page.path, section.page.title, 0.0)]
        return Suggestion(path, tuple(candidates), redirect)

    def examine(self, path: str) -> tuple[Index, Query, dict[IndexedPage, Match]]:
        """The evidence on each page of the shortlist, from which weights are fitted."""
        index = self._languages.get(self._language_in(path) or "", self._default)
        query = index.query(parse(path))
        return index, query, {entry: compare(index, query, entry) for entry in index.shortlist(query)}

    def _listed_as(self, path: str, address: Address) -> IndexedPage | None:
        """The page that `path` itself is. If that answers 404 the list is stale, and a redirect could loop."""
        bare = self._entries.get(unquote(path.partition("?")[0]))
        return self._entries.get(unquote(path)) or (bare if bare and bare.address.key == address.key else None)

    def _rank(self, index: Index, address: Address, itself: IndexedPage | None) -> Ranking:
        query = index.query(address)
        matches = {entry: compare(index, query, entry) for entry in index.shortlist(query) if entry is not itself}
        ranking = self._ranker.rank(index, query, matches)
        if ranking.sure or not self._likeness or not address.name:
            return ranking
        # Embeddings find and order suggestions, but never cause a redirect.
        phrase = " ".join(address.name_words)[:_MAX_PHRASE_LENGTH]
        likeness = dict(zip(self._entries.values(), self._likeness(phrase), strict=True))
        scores = {entry: score for score, entry in ranking.pages}
        for entry in heapq.nlargest(10, index.entries, key=likeness.__getitem__):
            if likeness[entry] > _UNRELATED and entry is not itself:
                scores[entry] = self._ranker.score(index, query, entry)
        pages = best_first((score + _MEANING_WEIGHT * likeness[entry], entry) for entry, score in scores.items())
        return Ranking(pages, max(ranking.chance, likeness[pages[0][1]] / 2)) if pages else ranking

    def _elsewhere(self, tried: Index, address: Address, stated: str | None) -> list[Index]:
        """Where to look when the visitor's language has nothing: the site's main one, and one that has this name."""
        others = [] if stated else [index for index in self._languages.values() if address.name in index.by_name]
        return [index for index in dict.fromkeys([self._default, *others]) if index is not tried][:2]

    def _preferred(self, language: str | None) -> str | None:
        wishes = languages.preferences(language or "")
        # An unknown main language may be the visitor's first preference, so the later ones are ignored.
        return languages.choose(wishes if self._knows_main_language else wishes[:1], self._languages)

    def _language_in(self, path: str) -> str | None:
        folder = languages.folder_of(path)
        if folder is None:
            return None
        return languages.choose([folder[1]], [language for parent, language in self._folders if parent == folder[0]])

    def _index_by_language(self) -> tuple[Index, dict[str, Index]]:
        """An index for visitors of no known language, and one for each language."""
        groups: dict[str, list[IndexedPage]] = {}
        outside: list[IndexedPage] = []
        unknown: list[IndexedPage] = []
        for entry in self._entries.values():
            page = entry.page
            folder = languages.folder_of(page.path)
            if folder and folder in self._folders:
                groups.setdefault(folder[1], []).append(entry)
                continue
            outside.append(entry)
            (groups.setdefault(languages.primary(page.language), []) if page.language else unknown).append(entry)
        main = max(groups, key=lambda language: (language == "en", len(groups[language])), default=None)
        if main is None or (len(groups) == 1 and not self._folders):
            return Index(outside), {}
        # Pages outside the languages' folders are the site's main language, unless there are very few.
        handful = 2 * len(outside) < len(groups[main])
        if handful or not self._folders:
            groups = {language: entries + unknown for language, entries in groups.items()}
        indexes = {language: Index(entries) for language, entries in groups.items()}
        default = list(dict.fromkeys(outside + groups[main])) if handful else outside
        return indexes[main] if set(default) == set(groups[main]) else Index(default), indexes


def _is_another_record(path: str, address: Address, entry: IndexedPage) -> bool:
    """Neither `/product.php?sku=6` nor `/product.php` has moved to `/product.php?sku=5`, and nothing says that the
    first has moved to `/products/rope`."""
    written = entry.page.path.lower()
    if not all(re.search(rf"(?<![a-z\d]){re.escape(id)}(?![a-z\d])", written) for id in record_ids(path)):
        return True
    asked = other_parameters(path)
    unasked = other_parameters(entry.page.path) - asked
    names = {each.partition("=")[0] for each in asked}
    return any(entry.address.key == address.key or each.partition("=")[0] in names for each in unasked)


def _candidates(ranking: Ranking, limit: int) -> list[Candidate]:
    """The pages after the first share the remaining probability, in proportion to the ranker's."""
    if not ranking.pages:
        return []
    top = max(score for score, _ in ranking.pages)
    odds = [math.exp(score - top) for score, _ in ranking.pages[1:]]
    scale = min(ranking.chance, (1 - ranking.chance) / (sum(odds) or 1))
    chances = [ranking.chance, *(each * scale for each in odds)]
    return [
        Candidate(entry.page.path, entry.page.title, round(chance, 3))
        for (_, entry), chance in zip(ranking.pages[:limit], chances, strict=False)
    ]
