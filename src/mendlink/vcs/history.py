"""What git's log shows: where files went, how lines were reworded, and when each link was added.

Without git, or a repository, the history is empty; that is never an error.
"""

import datetime as dt
import os
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import NamedTuple

from mendlink.model import MendlinkError
from mendlink.vcs.commits import Commit, read_hunk
from mendlink.vcs.git import git
from mendlink.vcs.link_history import LinkHistory, address_of, count_in, without_spelling
from mendlink.vcs.renames import LOG_FORMAT, RAW_DIFF, renames_in

MAX_COMMITS = 50_000
MAX_COMMITS_OF_A_FILE = 2_000

# A partial clone would fetch the old files that it lacks.
_NO_NETWORK = ("-c", "protocol.allow=never")
_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv", "--no-relative")

NamesIn = Callable[[str], Iterable[str]]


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
        self._links_of = lru_cache(maxsize=64)(lambda path: LinkHistory(self._commits_of(path)))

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
        address, line = address_of(written), without_spelling(line)
        if line and not count_in(line, address):
            # It is wrapped, escaped or relative to a base, so only its line can be followed.
            added = self.line_history(path, _without_spelling, [line]).added
            if added:
                return added[0]
        return self._links_of(path).added_on(address, line, number)

    def _read_commits(self, path: str) -> list[Commit]:
        """Oldest first."""
        name = os.path.relpath(os.path.realpath(path), os.path.realpath(self._top)).replace(os.sep, "/")
        shape = ("--patch", "--unified=0", "--inter-hunk-context=0", "--text", "--format=commit %at %P", *_PLAIN)
        log = self._log(f"--max-count={MAX_COMMITS_OF_A_FILE}", "--follow", *shape, "--", name)
        return list(self._read_patches(log))[::-1]

    def _read_patches(self, log: str) -> Iterator[Commit]:
        for patch in f"\n{log}".split("\ncommit ")[1:]:
            head, *hunks = patch.split("\n@@ ")
            seconds, *parents = head.partition("\n")[0].split()
            is_dated = seconds.isdigit() and len(seconds) <= 10 and (parents or not self._is_shallow)
            date = dt.datetime.fromtimestamp(int(seconds), dt.UTC) if is_dated else None
            yield Commit(date, list(map(read_hunk, hunks)), "\ncopy from " in head)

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
    return [without_spelling(line)]


def ever_had(top: str, path: str) -> bool:
    """Whether any commit touched the file, or one in the folder."""
    try:
        return bool(git(*_NO_NETWORK, "rev-list", "--max-count=1", "HEAD", "--", path, folder=top))
    except MendlinkError:
        return False
