"""The "did you mean" of `check`."""

from msgspec.structs import replace

from mendlink.model import Link, Reason, Report
from mendlink.repair.local.search import is_broken_locally
from mendlink.repair.local.targets import local_targets
from mendlink.sources.files import absolute
from mendlink.sources.workspace import Workspace

# A check must stay quick, so it searches less far than `fix` does.
MAX_SEARCHES = 300
MAX_COMMITS = 200
MAX_SUGGESTIONS = 3


def with_suggestions(report: Report, workspace: Workspace) -> Report:
    """Each suggestion is written as the link's first occurrence would need it."""
    targets = local_targets(workspace, max_commits=MAX_COMMITS, thorough=False)
    hopeless: set[str] = set()
    searches = 0

    def hinted(link: Link) -> Link:
        nonlocal searches
        page = link.url.partition("#")[0]
        if searches == MAX_SEARCHES or page in hopeless:
            return link
        path = absolute(link.occurrences[0].source)
        if path not in workspace.contents:
            return link
        searches += 1
        guess = targets.guess(path, link.occurrences[0], link.url, link.reason)
        if not guess.candidates and link.reason is Reason.MISSING_FILE:
            hopeless.add(page)
        return replace(link, suggestions=guess.candidates[:MAX_SUGGESTIONS], evident=bool(guess.reason))

    links = (hinted(link) if link.fails and is_broken_locally(link) else link for link in report.links)
    return replace(report, links=tuple(links))
