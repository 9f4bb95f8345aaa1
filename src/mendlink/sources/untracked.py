"""`tracked_only`: links that work on this machine, but to files that nobody who clones will have."""

import os

from mendlink.model import MendlinkError, Problem, Target, Verdict
from mendlink.sources.files import Files, is_within, parent, path_in, relative
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.model import SiteModel
from mendlink.vcs.index import GitIndex


class UntrackedFiles:
    def __init__(self, files: Files, paths: list[str]) -> None:
        self._files = files
        self._indexes: dict[str | None, GitIndex] = {}
        self.problems: list[Problem] = []
        for top in dict.fromkeys(files.repository_of(parent(path)) for path in paths):
            try:
                if top is None:
                    raise MendlinkError("it needs git, and not all inputs are in a git repository")
                self._indexes[top] = GitIndex(top)
            except MendlinkError as error:
                self.problems.append(Problem("tracked_only", str(error), fatal=True, incomplete=False))

    def reconsidered(self, site: SiteModel, source: str, targets: list[Target]) -> list[Target]:
        """A document that is not in git is no part of the commit, so its links are left as they are."""
        top = self._files.repository_of(parent(source))
        index = self._indexes.get(top)
        if top is None or index is None or not index.holds(relative(source, top)):
            return targets

        def reconsidered(target: Target) -> Target:
            if not target.url.startswith("file:") or not target.finding or target.finding.verdict is not Verdict.OK:
                return target
            file = path_in(target.url)
            # A redirect or a generated page is `ok` without a file.
            if not is_within(file, top) or index.holds(relative(file, top)) or not os.path.exists(file):
                return target
            if site.generator and site.project.why_absent(file):
                return target
            return Target(target.url, evidence.UNTRACKED.finding(self._files.shown(file)))

        return list(map(reconsidered, targets))
