"""What git remembers: where files went, how lines were reworded, and when each link was added.

Without git, or a repository, nothing is remembered; that is never an error.
"""

import datetime as dt
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from mendlink.model import MendlinkError
from mendlink.sources.files import absolute, join, relative
from mendlink.sources.git import git
from mendlink.suggest.words import FILLERS, stems

MAX_COMMITS = 50_000
MAX_COMMITS_OF_A_FILE = 2_000

# A partial clone would fetch the old files that it lacks.
_NO_NETWORK = ("-c", "protocol.allow=never")
_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative")
_RAW = ("--raw", "-z", "--no-abbrev", "--find-renames", "--diff-filter=ADR", *_PLAIN)
_ENTRY = re.compile(r":\d+ \d+ (\w+) \w+ (?:R(\d+)\0([^\0]*)|([AD]))\0([^\0]*)\0|commit\0")
_EMPTY_BLOBS = ("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a3")
_SURELY_THE_SAME = 80
_MAX_HEIRS = 20
# Whatever a format, an encoding or a line end may spell in more than one way.
_SPELLING = re.compile(r"[^\t -\[\]-~]|(?<=&)(?:amp|#38);")


class _Entry(NamedTuple):
    """`old` is empty for a file that was added, and `new` for one that was deleted."""

    old: str
    new: str


class _Hunk(NamedTuple):
    line: int  # Where it starts in the old file.
    removed: list[str]
    added: list[str]
    new_line: int


class _Commit(NamedTuple):
    date: dt.datetime | None  # None for the first of a shallow clone, which holds everything older.
    hunks: list[_Hunk]
    is_copy: bool  # The file was born here, although git follows it on into another that it resembles.

    @property
    def removed(self) -> list[str]:
        return [line for hunk in self.hunks for line in hunk.removed]

    @property
    def added(self) -> list[str]:
        return [line for hunk in self.hunks for line in hunk.added]


class _LinkInCommit(NamedTuple):
    line: str
    number: int
    date: dt.datetime | None


class Rewording(NamedTuple):
    """`alone` says that the lines just below stayed as they were."""

    old: str
    new: str
    alone: bool


class Stay(NamedTuple):
    """When a line came into a file and when it left, as often as it did, among so many commits."""

    came: list[dt.datetime | None]
    left: list[dt.datetime | None]
    commits: int


class GitHistory:
    """That of the checkout at `top`. Paths are those of `sources.files`."""

    def __init__(self, top: str, max_commits: int = MAX_COMMITS) -> None:
        self._top, self._max_commits = top, max_commits
        self._commits: dict[str, list[_Commit]] = {}

    @cached_property
    def fates(self) -> dict[str, str | None]:
        """Each name that a file has lost, with its latest name, or None if it was deleted."""
        uncommitted = self._git("diff-index", *_RAW, "HEAD")
        options = (f"--max-count={self._max_commits}", "--topo-order", "--format=tformat:commit", *_RAW)
        # A partial clone lacks the old files to compare, but still shows those that moved unchanged.
        log = self._log(*options) or self._log(*options, "--find-renames=100%")
        fates: dict[str, str | None] = {}
        for entries in _commits_in(uncommitted + log):
            moves = {join(self._top, old): new and join(self._top, new) for old, new in _paired(entries)}
            # The log runs backwards, so what is known already came later.
            fates |= {old: fates.get(new, new) or None for old, new in moves.items() if old not in fates}
        return fates

    def rewordings(self, path: str) -> Iterator[Rewording]:
        """Each line that took the place of exactly one other, oldest first."""
        for commit in self._commits_of(path):
            for hunk, following in zip(commit.hunks, [*commit.hunks[1:], None], strict=False):
                old, new = (
                    [line for line in side if any(map(str.isalnum, line))] for side in (hunk.removed, hunk.added)
                )
                if len(old) == len(new) == 1:
                    yield Rewording(old[0], new[0], following is None or following.line > hunk.line + 3)

    def stay_of(self, path: str, matches: Callable[[str], bool]) -> Stay:
        commits = self._commits_of(path)
        came = [commit.date for commit in commits if any(map(matches, commit.added))]
        return Stay(came, [commit.date for commit in commits if any(map(matches, commit.removed))], len(commits))

    def added_on(self, path: str, written: str, line: str, number: int) -> dt.datetime | None:
        """When the link on this line came into the file. Rewording or moving its line does not make it new."""
        address = _SPELLING.sub("", re.sub(r"(?i)^https?:", "", written.strip().partition("#")[0]).rstrip("/"))
        pattern = re.compile(re.escape(address) + r"/?(?![.,:;!?_~]*[A-Za-z0-9/%=&+@-])")

        def mentions(line: str) -> list[str]:
            plain = _SPELLING.sub("", line) if "/" in line else ""
            return [plain for _ in pattern.finditer(plain)] if plain and address in plain else []

        commits, line = self._commits_of(path), _SPELLING.sub("", line)
        if line and not mentions(line):
            # It is wrapped, escaped or relative to a base, so only its line can be followed.
            came = self.stay_of(path, lambda text: _SPELLING.sub("", text) == line).came
            if came:
                return came[0]
        present: list[_LinkInCommit] = []
        for commit in commits:
            present = _after(present, commit, mentions)
        found = _nearest(present, line, number) or next(iter(present), None)
        return found.date if found else None

    def _commits_of(self, path: str) -> list[_Commit]:
        """Oldest first."""
        if path not in self._commits:
            name = relative(absolute(os.path.realpath(path)), absolute(os.path.realpath(self._top)))
            shape = ("--patch", "--unified=0", "--inter-hunk-context=0", "--text", "--format=commit %at %P", *_PLAIN)
            log = self._log(f"--max-count={MAX_COMMITS_OF_A_FILE}", "--follow", *shape, "--", name)
            self._commits[path] = list(self._read_patches(log))[::-1]
        return self._commits[path]

    def _read_patches(self, log: str) -> Iterator[_Commit]:
        for patch in f"\n{log}".split("\ncommit ")[1:]:
            head, *hunks = patch.split("\n@@ ")
            seconds, *parents = head.partition("\n")[0].split()
            is_dated = seconds.isdigit() and len(seconds) <= 10 and (parents or not self._is_shallow)
            date = dt.datetime.fromtimestamp(int(seconds), dt.UTC) if is_dated else None
            yield _Commit(date, list(map(_read_hunk, hunks)), "\ncopy from " in head)

    @cached_property
    def _is_shallow(self) -> bool:
        return self._git("rev-parse", "--is-shallow-repository") == "true"

    def _log(self, *arguments: str) -> str:
        return self._git("-c", "log.showRoot=true", "log", "--no-show-signature", *arguments)

    def _git(self, *arguments: str) -> str:
        try:
            return git(*_NO_NETWORK, *arguments, folder=self._top, env={"GIT_NO_LAZY_FETCH": "1"})
        except MendlinkError:
            return ""


def _after(present: list[_LinkInCommit], commit: _Commit, mentions: Callable[[str], list[str]]) -> list[_LinkInCommit]:
    """A line that leaves hands its date on to the new line that is most like it."""

    def among(lines: list[str], first: int) -> list[_LinkInCommit]:
        numbered = enumerate(lines, first)
        return [_LinkInCommit(text, number, commit.date) for number, line in numbered for text in mentions(line)]

    def shift(number: int) -> int:
        return sum(len(hunk.added) - len(hunk.removed) for hunk in commit.hunks if hunk.line < number)

    coming = [mention for hunk in commit.hunks for mention in among(hunk.added, hunk.new_line)]
    staying, heirs = present.copy(), []
    for removed in (mention for hunk in commit.hunks for mention in among(hunk.removed, hunk.line)):
        if (leaving := _nearest(staying, removed.line, removed.number)) is None:
            continue
        staying.remove(leaving)
        if coming:
            said = set(re.findall(r"\w+", leaving.line))
            heir = max(coming[:_MAX_HEIRS], key=lambda new: len(said.intersection(re.findall(r"\w+", new.line))))
            coming.remove(heir)
            heirs.append(heir._replace(date=leaving.date))
    kept = [mention._replace(number=mention.number + shift(mention.number)) for mention in staying] + heirs
    return [mention._replace(date=commit.date) if commit.is_copy else mention for mention in kept] + coming


def _nearest(mentions: list[_LinkInCommit], line: str, number: int) -> _LinkInCommit | None:
    """Numbers only tell equal lines apart: on branches that were merged, they are not exact."""
    same = (mention for mention in mentions if mention.line == line)
    return min(same, key=lambda mention: abs(mention.number - number), default=None)


def _read_hunk(text: str) -> _Hunk:
    head, *lines = text.split("\n")
    removed, added = ([line[1:] for line in lines if line[:1] == mark] for mark in "-+")
    old, new = (int(span[1:].partition(",")[0]) for span in head.split(" ")[:2])
    return _Hunk(old, removed, added, new)


def _commits_in(raw: str) -> Iterator[list[_Entry]]:
    entries: list[_Entry] = []
    for found in _ENTRY.finditer(raw):
        blob, score, old, letter, name = found.groups()
        if blob is None:
            yield entries
            entries = []
        elif letter:
            entries.append(_Entry("", name) if letter == "A" else _Entry(name, ""))
        elif not blob.startswith(_EMPTY_BLOBS) and (int(score) >= _SURELY_THE_SAME or _share_a_word(old, name)):
            entries.append(_Entry(old, name))
        else:  # Git pairs any two files that are empty, or mostly the same template.
            entries += [_Entry(old, ""), _Entry("", name)]
    yield entries


def _paired(entries: list[_Entry]) -> Iterator[_Entry]:
    """The files that lost their name. One that was rewritten as it moved is known by keeping its last name."""
    added = [entry.new for entry in entries if not entry.old]
    deleted = Counter(_last_name(entry.old) for entry in entries if not entry.new)
    arrivals = Counter(map(_last_name, added))
    by_name = {_last_name(path): path for path in added}
    for old, new in entries:
        name = _last_name(old)
        if old:
            is_pair = deleted[name] == arrivals[name] == 1 and not name.lower().startswith(
                ("index.", "_index.", "readme")
            )
            yield _Entry(old, new or (by_name[name] if is_pair else ""))


def _last_name(path: str) -> str:
    return path.rpartition("/")[2]


def _share_a_word(one: str, other: str) -> bool:
    first, second = (stems(_last_name(path).partition(".")[0]) - FILLERS for path in (one, other))
    return any(word.isalpha() for word in first & second)
