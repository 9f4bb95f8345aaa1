"""When a link was written."""

import datetime as dt
from collections.abc import Mapping

from mendlink.model import Link, Occurrence
from mendlink.repair.documents import EditableFiles
from mendlink.repair.local.search import LocalTargets
from mendlink.repair.plan import Case
from mendlink.sources.workspace import Workspace
from mendlink.vcs.history import MAX_COMMITS


class LinkDates:
    """A link has its document's date, else that of the commit that added it. `stated` are the dates by source."""

    def __init__(self, stated: Mapping[str, dt.datetime], workspace: Workspace | None) -> None:
        self._stated = stated
        self._files = workspace and EditableFiles(
            workspace, LocalTargets(workspace, max_commits=MAX_COMMITS, thorough=False)
        )

    def of(self, link: Link, at: Occurrence) -> dt.datetime | None:
        if at.source in self._stated or not self._files or not (path := self._files.path_of(at.source)):
            return self._stated.get(at.source)
        return self._files.date_of(Case(link, at, path))
