"""Which files of the work tree may differ from a commit's."""

from typing import NamedTuple

from mendlink.vcs.git import git, git_bytes

_REGULAR_FILE = ("100644", "100755")


class Changes(NamedTuple):
    """Names start at the checkout's top. `blobs` has the old id of each regular file that git still holds."""

    names: set[str]
    blobs: dict[str, str]
    was_there: set[str]


def changes_since(top: str, commit: str) -> Changes:
    """Committed, staged, unstaged or untracked. A file that was changed and changed back may be among them."""
    # Unlike `git diff`, it looks into a file whose date alone has changed without then writing to the index.
    status = git("status", "--porcelain", "-z", "--no-renames", "-uall", "--ignore-submodules=none", folder=top)
    names = {entry[3:].rstrip("/") for entry in _entries(status)}
    names.update(_entries(git("diff-tree", "-r", "-z", "--name-only", "--no-renames", commit, "HEAD", folder=top)))
    # git does not look at files that are outside a sparse checkout, or that it was told to assume unchanged.
    tags = {entry[2:]: entry[0] for entry in _entries(git("ls-files", "-v", "-z", folder=top))}
    names.update(name for name, tag in tags.items() if tag != "H")
    changes = Changes(names, {}, set())
    for entry in _entries(git("ls-tree", "-r", "-z", commit, folder=top)) if names else ():
        details, _, name = entry.partition("\t")
        if name in names:
            mode, _, blob = details.split()
            changes.was_there.add(name)
            if mode in _REGULAR_FILE and name in tags:
                changes.blobs[name] = blob
    return changes


def read_blob(top: str, blob: str) -> bytes:
    return git_bytes("cat-file", "blob", blob, folder=top)


def _entries(listed: str) -> list[str]:
    return listed.split("\0")[:-1]
