"""Finding the documents in a folder, as git would list them."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from mendlink.extract.formats import extension_of, format_of
from mendlink.model import MendlinkError, Problem
from mendlink.sources.files import Files, absolute, ancestors, is_within, join, parent, relative

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

    from mendlink.vcs.index import GitIndex

MAX_FOLDER_DEPTH = 100
MAX_IGNORE_FILE_BYTES = 2**20

_NEVER_WALKED = (".git", ".hg", ".svn")
_NEVER_TRACKED = ("__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache")  # Not worth asking git about.
_OWN_SETTINGS = ("mendlink.toml", ".lycheeignore")
_SIGNS_OF_VENDORING = ("modules.txt", "autoload.php")  # Those of Go and Hugo, and of Composer.
# These are read if their first element says that they are a sitemap, a feed or an export.
MAYBE_FEEDS = (".xml", ".xml.gz", ".wxr", ".rdf")


class ExclusionRules(NamedTuple):
    """Gitignore patterns, and the folder that they start from."""

    folder: str
    patterns: "GitIgnoreSpec"

    def ignores(self, path: str, is_folder: bool) -> bool | None:
        """True if they ignore the path, False if they bring it back, None if none matches."""
        if path == self.folder or not is_within(path, self.folder):
            return None
        return self.patterns.check_file(relative(path, self.folder) + ("/" if is_folder else "")).include


def parse_rules(folder: str, lines: Sequence[str]) -> ExclusionRules:
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        with suppress(ValueError):  # git skips an invalid line too.
            patterns += GitIgnoreSpec.from_lines([line], backend="simple").patterns
    return ExclusionRules(folder, GitIgnoreSpec(patterns, backend="simple"))


class Walker:
    """Walks folders, and keeps count of what it left out."""

    def __init__(
        self, files: Files, exclude_paths: Sequence[str], also_read: Sequence[str] = (), output: str | None = None
    ) -> None:
        self._files = files
        self._output = {absolute(output), absolute(os.path.realpath(output))} if output else ()  # It holds no sources.
        self._exclude_paths, self._also_read = exclude_paths, also_read
        self._index_of = cache(_read_index)
        self._requests: list[ExclusionRules] = []  # `also_read`, for the folder that is being walked.
        self.also_read: set[str] = set()  # The files that are read only because of it.
        self.folders: list[str] = []
        self.problems: list[Problem] = []
        self.other_formats: Counter[str] = Counter()
        self.left_out: dict[str, list[str]] = {}  # Paths, by the reason for it.

    def exclusions(self, top: str) -> list[ExclusionRules]:
        return self._rules_of(self._exclude_paths, top)

    def _rules_of(self, setting: Sequence[str], top: str) -> list[ExclusionRules]:
        """A setting's patterns start from the working folder, and also from a folder that is given."""
        patterns = [pattern.replace("./", "/", pattern.startswith("./")) for pattern in setting]
        return [parse_rules(start, patterns) for start in dict.fromkeys([self._files.working_folder, top]) if patterns]

    def is_excluded(self, path: str, tops: Iterable[str]) -> bool:
        return any(rules.ignores(path, False) for top in tops for rules in self.exclusions(top))

    def leave_out(self, path: str, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(path)

    def count_as_read(self, paths: Iterable[str]) -> None:
        """Takes files out of `other_formats` that were read after all, as a config is."""
        passed = (path for path in set(paths) if parent(path) in self.folders and self._files.is_file(path))
        names = (path.rpartition("/")[2] for path in passed)
        self.other_formats -= Counter(_kind_of(name) for name in names if not format_of(name))

    def walk(self, top: str) -> Iterator[str]:
        """The paths of the documents, sorted by name within each folder."""
        repository = self._files.repository_of(top)
        above = [folder for folder in ancestors(top) if repository and is_within(folder, repository)] or [top]
        names = [(repository, ".git/info/exclude")] if repository else []
        names += [(folder, ".gitignore") for folder in reversed(above)]
        rules = [found for folder, name in names for found in self._rules_in(folder, name)]
        # A folder that was named is read even if it is ignored, as a built site usually is.
        if _is_ignored(top, True, rules) or _is_ignored(join(top, "any-name"), False, rules):
            rules = []
        self._requests = self._rules_of(self._also_read, top)
        return self._walk(top, rules, self.exclusions(top), 0)

    def _walk(
        self, folder: str, rules: list[ExclusionRules], exclusions: list[ExclusionRules], depth: int
    ) -> Iterator[str]:
        listing = self._files.listing(folder)
        if listing.error or depth > MAX_FOLDER_DEPTH:
            cause = listing.error or f"it is nested deeper than the limit of {MAX_FOLDER_DEPTH} folders"
            self.problems.append(Problem(self._files.shown(folder), f"cannot be read: {cause}", fatal=depth == 0))
            return
        self.folders.append(folder)
        if depth and ".gitignore" in listing.files:
            rules = rules + self._rules_in(folder, ".gitignore")
        start = folder.rstrip("/") + "/"
        for name in sorted(listing.files | listing.folders | listing.links):
            path, is_folder = start + name, name in listing.folders
            if name in _NEVER_WALKED or name in _OWN_SETTINGS or path in self._output:
                continue
            is_other = not is_folder and not format_of(name) and not name.lower().endswith(MAYBE_FEEDS)
            is_requested = not is_folder and any(request.ignores(path, False) for request in self._requests)
            if is_other and not is_requested:
                self.other_formats[_kind_of(name)] += 1
            elif any(exclusion.ignores(path, is_folder) for exclusion in exclusions):
                self.leave_out(path, "matched by exclude_paths")
            elif _is_ignored(path, is_folder, rules) and not self._is_tracked(path, name):
                self.leave_out(path, "ignored by git")
            elif name in listing.files:
                if is_requested:
                    self.also_read.add(path)
                yield path
            elif name in listing.links:
                self.leave_out(path, "symbolic links to folders" if is_folder else "symbolic links that lead nowhere")
            elif self._holds_packages(path, name):
                self.leave_out(path, "installed packages")
            else:
                yield from self._walk(path, rules, exclusions, depth + 1)

    def _is_tracked(self, path: str, name: str) -> bool:
        """`.gitignore` does not apply to a file that is in git's index, nor so to the folders above it."""
        top = self._files.repository_of(parent(path))
        if top is None or name in _NEVER_TRACKED or self._holds_packages(path, name):
            return False
        index = self._index_of(top)
        return index is not None and index.holds(relative(path, top))

    def _holds_packages(self, folder: str, name: str) -> bool:
        if name in ("node_modules", "bower_components"):
            return True
        files = self._files.listing(folder).files
        return "pyvenv.cfg" in files or (name in ("vendor", "_vendor") and not files.isdisjoint(_SIGNS_OF_VENDORING))

    def _rules_in(self, folder: str, name: str) -> list[ExclusionRules]:
        text = self._files.text(join(folder, name), MAX_IGNORE_FILE_BYTES)
        lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#")]
        return [parse_rules(folder, lines)] if lines else []


def _read_index(top: str) -> "GitIndex | None":
    from mendlink.vcs.index import GitIndex

    with suppress(MendlinkError):
        return GitIndex(top)
    return None


def _kind_of(name: str) -> str:
    return extension_of(name[1:]) or "no extension"


def _is_ignored(path: str, is_folder: bool, rules: list[ExclusionRules]) -> bool:
    for nearest in reversed(rules):
        if (is_ignored := nearest.ignores(path, is_folder)) is not None:
            return is_ignored
    return False
