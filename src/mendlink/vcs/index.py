"""The files that git holds: those that are committed or staged."""

import posixpath

from mendlink.vcs.git import git


class GitIndex:
    """Names start at the top of the checkout. Raises `MendlinkError` if git cannot be asked."""

    def __init__(self, top: str) -> None:
        self._entries = set(git("ls-files", "-z", folder=top).split("\0")) - {""}
        parents = {name.rpartition("/")[0] for name in self._entries}
        self._folders = {"", *parents, *(folder for name in parents for folder in _folders_above(name))}

    def holds(self, name: str) -> bool:
        """A submodule or a symbolic link is one entry, which stands for all that is below it."""
        return name in self._entries or name in self._folders or not self._entries.isdisjoint(_folders_above(name))


def _folders_above(name: str) -> list[str]:
    folders = []
    while name := posixpath.dirname(name):
        folders.append(name)
    return folders
