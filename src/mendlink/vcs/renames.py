"""Which file became which, read from git's raw diffs. No I/O."""

import posixpath
import re
from collections import Counter

from mendlink.suggest.words import FILLERS, stems

# The options that make `git log` and the `git diff` commands print what `renames_in` reads.
RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--find-renames", "--diff-filter=ADR")
LOG_FORMAT = "--format=tformat:commit"

_CHANGE = re.compile(r":\d+ \d+ (\w+) \w+ (?:R(\d+)\0([^\0]*)|([AD]))\0([^\0]*)\0|commit\0")
_EMPTY_BLOBS = ("e69de29bb2d1d6434b8b29ae775ad8c2e48c5391", "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a3")
_SURE_SIMILARITY = 80


def renames_in(raw: str) -> dict[str, str | None]:
    """Each former path with the file's latest one, or None if it was deleted. `raw` has the newest commit first."""
    latest: dict[str, str | None] = {}
    commits: list[list[re.Match[str]]] = [[]]
    for change in _CHANGE.finditer(raw):
        if change[1]:
            commits[-1].append(change)
        else:
            commits.append([])
    for renames in map(_renames_of_commit, commits):
        latest |= {old: new and latest.get(new, new) for old, new in renames.items() if old not in latest}
    return latest


def _renames_of_commit(changes: list[re.Match[str]]) -> dict[str, str | None]:
    renames: dict[str, str | None] = {}
    added, deleted = [], []
    for blob, score, old, status, path in (change.groups() for change in changes):
        # git pairs any two files that are empty, or mostly the same template.
        if old and not blob.startswith(_EMPTY_BLOBS) and (int(score) >= _SURE_SIMILARITY or _share_a_word(old, path)):
            renames[old] = path
        else:
            added += [path] if status != "D" else []
            deleted += [old or path] if status != "A" else []
    # A file that was rewritten as it moved is recognised by its name, if no other has that.
    by_name = {posixpath.basename(path): path for path in added}
    uses = Counter(map(posixpath.basename, added + deleted))
    for old in deleted:
        name = posixpath.basename(old)
        is_unique = uses[name] == 2 and not name.lower().startswith(("index.", "_index.", "readme"))
        renames[old] = by_name.get(name) if is_unique else None
    return renames


def _share_a_word(one: str, other: str) -> bool:
    first, second = (stems(posixpath.basename(path).partition(".")[0]) - FILLERS for path in (one, other))
    return any(word.isalpha() for word in first & second)
