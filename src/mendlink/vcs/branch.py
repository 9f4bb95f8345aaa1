"""What a branch holds as far as this clone knows, beside what it held when the checkout left it."""

import os
from functools import cached_property

from mendlink.vcs.git import git

# A partial clone would ask its remote for what it lacks.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1"}


class Commit:
    """Paths start at the top of the repository. Raises `MendlinkError` where git cannot read it."""

    def __init__(self, top: str, name: str) -> None:
        self._top, self._name = top, name

    @cached_property
    def paths(self) -> frozenset[str]:
        """Of its files and folders."""
        return frozenset(self._git("ls-tree", "-r", "-t", "-z", "--name-only", self._name).split("\0"))

    def read(self, path: str, limit: int) -> bytes:
        """Raises ValueError past the limit."""
        if int(self._git("cat-file", "-s", f"{self._name}:{path}")) > limit:
            raise ValueError(f"it is larger than the limit of {limit >> 20} MB")
        return os.fsencode(self._git("cat-file", "blob", f"{self._name}:{path}"))

    def merge_base(self) -> "Commit":
        """The one at which HEAD left it, which a shallow clone may lack."""
        return Commit(self._top, self._git("merge-base", self._name, "HEAD"))

    def _git(self, *arguments: str) -> str:
        return git(*arguments, folder=self._top, env=_NO_FETCH)


def tips_of(top: str, remote: str, branch: str) -> list[Commit]:
    """The branch as it was last fetched, and as it is here."""
    refs = (f"refs/remotes/{remote}/{branch}", f"refs/heads/{branch}")
    lines = (line.split(" ", 1) for line in git("show-ref", *refs, folder=top, accept=(0, 1)).splitlines())
    return [Commit(top, name) for name in dict.fromkeys(name for name, ref in lines if ref in refs)]
