"""Following each use of an address through the commits of one file, to learn when it was added."""

import datetime as dt
import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from mendlink.vcs.commits import Commit

_MAX_COMPARED = 20
# Whatever a format, an encoding or a line end may spell in more than one way.
_SPELLING = re.compile(r"[^\t -\[\]-~]|(?<=&)(?:amp|#38);")
_END_OF_ADDRESS = re.compile(r"/?(?![.,:;!?_~]*[A-Za-z0-9/%=&+@-])")
_WORD = re.compile(r"[A-Za-z0-9]+")
_LATER_WORD = re.compile(r"(?<=[^A-Za-z0-9])[A-Za-z0-9]+")


class _ChangedLine(NamedTuple):
    text: str
    number: int
    commit: int  # Its place among the file's commits.
    is_added: bool


class _Mention(NamedTuple):
    line: str
    number: int
    date: dt.datetime | None


def without_spelling(text: str) -> str:
    return _SPELLING.sub("", text)


def address_of(written: str) -> str:
    """What stays the same when a link gets another scheme, fragment or final slash."""
    return without_spelling(re.sub(r"(?i)^https?:", "", written.strip().partition("#")[0]).rstrip("/"))


def count_in(line: str, address: str) -> int:
    """How often the line has this address, and not just a longer one."""
    count, start = 0, 0 if "/" in line else len(line) + 1
    while (at := line.find(address, start)) >= 0:
        end = _END_OF_ADDRESS.match(line, at + len(address))
        count, start = count + bool(end), max(end.end() if end else 0, at + 1)
    return count


class LinkHistory:
    """`commits` are oldest first. Their lines are indexed by word, since a file may have thousands of links to date."""

    def __init__(self, commits: list[Commit]) -> None:
        self._commits = commits
        self._copies = {place for place, commit in enumerate(commits) if commit.is_copy}
        self._lines = [
            _ChangedLine(without_spelling(text), number, place, is_added)
            for place, commit in enumerate(commits)
            for hunk in commit.hunks
            for is_added, lines, first in ((True, hunk.added, hunk.new_line), (False, hunk.removed, hunk.line))
            for number, text in enumerate(lines, first)
            if "/" in text
        ]
        self._by_word: defaultdict[str, list[_ChangedLine]] = defaultdict(list)
        for line in self._lines:
            for word in set(_WORD.findall(line.text)):
                self._by_word[word].append(line)
        self._present = cache(self._follow)

    def added_on(self, address: str, line: str, number: int) -> dt.datetime | None:
        present = self._present(address)
        found = _nearest(present, line, number) or next(iter(present), None)
        return found.date if found else None

    def _follow(self, address: str) -> list[_Mention]:
        """Its mentions after the last commit."""
        # A word at the very start of the address may be the end of a longer one in the line.
        with_word = (self._by_word.get(word, []) for word in _LATER_WORD.findall(address))
        lines = [
            line for line in min(with_word, key=len, default=self._lines) for _ in range(count_in(line.text, address))
        ]
        by_commit: defaultdict[int, list[_ChangedLine]] = defaultdict(list)
        for line in lines:
            by_commit[line.commit].append(line)
        # The other commits only move its lines, and numbers only tell equal lines apart.
        added = [line.text for line in lines if line.is_added]
        has_equal_lines = len(set(added)) < len(added)
        present: list[_Mention] = []
        for place in range(len(self._commits)) if has_equal_lines else sorted({*by_commit, *self._copies}):
            present = _after(present, self._commits[place], by_commit.get(place, []), renumber=has_equal_lines)
        return present


def _after(present: list[_Mention], commit: Commit, lines: list[_ChangedLine], *, renumber: bool) -> list[_Mention]:
    """The mentions after a commit. An added line takes the date of the removed line that is most like it."""

    def moved(mention: _Mention) -> _Mention:
        shift = sum(len(hunk.added) - len(hunk.removed) for hunk in commit.hunks if hunk.line < mention.number)
        return mention._replace(number=mention.number + shift)

    added = [_Mention(line.text, line.number, commit.date) for line in lines if line.is_added]
    staying, reworded = present.copy(), []
    for removed in (line for line in lines if not line.is_added):
        if (old := _nearest(staying, removed.text, removed.number)) is None:
            continue
        staying.remove(old)
        if added:
            words = set(re.findall(r"\w+", old.line))
            match = max(added[:_MAX_COMPARED], key=lambda new: len(words.intersection(re.findall(r"\w+", new.line))))
            added.remove(match)
            reworded.append(match._replace(date=old.date))
    kept = [*(map(moved, staying) if renumber else staying), *reworded]
    return [mention._replace(date=commit.date) if commit.is_copy else mention for mention in kept] + added


def _nearest(mentions: list[_Mention], line: str, number: int) -> _Mention | None:
    """Numbers only tell equal lines apart: on branches that were merged, they are not exact."""
    same = (mention for mention in mentions if mention.line == line)
    return min(same, key=lambda mention: abs(mention.number - number), default=None)
