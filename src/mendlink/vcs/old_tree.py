"""The tree that a branch started from. All work is done on a private index, so the user's is never touched."""

import contextlib
import os
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from mendlink.model import MendlinkError
from mendlink.vcs.git import git, is_shallow
from mendlink.vcs.renames import RAW_DIFF, renames_in

_UNSHALLOW = "this is a shallow clone; run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"
_WHOLE_INDEX = ("-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false", "-c", "core.longpaths=true")


class OldTree(NamedTuple):
    folder: str
    renames: dict[str, str]  # A file's path then, to its path now; both from the top, with forward slashes.


def merge_base(top: str, ref: str) -> str:
    """The commit at which HEAD left `ref`."""
    commit = _commit(top, ref)
    if not commit:
        if _commit(top, f"origin/{ref}"):
            advice = f"did you mean origin/{ref}?"
        else:
            advice = _UNSHALLOW if is_shallow(top) else "check its spelling, or fetch it"
        raise MendlinkError(f"--since {ref}: git knows no such branch, tag or commit; {advice}")
    if base := git("merge-base", commit, "HEAD", folder=top, accept=(0, 1)):
        return base
    why = f": {_UNSHALLOW}" if is_shallow(top) else ""
    raise MendlinkError(f"--since {ref}: it has no history in common with HEAD{why}")


def is_ignored(top: str, path: str) -> bool:
    """Whether git keeps no history of a path, on purpose."""
    return bool(git("--no-literal-pathspecs", "check-ignore", "--", f"./{path}", folder=top, accept=(0, 1, 128)))


@contextlib.contextmanager
def old_tree(top: str, commit: str) -> Iterator[OldTree]:
    """A commit's files in a temporary folder. `git archive` would leave out those marked `export-ignore`."""
    with tempfile.TemporaryDirectory(prefix="mendlink-", ignore_cleanup_errors=True) as scratch:
        scratch = os.path.realpath(scratch)
        folder = os.path.join(scratch, "tree", os.path.basename(top)).replace(os.sep, "/")
        env = {"GIT_INDEX_FILE": os.path.join(scratch, "index")}
        os.makedirs(folder)
        # It marks the top, from which `/` is resolved, and gives the old tree the same remote and branches.
        with open(os.path.join(folder, ".git"), "wb") as marker:
            marker.write(os.fsencode(f"gitdir: {git('rev-parse', '--absolute-git-dir', folder=top)}\n"))
        git(*_WHOLE_INDEX, "read-tree", commit, folder=top, env=env)
        git(*_WHOLE_INDEX, "checkout-index", "--all", "--force", f"--prefix={folder}/", folder=top, env=env)
        yield OldTree(folder, _renames(top, scratch, env))


def _commit(top: str, ref: str) -> str:
    name = f"{ref}^{{commit}}"
    return git("rev-parse", "--verify", "--quiet", "--end-of-options", name, folder=top, accept=(0, 1, 128))


def _renames(top: str, scratch: str, env: dict[str, str]) -> dict[str, str]:
    """Between the private index and the work tree, so that a move counts whether or not git was told of it."""
    objects = os.path.join(scratch, "objects")
    os.mkdir(objects)
    announce = ("add", "--intent-to-add", "--ignore-removal", "--ignore-errors", ".")
    git(*_WHOLE_INDEX, *announce, folder=top, env=env | {"GIT_OBJECT_DIRECTORY": objects}, accept=(0, 1))
    compare = ("diff-files", *RAW_DIFF, "--ita-invisible-in-index", "--ignore-submodules")
    return {old: new for old, new in renames_in(git(*_WHOLE_INDEX, *compare, folder=top, env=env)).items() if new}
