"""Broken links that need not be: those in test data, and those in a file that a site includes in a page."""

import re
from collections.abc import Sequence

from mendlink.model import Target, Verdict
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.resolver import Resolver

# A folder of tests may hold prose about them, but its pages and lists are their input.
_TEST_DATA = re.compile(
    r"/(?:test[-_]?data|_*fixtures_*|src/test/resources)/(?!(?:.*/)?README)"
    r"|/(?:_*tests?_*|[a-z]+Test)/.*\.(?:html?|css|svg|txt|csv|xml|ipynb)$"
)


def is_test_data(name: str) -> bool:
    """`name` starts with `/`, at the folder that was given."""
    return _TEST_DATA.search(name) is not None


def as_test_data(targets: list[Target]) -> list[Target]:
    finding = evidence.IN_TEST_DATA.finding()
    return [Target(each.url, finding) if _is(each, Verdict.BROKEN) else each for each in targets]


def as_included(resolvers: Sequence[Resolver], path: str, links: list[str], targets: list[Target]) -> list[Target]:
    """A changelog may have links that work only in the page of the documentation that includes it."""

    def reconsidered(link: str, target: Target) -> Target:
        for resolver in resolvers if _is(target, Verdict.BROKEN) else ():
            for page in resolver.site.including_pages.get(path, ()):
                if _is(resolver.resolve(page, link), Verdict.OK):
                    doubt = evidence.RIGHT_WHERE_INCLUDED.named(resolver.site.files.shown(page))
                    return Target(target.url, doubt.finding())
        return target

    return list(map(reconsidered, links, targets))


def _is(target: Target, verdict: Verdict) -> bool:
    return target.finding is not None and target.finding.verdict is verdict
