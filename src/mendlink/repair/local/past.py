"""What git's history says of a page's lines and of a checkout's files, indexed for many questions."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from functools import cache, cached_property
from typing import TYPE_CHECKING

from mendlink.sources.files import ancestors, parent, relative
from mendlink.suggest.names import letters, meaning, overlap

if TYPE_CHECKING:
    from mendlink.vcs.history import GitHistory, LineHistory

_LONGEST_HEADING = 199


class PastFiles:
    """`former` has the paths that files have left. git is asked where those went only if it matters."""

    def __init__(self, history: "GitHistory | None") -> None:
        self._history = history
        self.former = history.former_paths if history else set()
        self.folder_after = cache(self._find_folder_after)

    def latest(self, path: str) -> str | None:
        """Where the file is now that left this path. None if it was deleted, or none did."""
        return self._history.renames.get(path) if self._history and path in self.former else None

    def named(self, name: str) -> list[str]:
        """The former paths with this last name, in any letter case."""
        return self._by_name.get(name.lower(), [])

    def former_paths(self, path: str) -> list[str]:
        return self._by_latest.get(path, [])

    def _find_folder_after(self, folder: str) -> str | None:
        """The one folder that all the files of this one went to."""
        moves = ((relative(old, folder), self.latest(old)) for old in self._by_folder.get(folder, ()))
        folders = {new and new.removesuffix("/" + name) for name, new in moves}
        return folders.pop() if len(folders) == 1 else None

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for old in self.former:
            index[posixpath.basename(old).lower()].append(old)
        return index

    @cached_property
    def _by_latest(self) -> dict[str | None, list[str]]:
        index = defaultdict(list)
        for old in self.former:
            index[self.latest(old)].append(old)
        return index

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        index = defaultdict(list)
        for old in self.former:
            for folder in ancestors(parent(old)):
                index[folder].append(old)
        return index


class PastHeadings:
    """Those of one page. Any short line may have been one."""

    def __init__(self, history: "GitHistory", page: str) -> None:
        self._history, self._page = history, page

    def latest_wording(self, anchor: str) -> str:
        """The letters of the heading with this anchor, after each commit that reworded it."""
        name, done = letters(anchor), -1
        while True:
            rewordings = self._rewordings.get(name, [])
            following = bisect_right(rewordings, done, key=lambda each: each[0])
            if following == len(rewordings):
                return name
            done, name = rewordings[following]

    @cached_property
    def _rewordings(self) -> dict[str, list[tuple[int, str]]]:
        """By the old letters: the place in the order of all rewordings, and the new letters."""
        index = defaultdict(list)
        for number, (old, new, is_alone) in enumerate(self._history.rewordings(self._page)):
            # With its text, a heading may have made way for another section.
            if is_alone or overlap(meaning(old), meaning(new)) >= 0.5:
                index[letters(old)].append((number, letters(new)))
        return index


def heading_history(history: "GitHistory", page: str, anchor: str) -> "LineHistory":
    """That of the lines which have the anchor's letters, or the anchor itself in quotes."""
    return history.line_history(page, _names_in, [letters(anchor), f'"{anchor}"'])


def _names_in(line: str) -> list[str]:
    if line.lstrip().startswith("[") or len(line) > _LONGEST_HEADING:
        return []
    return [letters(line), *(f'"{quoted}"' for quoted in line.split('"')[1:-1])]
