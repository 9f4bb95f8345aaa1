"""`--since REF`: only what the branch broke fails.

The documents that have changed or that hold failures are read as they were where the branch started, without the
network. Each failing occurrence that can be paired with one there is excused; the others were introduced by the branch.
"""

import contextlib
import functools
import os
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from mendlink.adopt.excuses import excused, with_new_places
from mendlink.extract.formats import HTML, format_of
from mendlink.model import Link, MendlinkError, Note, Occurrence, Report, Scanned, Target
from mendlink.report.places import relative, split_file_url
from mendlink.settings.check import CheckSettings
from mendlink.sources.cms.systems import is_cms
from mendlink.sources.files import absolute, is_within, join, parent
from mendlink.sources.scan import scan
from mendlink.sources.workspace import Workspace
from mendlink.urls import is_web, without_credentials
from mendlink.vcs.changes import changes_since
from mendlink.vcs.checkout import repository_of
from mendlink.vcs.old_tree import OldTree, is_ignored, merge_base, old_tree


class Base(NamedTuple):
    top: str
    commit: str


class _OccurrenceKey(NamedTuple):
    """Identifies an occurrence in both trees: it has no line number, and uses the files' present names."""

    source: str
    spelling: str
    target: str


class _FileNames:
    """Names the files of one tree from its top, and by their present names."""

    def __init__(self, top: str, renames: dict[str, str]) -> None:
        self._top, self._renames = top, renames
        self.name = functools.cache(self._present_name)

    def key(self, occurrence: Occurrence, url: str) -> _OccurrenceKey:
        source = self.name(occurrence.source)
        if local := split_file_url(url):
            # By its spelling, so that a dead relative link stays the same one when its document moves.
            return _OccurrenceKey(source, occurrence.written, self.name(local[0]) + local[1])
        url = without_credentials(url)
        return _OccurrenceKey(source, url, url)

    def _present_name(self, path: str) -> str:
        name = relative(os.path.realpath(path), self._top)
        return self._renames.get(name, name)


def find_base(ref: str, inputs: Sequence[str]) -> Base:
    """What to compare with. Call it before the run, so that an error is reported early."""
    tops = set()
    for given in inputs or [os.curdir]:
        if given == "-" or is_web(given.lower()) or is_cms(given):
            raise MendlinkError(f"--since compares files with their history, and {given} has none; use --baseline")
        path = _real(given)
        top = repository_of(path)
        if top is None:
            raise MendlinkError(f"--since needs git's history, and {given} is not in a git repository; use --baseline")
        if path != top and is_ignored(top, relative(path, top)):
            raise MendlinkError(f"--since needs git's history, and git ignores {given}; use --baseline")
        tops.add(top)
    top, *others = tops
    if others:
        raise MendlinkError("--since works on one git repository at a time, and the inputs are in several")
    return Base(top, merge_base(top, ref))


def keep_changed_only(base: Base, workspace: Workspace) -> Note:
    from mendlink.adopt.affected import keep_affected

    # git names files by their real paths.
    if not all(is_within(folder, base.top) for folder in {parent(path) for path in workspace.paths}):
        return Note("All documents were read, because some are reached through a symbolic link.")
    return keep_affected(workspace, base.top, changes_since(base.top, base.commit))


def apply_since(report: Report, ref: str, inputs: Sequence[str], settings: CheckSettings) -> Report:
    """The report with every failure excused that the branch, uncommitted changes included, did not bring."""
    base = find_base(ref, inputs)
    note = f"Only what broke since {ref} fails (compared with commit {base.commit[:10]})."
    links = report.links
    if report.failures:
        tree, changed = _FileNames(base.top, {}), changes_since(base.top, base.commit).names
        before = [tree.key(occurrence, link.url) for link in report.failures for occurrence in link.occurrences]
        sources = {key.source for key in before}
        # A submodule has no old tree, even if nothing has changed.
        if changed or any(repository_of(join(base.top, source)) != base.top for source in sources):
            with old_tree(base.top, base.commit) as old:
                before = _failures_before(old, base.top, inputs or [os.curdir], settings, sources | changed)
        links = _excuse_old_failures(links, before, tree, ref)
    return replace(report, links=links, notes=(*report.notes, note))


def _failures_before(
    old: OldTree, top: str, inputs: Sequence[str], settings: CheckSettings, names: set[str]
) -> list[_OccurrenceKey]:
    """The web links, and the local links that would have failed, in the old documents that have these names now."""
    tree = _FileNames(old.folder, old.renames)

    def keep_named(workspace: Workspace) -> None:
        # Built pages are all read, since together they tell the site's address.
        workspace.paths = [path for path in workspace.paths if format_of(path) is HTML or tree.name(path) in names]

    def in_old_tree(path: str) -> str:
        real = _real(path)
        return join(old.folder, relative(real, top)) if is_within(real, top) else real

    def may_have_failed(target: Target) -> bool:
        return target.finding is None or target.finding.verdict in settings.fail_on

    wanted = [in_old_tree(path) for path in inputs]
    paths = [path for path in wanted if os.path.exists(path)]
    for former, present in old.renames.items():
        path = join(old.folder, former)
        if _is_among(join(old.folder, present), wanted) and not _is_among(path, paths):
            paths.append(path)
    if not paths:
        return []
    root_dir = settings.root_dir and in_old_tree(settings.root_dir)
    remap = {prefix: in_old_tree(folder) for prefix, folder in settings.remap.items()}
    generator = settings.generator.with_folders(in_old_tree)
    settings = replace(settings, root_dir=root_dir, remap=remap, generator=generator, tracked_only=False)
    # Patterns such as those of `exclude_paths` start from the working folder.
    here = in_old_tree(os.curdir)
    os.makedirs(here, exist_ok=True)
    with contextlib.chdir(here):
        return [
            tree.key(occurrence, target.url)
            for found in scan(paths, settings, keep=keep_named)
            if isinstance(found, Scanned)
            for occurrence, target in zip(found.occurrences, found.targets, strict=True)
            if may_have_failed(target)
        ]


def _real(path: str) -> str:
    return absolute(os.path.realpath(path))


def _is_among(path: str, inputs: list[str]) -> bool:
    return any(is_within(path, given) for given in inputs)


def _excuse_old_failures(
    links: tuple[Link, ...], before: list[_OccurrenceKey], tree: _FileNames, ref: str
) -> tuple[Link, ...]:
    """Pair occurrences that stayed in their file first. What is left may have been moved, or spelled anew."""
    in_place: dict[tuple[str, str], list[_OccurrenceKey]] = {}
    for key in before:
        in_place.setdefault((key.source, key.spelling), []).append(key)
    unpaired: dict[int, list[tuple[Occurrence, str]]] = {}
    for number, link in enumerate(links):
        for occurrence in link.occurrences if link.fails else ():
            key = tree.key(occurrence, link.url)
            if matches := in_place.get((key.source, key.spelling)):
                matches.pop()
            else:
                unpaired.setdefault(number, []).append((occurrence, key.target))

    left = Counter(key.target for matches in in_place.values() for key in matches)
    judged = []
    for number, link in enumerate(links):
        new = []
        for occurrence, target in unpaired.get(number, ()):
            left[target] -= 1
            if left[target] < 0:
                new.append(occurrence)
        if link.fails:
            link = with_new_places(link, new) if new else excused(link, f"No change since {ref} broke it.")
        judged.append(link)
    return tuple(judged)
