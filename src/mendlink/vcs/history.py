"""What git's log shows: where files went, how lines were reworded, and when each link was added.

Without git, or a repository, the history is empty; that is never an error.
"""

import datetime as dt
import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from mendlink.model import MendlinkError
from mendlink.vcs.git import git
from mendlink.vcs.renames import LOG_FORMAT, RAW_DIFF, renames_in

MAX_COMMITS = 50_000
MAX_COMMITS_OF_A_FILE = 2_000

# A partial clone would fetch the old files that it lacks.
_NO_NETWORK = ("-c", "protocol.allow=never")
_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative")
_MAX_COMPARED = 20
# Whatever a format, an encoding or a line end may spell in more than one way.
_SPELLING = re.compile(r"[^\t -\[\]-~]|(?<=&)(?:amp|#38);")

NamesIn = Callable[[str], Iterable[str]]


class _Hunk(NamedTuple):
    line: int  # Where it starts in the old file.
    removed: list[str]
    added: list[str]
    new_line: int


class _Commit(NamedTuple):
    date: dt.datetime | None  # None for the first of a shallow clone, which holds everything older.
    hunks: list[_Hunk]
    is_copy: bool  # The file was created here, although `--follow` goes on into a similar one.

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


class LineHistory(NamedTuple):
    """The dates on which a line was added to a file and removed from it, and the number of the file's commits."""

    added: list[dt.datetime | None]
    removed: list[dt.datetime | None]
    commits: int


class GitHistory:
    """That of the checkout at `top`. Paths are absolute, with forward slashes."""

    def __init__(self, top: str, max_commits: int = MAX_COMMITS) -> None:
        self._top, self._max_commits = top, max_commits
        self._commits_of = cache(self._read_commits)
        self._lines_of = lru_cache(maxsize=64)(self._index_lines)

    @cached_property
    def renames(self) -> dict[str, str | None]:
        """Each former path with the file's latest one, or None if it was deleted."""
        # A partial clone lacks the old files to compare, but still shows those that moved unchanged.
        log = self._raw_log() or self._raw_log("--find-renames=100%")
        renames = renames_in(self._uncommitted + log).items()
        return {posixpath.join(self._top, old): new and posixpath.join(self._top, new) for old, new in renames}

    @cached_property
    def former_paths(self) -> set[str]:
        """The keys of `renames`. Finding them compares no files, which is most of git's work."""
        return {posixpath.join(self._top, old) for old in renames_in(self._uncommitted + self._raw_log("--no-renames"))}

    @cached_property
    def _uncommitted(self) -> str:
        return self._git("diff-index", *RAW_DIFF, *_PLAIN, "HEAD")

    def _raw_log(self, *options: str) -> str:
        return self._log(f"--max-count={self._max_commits}", "--topo-order", LOG_FORMAT, *RAW_DIFF, *_PLAIN, *options)

    def rewordings(self, path: str) -> Iterator[Rewording]:
        """Each line that took the place of exactly one other, oldest first."""
        for commit in self._commits_of(path):
            for hunk, following in zip(commit.hunks, [*commit.hunks[1:], None], strict=False):
                old, new = (
                    [line for line in side if any(map(str.isalnum, line))] for side in (hunk.removed, hunk.added)
                )
                if len(old) == len(new) == 1:
                    yield Rewording(old[0], new[0], following is None or following.line > hunk.line + 3)

    def line_history(self, path: str, names_in: NamesIn, wanted: Sequence[str]) -> LineHistory:
        """That of the lines which have a `wanted` name. The file's lines are indexed once for each `names_in`."""
        commits = self._commits_of(path)
        added, removed = (
            [commits[number].date for number in sorted({each for name in wanted for each in index.get(name, ())})]
            for index in self._lines_of(path, names_in)
        )
        return LineHistory(added, removed, len(commits))

    def _index_lines(self, path: str, names_in: NamesIn) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
        """By name, the numbers of the commits that added a line, and of those that removed one."""
        added: defaultdict[str, set[int]] = defaultdict(set)
        removed: defaultdict[str, set[int]] = defaultdict(set)
        for number, commit in enumerate(self._commits_of(path)):
            for index, lines in ((added, commit.added), (removed, commit.removed)):
                for name in chain.from_iterable(map(names_in, lines)):
                    index[name].add(number)
        return added, removed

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
            added = self.line_history(path, _without_spelling, [line]).added
            if added:
                return added[0]
        present: list[_LinkInCommit] = []
        for commit in commits:
            present = _after(present, commit, mentions)
        found = _nearest(present, line, number) or next(iter(present), None)
        return found.date if found else None

    def _read_commits(self, path: str) -> list[_Commit]:
        """Oldest first."""
        name = os.path.relpath(os.path.realpath(path), os.path.realpath(self._top)).replace(os.sep, "/")
        shape = ("--patch", "--unified=0", "--inter-hunk-context=0", "--text", "--format=commit %at %P", *_PLAIN)
        log = self._log(f"--max-count={MAX_COMMITS_OF_A_FILE}", "--follow", *shape, "--", name)
        return list(self._read_patches(log))[::-1]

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


def _without_spelling(line: str) -> list[str]:
    return [_SPELLING.sub("", line)]


def _after(present: list[_LinkInCommit], commit: _Commit, mentions: Callable[[str], list[str]]) -> list[_LinkInCommit]:
    """The links after a commit. An added line takes the date of the removed line that is most like it."""

    def among(lines: list[str], first: int) -> list[_LinkInCommit]:
        numbered = enumerate(lines, first)
        return [_LinkInCommit(text, number, commit.date) for number, line in numbered for text in mentions(line)]

    def shift(number: int) -> int:
        return sum(len(hunk.added) - len(hunk.removed) for hunk in commit.hunks if hunk.line < number)

    added = [mention for hunk in commit.hunks for mention in among(hunk.added, hunk.new_line)]
    staying, reworded = present.copy(), []
    for removed in (mention for hunk in commit.hunks for mention in among(hunk.removed, hunk.line)):
        if (old := _nearest(staying, removed.line, removed.number)) is None:
            continue
        staying.remove(old)
        if added:
            words = set(re.findall(r"\w+", old.line))
            match = max(added[:_MAX_COMPARED], key=lambda new: len(words.intersection(re.findall(r"\w+", new.line))))
            added.remove(match)
            reworded.append(match._replace(date=old.date))
    kept = [mention._replace(number=mention.number + shift(mention.number)) for mention in staying] + reworded
    return [mention._replace(date=commit.date) if commit.is_copy else mention for mention in kept] + added


def _nearest(mentions: list[_LinkInCommit], line: str, number: int) -> _LinkInCommit | None:
    """Numbers only tell equal lines apart: on branches that were merged, they are not exact."""
    same = (mention for mention in mentions if mention.line == line)
    return min(same, key=lambda mention: abs(mention.number - number), default=None)


def _read_hunk(text: str) -> _Hunk:
    head, *lines = text.split("\n")
    removed, added = ([line[1:] for line in lines if line[:1] == mark] for mark in "-+")
    old, new = (int(span[1:].partition(",")[0]) for span in head.split(" ")[:2])
    return _Hunk(old, removed, added, new)


def ever_had(top: str, path: str) -> bool:
    """Whether any commit touched the file, or one in the folder."""
    try:
        return bool(git(*_NO_NETWORK, "rev-list", "--max-count=1", "HEAD", "--", path, folder=top))
    except MendlinkError:
        return False
