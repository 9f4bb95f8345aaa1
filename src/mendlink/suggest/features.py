"""The features of a candidate page, as numbers from 0 to about 1. Their weights are in `weights.py`."""

import math
from collections.abc import Sequence, Set
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA, Prefix

from mendlink.suggest.address import Address
from mendlink.suggest.index import Index, IndexedPage, Query
from mendlink.suggest.names import COMMON_NAMES
from mendlink.suggest.words import FILLERS

_OPENERS = frozenset({"overview", "intro", "introduction", "about", "gettingstarted", "home"})


class Match(NamedTuple):
    """How a page compares with a missing path. Shares of words count a rare word for more."""

    same_key: float
    same_name: float
    only_such_name: float
    same_rare_name: float
    name_likeness: float
    name_typo: float
    name_reworded: float  # Only endings, order or filler words differ, in the same folder.
    name_cut_short: float  # In the middle of a word, as mail programs cut links.
    title_likeness: float
    same_title: float
    name_starts: float
    title_starts: float
    title_words: float
    # The share of the missing name's words that the page has...
    in_name: float
    in_name_or_title: float
    in_path_or_title: float
    anywhere: float
    all_found: float
    found_rarity: float
    # ...and the share of the page's words that the missing path has.
    of_name: float
    of_title: float
    of_folders: float
    whole_name: float
    whole_title: float
    words_both_ways: float
    in_text: float
    extra_words: float  # The weight of those in the page's name that the missing path lacks.
    # The page's place in the site.
    folders_found: float
    folders_mentioned: float
    path_likeness: float
    same_folder: float
    same_last_folder: float
    shared_start: float
    moved_deeper: float
    folders_kept: float
    same_words: float
    lost_folder_words: float  # Those that the site still uses for folders, so they were not merely renamed.
    left_section: float  # The page is outside the deepest of the missing path's folders that still has pages.
    in_last_folder: float
    is_last_folder: float
    deeper: float
    shallower: float
    is_above: float
    is_parent: float
    is_inside: float
    section_size: float
    is_overview: float  # An overview or an introduction, to which owners often redirect deleted pages.
    depth: float
    other_number: float
    near_date: float
    other_date: float
    date_differs: float
    one_is_dated: float


class ConfidenceFeatures(NamedTuple):
    """Features for estimating whether the best page is the right one, or the missing page was deleted."""

    constant: float
    share: float  # The best page's share of the ranker's probability.
    lead: float  # Over the second page.
    folder_in_use: float  # A page missing from a folder that is still in use was more often deleted than moved.
    left_folder_in_use: float
    left_busy_folder: float  # It still has pages of its own, and not just subfolders.
    moved_sideways: float  # From a folder in use to another that is not inside it.
    bare_word: float  # A common name such as `usage`, with no support from the folders.
    long_title: float
    lost_folders: float  # The same name, in folders that have nothing to do with the old ones.
    name_is_shared: float
    sibling_of_other_name: float  # The neighbours of a deleted page often look like it.
    has_pages_below: float  # A section that is still there has lost its front page, and has not moved.
    # Both folders have pages of the same names, as the manuals of two products or two versions do.
    parallel_folders: float
    parallel_share: float
    renamed_folder_words: float
    has_no_folder: float
    missing_words: float
    rival_name: float  # How like the missing name the names of the next pages are.
    common_name_elsewhere: float  # Such as `usage`, without the subject that the old folders gave it.
    namesake_as_near: float  # Another page has the name too, and neither folders nor dates tell them apart.
    other_initial: float  # A typo seldom changes the first letter.
    section_by_stem: float  # A section whose name differs only in its ending, as `/guides/` from `/guide/`.


Ranked = tuple[float, IndexedPage, Match]  # With the ranker's score.


def compare(index: Index, query: Query, entry: IndexedPage) -> Match:
    old, new = query.address, entry.address
    wanted, wanted_anywhere = query.name_stems, query.name_stems.keys() | query.folder_stems.keys()
    named = entry.name_stems | entry.title_stems
    placed = named | entry.folder_stems
    mentioned_in_text = wanted_anywhere.intersection(entry.text_stems)
    mentioned = placed | mentioned_in_text
    name_weight, title_weight, folder_weight = index.weights[entry]
    same_name = bool(old.name) and old.name == new.name
    same_folder = old.folders == new.folders
    other_number = numbers_differ(old, new)
    typo = query.respelled and not other_number and _is_typo(old.name, new.name)
    # One name may be split into words in two ways (`DataFlow`, `dataflow`), and then has all of them.
    found = 1 if same_name else _share(wanted, placed)
    of_name = 1 if same_name else index.weight(entry.name_stems & wanted_anywhere) / (name_weight or 1)
    in_name_or_title = 1 if same_name else _share(wanted, named)
    in_title = _share(wanted, entry.title_stems)
    of_title = index.weight(entry.title_stems & wanted_anywhere) / (title_weight or 1)
    shared_start = Prefix.similarity(old.trail, new.trail)
    is_above = bool(new.name) and shared_start == len(new.trail) < len(old.trail)
    descent = len(new.trail) - len(old.trail)
    days = _days_apart(old.date, new.date)
    return Match(
        same_key=old.key == new.key,
        same_name=same_name,
        only_such_name=same_name and len(index.by_name[new.name]) == 1,
        same_rare_name=same_name * min(query.rarity, 2) / 2,
        name_likeness=(fuzz.ratio(old.name, new.name) / 100) ** 2,
        name_typo=typo,
        name_reworded=same_folder and not same_name and wanted.keys() - FILLERS == entry.name_stems - FILLERS,
        name_cut_short=len(old.name) >= 12 and new.name.startswith(old.name) and not _ends_a_word(old, new),
        title_likeness=(fuzz.ratio(old.name, entry.title) / 100) ** 2,
        same_title=(old.name == entry.title) / index.titles[entry.title],
        in_name=_share(wanted, entry.name_stems) if not same_name else 1,
        in_name_or_title=in_name_or_title,
        in_path_or_title=found,
        anywhere=_share(wanted, mentioned) if not same_name else 1,
        all_found=found > 0.999,
        found_rarity=min(query.rarity, 3) / 3 * found**3,
        of_name=of_name,
        of_title=of_title,
        of_folders=index.weight(entry.folder_stems & wanted_anywhere) / folder_weight if folder_weight else 1,
        whole_name=of_name > 0.999,
        whole_title=of_title > 0.999,
        words_both_ways=in_name_or_title * max(of_name, of_title),
        in_text=_share(wanted, mentioned_in_text),
        extra_words=min(name_weight * (1 - of_name), 1),
        folders_found=_share(query.folder_stems, placed) if query.folder_stems else 1,
        folders_mentioned=_share(query.folder_stems, mentioned) if query.folder_stems else 1,
        path_likeness=(fuzz.ratio("/".join(old.trail)[-200:], "/".join(new.trail)[-200:]) / 100) ** 2,
        same_folder=same_folder,
        same_last_folder=same_name and old.folders[-1:] == new.folders[-1:],
        shared_start=shared_start / max(len(old.trail), 1),
        moved_deeper=bool(old.folders) and of_name > 0.5 and _is_within(old.folders, new.folders),
        title_starts=len(old.name) >= 12 and fuzz.ratio(old.name, entry.title[: len(old.name)]) >= 90,
        name_starts=len(old.name) >= 3 and new.name.startswith(old.name),
        same_words=wanted_anywhere == entry.name_stems | entry.folder_stems,
        title_words=min(query.rarity, 1) * (in_title * of_title) ** 2,
        folders_kept=same_name * min(index.weight(query.folder_stems.keys() & entry.folder_stems), 1.5),
        lost_folder_words=min(index.weight((query.folder_stems.keys() - placed) & index.folder_stems), 1),
        left_section=shared_start < query.section_depth,
        in_last_folder=bool(old.folders) and old.folders[-1:] == new.folders[-1:],
        is_last_folder=old.folders[-1:] == (new.name,),
        deeper=min(max(descent, 0), 3) / 3,
        shallower=min(max(-descent, 0), 3) / 3,
        is_above=is_above,
        is_parent=is_above and new.trail == old.folders,
        is_inside=bool(old.name) and new.folders == old.trail,
        section_size=math.log1p(index.below[new.trail]) / 5,
        is_overview=new.name in _OPENERS,
        depth=min(len(new.trail), 6) / 6,
        other_number=other_number,
        near_date=days is not None and days <= 7,
        other_date=days is not None and days > 31,
        date_differs=bool(days),
        one_is_dated=bool(old.date) != bool(new.date),
    )


def confidence_of(index: Index, query: Query, ranked: Sequence[Ranked]) -> ConfidenceFeatures:
    """`ranked` is every page that was compared, best first."""
    (_, first, best), scores = ranked[0], [score for score, _, _ in ranked]
    old, new = query.address, first.address
    share = 1 / sum(math.exp(score - scores[0]) for score in scores)
    folder_in_use = bool(old.folders) and index.below[old.folders] >= 2
    neighbours = index.by_folder.get(old.folders, [])[:40]
    leaves = sum(not index.below[entry.address.trail] for entry in neighbours)
    twins = sum(
        (*new.folders, each.address.name) in index.by_trail for each in neighbours if each.address.name != old.name
    )
    twins = 0 if best.same_folder else twins
    placed = first.name_stems | first.title_stems | first.folder_stems
    lost = query.folder_stems.keys() - placed
    lost_topic = min(index.weight(lost & index.name_stems), 1)
    return ConfidenceFeatures(
        constant=1,
        share=share,
        lead=min(scores[0] - scores[1], 8) / 8 if len(scores) > 1 else share / 2,
        folder_in_use=folder_in_use,
        left_folder_in_use=folder_in_use and not best.same_folder,
        left_busy_folder=(not best.same_folder and not best.near_date) * min(math.log1p(leaves) / 3, 1),
        moved_sideways=folder_in_use and not (best.same_folder or best.moved_deeper),
        bare_word=(1 - min(query.rarity, 1)) * (1 - best.folders_found),
        long_title=best.title_words * min(len(query.name_stems), 4) / 4,
        lost_folders=best.same_name * (1 - best.folders_mentioned) * (1 - best.of_folders),
        name_is_shared=best.same_name and len(index.by_name[old.name]) > 1 and folder_in_use,
        sibling_of_other_name=best.same_folder and not (best.same_name or best.name_typo),
        has_pages_below=index.below[old.trail] > 0,
        parallel_folders=twins > 0,
        parallel_share=twins / (len(neighbours) + 1),
        renamed_folder_words=min(index.weight(lost - index.folder_stems), 1),
        has_no_folder=not old.folders and not old.date,
        missing_words=0 if best.same_name else min(index.weight(query.name_stems.keys() - placed), 1),
        rival_name=max((match.name_likeness for _, _, match in ranked[1:6]), default=0),
        common_name_elsewhere=(query.name_stems.keys() - FILLERS <= COMMON_NAMES) * lost_topic,
        namesake_as_near=any(_is_as_near(match, best) for _, _, match in ranked[1:]),
        other_initial=query.respelled and old.name[:1] != new.name[:1],
        section_by_stem=not best.same_name
        and query.name_stems.keys() == first.name_stems
        and index.below[new.trail] > 0,
    )


def numbers_differ(old: Address, new: Address) -> bool:
    """`python-3.11` is not a misspelling of `python-3.12`, nor `v1.11` of `v11.1`."""
    ours, theirs = ([word.lstrip("0") for word in side.name_words if word.isdigit()] for side in (old, new))
    if min(len(ours), len(theirs)) == 1 and "".join(ours) == "".join(theirs):
        return False  # Many slugs drop the dots.
    return bool(ours and theirs) and ours != theirs


def ids_differ(old: Address, new: Address) -> bool:
    """Whether they are different records of one kind, as `/issues/123/notes` and `/issues/124/notes` are."""
    return any(number not in new.ids and kind in new.ids.values() for number, kind in old.ids.items())


def is_same_record(index: Index, old: Address, new: Address) -> bool:
    """Whether they share an id that no other page has, as `/post.php?id=4711` and `/posts/4711/hello` do."""
    shared = [number for number, kind in old.ids.items() if new.ids.get(number) == kind]
    # Three digits also begin names such as `100-tips`.
    return any(len(number) > 3 and len(index.by_id[number]) == 1 for number in shared) and not ids_differ(old, new)


def _is_as_near(rival: Match, best: Match) -> bool:
    is_told_apart = best.folders_found > rival.folders_found or best.near_date > rival.near_date
    return bool(rival.same_name) and not (is_told_apart or best.same_folder)


def _share(wanted: dict[str, float], stems: Set[str]) -> float:
    return sum([share for word, share in wanted.items() if word in stems])


def _is_within(few: tuple[str, ...], many: tuple[str, ...]) -> bool:
    return len(few) < len(many) and all(folder in many for folder in few)


def _ends_a_word(old: Address, new: Address) -> bool:
    return len(old.name) in accumulate(map(len, new.name_words))


def _is_typo(old: str, new: str) -> bool:
    allowed = 1 if len(old) < 16 else 2
    return len(new) >= 5 and 0 < OSA.distance(old, new, score_cutoff=allowed) <= allowed


def _days_apart(old: tuple[int, ...], new: tuple[int, ...]) -> float | None:
    """Roughly, and as far as both dates are known."""
    if not (old and new):
        return None
    return abs(sum((a - b) * days for a, b, days in zip(old, new, (365, 30.4, 1), strict=False)))
