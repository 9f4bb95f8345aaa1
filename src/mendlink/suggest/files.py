"""Which file a missing path was meant to be. Paths are absolute, with `/`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from mendlink.lazy_regex import lazy_regex
from mendlink.suggest.name_indexes import TypoIndex, WordIndex
from mendlink.suggest.names import (
    COMMON_NAMES,
    Guess,
    evident,
    in_other_edition,
    is_typo_of,
    letters,
    listed,
    meaning,
    overlap,
)
from mendlink.suggest.words import stems
from mendlink.urls.media import Media, media_of

MAX_SAME_NAMED = 50
_SHORTEST_LISTED = 4  # Letters. A slip in a short word may make another word, so it is offered but is not evident.

PAGE_ENDING = re.compile(
    r"(?i)\.(?:md|mdx|markdown|mdown|[qr]md|rst|adoc|asciidoc|ipynb|[sx]?html?|php|aspx?|cfm|jsp)$"
)
_FILE_ENDING = lazy_regex(r"(?i)\.[a-z][a-z0-9]{0,4}$|\.7z$")
_DATE = lazy_regex(r"^(?:19|20)\d\d-\d\d?-\d\d?-(?=.)")
_OF_THE_FOLDER = ("index", "_index", "readme", "default")
# Folders that only say what kind of file is in them.
_SHELVES = stems(
    "img image picture pic photo fig figure media asset static public file resource upload download css style js "
    "script font doc docs content src old new attachment"
)


class Known(NamedTuple):
    """`path` is one by which `file` is known: its own, or that of the page made from it."""

    path: str
    file: str
    title: str = ""


class _Name(NamedTuple):
    """A path split into the parts that are compared. `ending` is empty for any page."""

    folders: tuple[str, ...]
    name: str
    ending: str


def _read(path: str) -> _Name:
    *folders, last = path.rstrip("/").split("/")
    name, ending = PAGE_ENDING.sub("", last), ""
    if name == last and (found := _FILE_ENDING.search(last)):
        name, ending = last[: found.start()], found[0].lower()
    if not ending and name.lower() in _OF_THE_FOLDER and folders:
        name = PAGE_ENDING.sub("", folders.pop())
    return _Name(tuple(folder.lower() for folder in folders), name if ending else _DATE.sub("", name), ending)


class FileIndex:
    def __init__(self, known: Iterable[Known]) -> None:
        self._known = [(each, _read(each.path)) for each in known]
        self._by_letters: defaultdict[str, list[tuple[Known, _Name]]] = defaultdict(list)
        for each, name in self._known:
            self._by_letters[letters(name.name)].append((each, name))
        self._by_letters.pop("", None)
        self._similar: dict[str, list[tuple[Known, _Name]]] = {}
        self._typos_at = cache(self._index_typos)

    def guess(self, missing: str, text: str, usable: Callable[[str], bool], has_anchor: Callable[[str], bool]) -> Guess:
        """The candidates are files. `usable` says that a link can lead to one, `has_anchor` that it has the link's."""
        wanted = _read(missing)
        same_named = self._by_letters.get(letters(wanted.name), [])
        if len(same_named) > MAX_SAME_NAMED:
            return Guess()
        same = [(known, name) for known, name in same_named if name.ending == wanted.ending and usable(known.file)]
        if same:
            return _among_same_named(missing, wanted, text, same, has_anchor)
        similar = [(known, name) for known, name in self._similar_to(wanted) if usable(known.file)]
        found = _among_similar(missing, wanted, text, similar)
        others = [known.file for known, name in same_named if _is_other_picture(wanted, name) and usable(known.file)]
        return listed([*others, *found.candidates]) if others else found

    def misspelled_anywhere(self, missing: str) -> Guess:
        """For a wikilink, which does not say what folder its file is in."""
        wanted = _read(missing)
        ours = wanted.name.lower()
        if letters(ours) in self._by_letters:
            return Guess()
        pairs = map(self._known.__getitem__, self._typos_in_lower_case.near(ours))
        near = sorted(
            (pair for pair in pairs if pair[1].name[:1].lower() == ours[:1]), key=lambda pair: len(pair[1].name)
        )
        alike = ((known.file, name.name.lower()) for known, name in near if name.ending == wanted.ending)
        found = {file: name for file, name in alike if is_typo_of(ours, name)}
        # A wiki links to notes that are yet to be written, and Australia is no slip for Australian.
        is_slip = len(found) == 1 and not any(name.startswith(ours) or ours.startswith(name) for name in found.values())
        return evident(next(iter(found)), "its name is one letter off") if is_slip else listed(found)

    @cached_property
    def _typos_in_lower_case(self) -> TypoIndex:
        return TypoIndex(name.name.lower() for _, name in self._known)

    def _similar_to(self, wanted: _Name) -> list[tuple[Known, _Name]]:
        key = "/".join([*wanted.folders, wanted.name + wanted.ending])
        if key not in self._similar:
            said = meaning(wanted.name)
            shared = islice(self._words.by_shared_words(said), MAX_SAME_NAMED)
            alike = (self._known[n] for n, _ in takewhile(lambda pair: 2 * pair[1] >= len(said), shared))
            near = (pair for pair in alike if not wanted.ending or pair[1].folders == wanted.folders)
            found = [pair for pair in near if overlap(said, meaning(pair[1].name)) >= (0.5 if len(said) > 1 else 1)]
            found.sort(key=lambda pair: -overlap(said, meaning(pair[1].name)))
            place = wanted.folders, wanted.name[:1].lower()
            beside = (self._by_place[place][n] for n in self._typos_at(place).near(wanted.name))
            slips = [pair for pair in beside if is_typo_of(wanted.name, pair[1].name, _SHORTEST_LISTED)]
            self._similar[key] = [pair for pair in slips + found if pair[1].ending == wanted.ending]
        return self._similar[key]

    @cached_property
    def _words(self) -> WordIndex:
        return WordIndex([meaning(name.name) for _, name in self._known])

    def _index_typos(self, place: tuple[tuple[str, ...], str]) -> TypoIndex:
        return TypoIndex(name.name for _, name in self._by_place.get(place, ()))

    @cached_property
    def _by_place(self) -> dict[tuple[tuple[str, ...], str], list[tuple[Known, _Name]]]:
        index: dict[tuple[tuple[str, ...], str], list[tuple[Known, _Name]]] = {}
        for pair in self._known:
            index.setdefault((pair[1].folders, pair[1].name[:1].lower()), []).append(pair)
        return index


def _among_same_named(
    missing: str, wanted: _Name, text: str, same: list[tuple[Known, _Name]], has_anchor: Callable[[str], bool]
) -> Guess:
    ours = [(known, name) for known, name in same if not in_other_edition(missing, known.path)]
    files = {known.file for known, _ in ours}
    signs = {
        "the anchor": {file for file in files if has_anchor(file)},
        "the link's text as its title": {known.file for known, _ in ours if _is_titled(known, wanted, text)},
        "that folder": {known.file for known, name in ours if _in_same_folder(wanted, name)},
    }
    singled_out = {next(iter(found)): sign for sign, found in signs.items() if len(found) == 1}
    if len(singled_out) == 1:
        ((file, sign),) = singled_out.items()
        if all(file in found for found in signs.values() if found):
            return evident(file, f"it has that name and {sign}")
    if len(files) == 1 and any(_could_have_moved(missing, wanted, name) for _, name in ours):
        return evident(files.pop(), "nothing else has that name")
    return listed([*singled_out, *(known.file for known, _ in ours + same)])


def _could_have_moved(missing: str, wanted: _Name, name: _Name) -> bool:
    """Whether a name alone is evidence. The more common the name, the closer the paths must be."""
    lost, gained = set(wanted.folders) - set(name.folders), set(name.folders) - set(wanted.folders)
    telling = [word for word in meaning(wanted.name) - COMMON_NAMES if word.isalpha() and len(word) > 1]
    if wanted.ending:
        # Each post's or month's folder has its own chart.png.
        is_shelved = any(all(meaning(folder) <= _SHELVES for folder in side) for side in (lost, gained))
        is_same = wanted.name.casefold() == name.name.casefold()
        return is_same and (is_shelved if telling else (not lost or not gained) and len(lost | gained) <= 1)
    distance = sum(not folder.isdigit() for folder in lost | gained)
    if not telling:
        return (not lost or not gained) and len(lost | gained) <= 1 and not wanted.name.isdigit()
    # A short route such as /jobs/ may be another program's.
    return len(meaning(wanted.name)) > 1 or distance <= 2 or PAGE_ENDING.search(missing) is not None


def _among_similar(missing: str, wanted: _Name, text: str, similar: list[tuple[Known, _Name]]) -> Guess:
    said = meaning(wanted.name)
    sure: dict[str, str] = {}
    for known, name in similar:
        has = meaning(name.name)
        if in_other_edition(missing, known.path) or any(word.isdigit() for word in said ^ has):
            continue
        if name.folders == wanted.folders and is_typo_of(wanted.name, name.name):
            sure[known.file] = "its name is one letter off"
        elif not wanted.ending and len(meaning(text)) >= 2 and letters(text) == letters(known.title):
            sure[known.file] = "its name is similar, and its title is the link's text"
        elif not wanted.ending and len(said) >= 4 and said == has:
            sure[known.file] = "its name has the same words"
    return evident(*sure.popitem()) if len(sure) == 1 else listed([*sure, *(known.file for known, _ in similar)])


def _is_other_picture(wanted: _Name, name: _Name) -> bool:
    return media_of(wanted.ending) is media_of(name.ending) is Media.IMAGE


def _is_titled(known: Known, wanted: _Name, text: str) -> bool:
    """A title that only repeats the name cannot distinguish files of that name."""
    return bool(text) and letters(text) == letters(known.title) != letters(wanted.name)


def _in_same_folder(wanted: _Name, name: _Name) -> bool:
    """A last folder such as `05` or `images` is in many places."""
    last = "".join(wanted.folders[-1:])
    is_telling = not last.isdigit() and not meaning(last) <= _SHELVES
    return wanted.folders == name.folders or (is_telling and name.folders[-1:] == (last,))
