"""Documents that are not written to be read where they lie: test data, and files that a site includes in a page."""

import re
from typing import TYPE_CHECKING

from mendlink.model import Finding, Reason, Target, Verdict
from mendlink.sources.project import ADVICE

if TYPE_CHECKING:
    from mendlink.sources.workspace import Workspace

# A folder of tests may hold prose about them, but its pages and lists are their input.
_TEST_DATA = re.compile(
    r"/(?:test[-_]?data|_*fixtures_*)/(?!(?:.*/)?README)|/(?:_*tests?_*|[a-z]+Test)/.*\.(?:html?|css|svg|txt|csv|xml|ipynb)$"
)
_IN_TEST_DATA = Finding(Reason.OUTSIDE_PROJECT, "It is in test data, whose links need not work; name it to check it.")


def is_test_data(name: str) -> bool:
    """`name` starts with `/`, at the folder that was given."""
    return _TEST_DATA.search(name) is not None


def as_test_data(targets: list[Target]) -> list[Target]:
    return [Target(target.url, _IN_TEST_DATA) if _is_broken(target) else target for target in targets]


def as_included(workspace: "Workspace", path: str, links: list[str], targets: list[Target]) -> list[Target]:
    """A changelog may have links that work only in the page of the documentation that includes it."""
    if not any(map(_is_broken, targets)):
        return targets
    pages = [(site, page) for site in workspace.generators for page in site.pages_that_include(path)]

    def reconsidered(link: str, target: Target) -> Target:
        for site, page in pages if _is_broken(target) else ():
            finding = site.resolve(page, link).finding
            if finding and finding.verdict is Verdict.OK:
                detail = f"It is right in {workspace.files.shown(page)}, which includes this file{ADVICE}"
                return Target(target.url, Finding(Reason.GENERATED, detail))
        return target

    return list(map(reconsidered, links, targets))


def _is_broken(target: Target) -> bool:
    return target.finding is not None and target.finding.verdict is Verdict.BROKEN
