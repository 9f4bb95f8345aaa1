"""Broken links that need not be: those in test data, in a file that a site includes in a page, or for a tooltip."""

import re
from collections.abc import Callable, Sequence

from mendlink.extract.positions import Lines
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Occurrence, Reason, Target, Verdict
from mendlink.sources.resolving import evidence
from mendlink.sources.resolving.resolver import Resolver

# A folder of tests may hold prose about them, but its pages and lists are their input.
_TEST_DATA = lazy_regex(
    r"/(?:test[-_]?data|_*fixtures_*|src/test/resources)/(?!(?:.*/)?README)"
    r"|/(?:_*tests?_*|[a-z]+Test)/.*\.(?:html?|css|svg|txt|csv|xml|ipynb)$"
)

# https://allcontributors.org/docs/en/emoji-key
_CONTRIBUTION = (
    r"#(?:a11y|audio|blog|bug|business|code|content|data|design|doc|eventOrganizing|example|financial|fundingFinding"
    r"|ideas|infra|maintenance|mentoring|platform|plugin|projectManagement|promotion|question|research|review|security"
    r"|talk|test|tool|translation|tutorial|userTesting|video)-."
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


def without_tooltips(
    occurrences: Sequence[Occurrence], targets: list[Target], read_text: Callable[[], str]
) -> list[Target]:
    """In a table of contributors, an emoji links to `#maintenance-ann` only so that it can have a `title`."""
    doubtful = [n for n, each in enumerate(targets) if each.finding and each.finding.reason is Reason.MISSING_ANCHOR]
    in_page = [n for n in doubtful if occurrences[n].written.startswith("#")]
    if not in_page:
        return targets
    lines, targets = Lines(read_text()), targets.copy()
    start, end = (lines.text.find(f"ALL-CONTRIBUTORS-LIST:{mark}") for mark in ("START", "END"))
    first, last = (lines.position(start)[0], lines.position(end)[0]) if 0 <= start < end else (0, 0)
    for number in in_page:
        at = occurrences[number]
        is_emoji = re.fullmatch(r"\W+|:[\w+-]+:", at.text)
        if first <= at.line <= last or (is_emoji and re.match(_CONTRIBUTION, at.written)):
            targets[number] = Target(targets[number].url, evidence.TOOLTIP.finding())
    return targets


def _is(target: Target, verdict: Verdict) -> bool:
    return target.finding is not None and target.finding.verdict is verdict
