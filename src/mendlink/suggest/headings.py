"""Which anchor of a page a missing one was meant to be."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from mendlink.lazy_regex import lazy_regex
from mendlink.suggest.name_indexes import TypoIndex, WordIndex
from mendlink.suggest.names import MAX_CANDIDATES, Guess, evident, is_typo_of, letters, listed, meaning
from mendlink.suggest.words import stems

# A generator numbers such ids, so a similar id is an unrelated element.
_COUNTED = lazy_regex(r"(?i)[a-z_:.-]{0,20}\d+(?:[-_.:]\d+)*")
_SECTION_NUMBER = lazy_regex(r"^(?:\d{1,2}[-_.]*)+(?=[-_.][^\W\d])")
_FEW_HEADINGS = 12
_CONTRARY = stems("not no non without never dont except un legacy old deprecated advanced")
# Many pages have a section of this name, so finding it on another page is no evidence.
_ON_ANY_PAGE = stems(
    "usage example overview introduction intro summary option parameter argument install configuration config setup "
    "note faq license description conclusion reference resource requirement prerequisite feature api also see next "
    "step content table comment footnote return syntax getting started troubleshooting background update more"
)


class Anchors:
    """Those of one page. `headings` are the texts of its headings."""

    def __init__(self, anchors: Iterable[str], headings: Iterable[str]) -> None:
        self._by_letters: defaultdict[str, list[str]] = defaultdict(list)
        # A heading with a space at its edge has two slugs, of which the shorter works everywhere.
        for anchor in sorted(anchors, key=lambda anchor: (len(anchor), anchor)):
            twins = self._by_letters[letters(anchor)]
            if anchor.strip("-") not in twins:
                twins.append(anchor)
        self._by_letters.pop("", None)
        self._headings = set(map(letters, headings))
        self._anchors = [anchor for twins in self._by_letters.values() for anchor in twins]
        self._unnumbered: defaultdict[str, list[str]] = defaultdict(list)
        for anchor in self._anchors:
            self._unnumbered[letters(_SECTION_NUMBER.sub("", anchor))].append(anchor)

    def spelled_like(self, name: str) -> list[str]:
        return self._by_letters.get(letters(name), [])

    def respelled(self, missing: str) -> Guess:
        """The same words, spelled another way."""
        same = self.spelled_like(missing)
        in_other_case = [anchor for anchor in same if anchor.casefold() == missing.casefold()]
        if len(in_other_case) == 1:
            return evident(in_other_case[0], "the anchor differs only in letter case")
        if len(same) == 1:
            return evident(same[0], "the anchor has the same letters")
        if same or is_counted(missing):
            return listed(same)
        if found := self._unnumbered.get(letters(_SECTION_NUMBER.sub("", missing))):
            return evident(found[0], "only the section's number changed") if len(found) == 1 else listed(found)
        near = map(self._anchors.__getitem__, self._typos.near(missing))
        found = [anchor for anchor in near if is_typo_of(missing, anchor)]
        return evident(found[0], "the anchor is one letter off") if len(found) == 1 else listed(found)

    def reworded(self, missing: str, text: str) -> Guess:
        """A heading that says much the same, or what the link's text says."""
        wanted = meaning(missing)
        named = [anchor for anchor in self.spelled_like(text) if letters(anchor) in self._headings]
        ranked = self._words.by_overlap(wanted, without=self._counted if is_counted(missing) else 0)
        scores = {self._anchors[number]: score for number, score in islice(ranked, MAX_CANDIDATES)}
        rivals = [anchor for anchor, score in scores.items() if score >= 0.5]
        is_repeated = any(self.spelled_like(f"{anchor}-1") for anchor in named + rivals[:1])
        if is_repeated:
            return listed(named + rivals)
        if len(named) == 1 and set(rivals) <= set(named) and not self._is_broader(named[0], wanted):
            return evident(named[0], "the link's text is that heading")
        if len(rivals) == 1 and not named and self._says_the_same(missing, rivals[0]):
            return evident(rivals[0], "the heading was reworded")
        return listed(named + [anchor for anchor, score in scores.items() if score > 0.3])

    @cached_property
    def _typos(self) -> TypoIndex:
        return TypoIndex(self._anchors)

    @cached_property
    def _words(self) -> WordIndex:
        return WordIndex([meaning(anchor) for anchor in self._anchors])

    @cached_property
    def _counted(self) -> int:
        return self._words.bits(number for number, anchor in enumerate(self._anchors) if is_counted(anchor))

    def _is_broader(self, anchor: str, wanted: frozenset[str]) -> bool:
        """`[usage](#advanced-usage)` did not mean `#usage`."""
        return meaning(anchor) < wanted

    def _says_the_same(self, missing: str, anchor: str) -> bool:
        wanted, has = meaning(missing), meaning(anchor)
        # An id that is no slug, or holds `_` or `.`, is an identifier, where one more word changes the meaning.
        if letters(anchor) not in self._headings or re.search(r"[_.]", missing + anchor):
            return False
        changed = wanted ^ has
        if not changed:
            return True
        is_harmless = changed.isdisjoint(_CONTRARY) and all(word.isalpha() for word in changed)
        # The more headings a page has, the likelier it is that two of them share two words by chance.
        enough = 2 if len(self._headings) <= _FEW_HEADINGS else 3
        return is_harmless and len(changed) == 1 and len(wanted & has) >= enough


def is_counted(anchor: str) -> bool:
    return _COUNTED.fullmatch(anchor) is not None


def is_distinctive(anchor: str) -> bool:
    """Whether a section of this name on another page is likely to be the same section."""
    return not is_counted(anchor) and any(word.isalpha() and len(word) > 1 for word in meaning(anchor) - _ON_ANY_PAGE)
