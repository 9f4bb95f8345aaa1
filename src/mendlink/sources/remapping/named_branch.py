"""A link to a branch that fails in the work tree: the checkout may only be behind that branch."""

from collections.abc import Callable, Iterable
from functools import cache
from urllib.parse import unquote

from mendlink.extract.formats import MAX_DOCUMENT_BYTES
from mendlink.model import MendlinkError, Target
from mendlink.settings.check import CheckSettings
from mendlink.sources.files import Files, relative
from mendlink.sources.remapping.local_copy import LocalCopy
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.location import has_anchors
from mendlink.urls.fragments import anchor_of, has_anchor
from mendlink.vcs.branch import Commit, tips_of


class NamedBranches:
    """`anchors_in(top, path, data)` gives the anchors that a file would have with this content."""

    def __init__(
        self, files: Files, settings: CheckSettings, anchors_in: Callable[[str, str, bytes], Iterable[str]]
    ) -> None:
        self._files, self._settings, self._anchors_in = files, settings, anchors_in
        self._tips, self._merge_base, self._anchors = cache(tips_of), cache(Commit.merge_base), cache(self._read)

    def reconsidered(self, url: str, copy: LocalCopy, failure: Target) -> Target | None:
        """The failure stands if the branch lacks the target too, or this checkout took it away. None asks the host."""
        top, path, remote = copy.root, copy.location.path, self._files.remote_of(copy.root)
        with_anchor = has_anchors(path) and not copy.is_text and self._settings.checks_anchor(url)
        anchor = anchor_of(url.partition("#")[2]) if with_anchor and self._settings.anchors else None

        def holds(commit: Commit) -> bool:
            if relative(path, top) not in commit.paths:
                return False
            name = anchor and unquote(anchor).lower().removeprefix("user-content-")
            return not name or has_anchor(self._anchors(commit, top, path), name)

        try:
            if tips := self._tips(top, remote.name, copy.branch) if remote else []:
                is_behind = any(holds(tip) and not holds(self._merge_base(tip)) for tip in tips)
                return Target(url, evidence.ONLY_IN_BRANCH.named(copy.branch).finding()) if is_behind else failure
        except (MendlinkError, ValueError):
            pass
        return Target(url, evidence.UNREAD_BRANCH.named(copy.branch).finding()) if self._settings.offline else None

    def _read(self, commit: Commit, top: str, path: str) -> frozenset[str]:
        data = commit.read(relative(path, top), MAX_DOCUMENT_BYTES)
        return frozenset(map(str.lower, self._anchors_in(top, path, data)))
