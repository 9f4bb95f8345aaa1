"""Which links a report lists, and in what order."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from mendlink.model import Link, Occurrence, Reason, Report, Verdict

PLACES_OF_A_LINK = 3
_LISTED = {each for each in Reason if each.verdict not in (Verdict.OK, Verdict.SKIPPED)} | {Reason.PERMANENT_REDIRECT}


class Cause(Struct, frozen=True):
    """The links that share a reason and a status."""

    reason: Reason
    status: int | None
    links: list[Link]

    @property
    def fails(self) -> bool:
        return any(link.fails for link in self.links)

    @property
    def title(self) -> str:
        """`not found (404)`, `server error (503)`, `bot wall (403)`, `missing anchor`."""
        label = self.reason.label
        if self.status in (None, 200) or str(self.status) in label:
            return label
        return f"{label.removesuffix(' (5xx)')} ({self.status})"


def is_fine(link: Link) -> bool:
    """Whether it is `ok`, with nothing that the user asked to be told of."""
    return link.verdict is Verdict.OK and link.reason is not Reason.PERMANENT_REDIRECT


def cause_title(reason: Reason | None, status: int | None) -> str:
    return Cause(reason, status, []).title if reason else "not checked yet"


def listed(report: Report, everything: bool) -> list[Link]:
    """The links to list. Fine and skipped ones are only counted, unless `everything` is asked for."""
    if everything:
        return list(report.links)
    return [link for link in report.links if link.reason in _LISTED]


def listed_for_reading(report: Report, everything: bool) -> tuple[list[Link], Counter[str]]:
    """For a report that is read from top to bottom: the links to list, and how many others have each excuse."""
    links = listed(report, everything)
    if everything:
        return links, Counter()
    return [link for link in links if not link.excuse], Counter(link.excuse for link in links if link.excuse)


def first_places(link: Link, everything: bool) -> tuple[Occurrence, ...]:
    """A link in a site's footer is on every page, and would crowd out the other links."""
    # To say that there is one more place would take as much room as to name it.
    is_short = len(link.occurrences) <= PLACES_OF_A_LINK + 1
    return link.occurrences if everything or is_short else link.occurrences[:PLACES_OF_A_LINK]


def by_cause(links: Iterable[Link]) -> list[Cause]:
    """Failing causes first, then unverified ones, then the rest; the most frequent first among each.

    Within a cause the failing links come first, so that a new one is not lost among the excused. Otherwise stable.
    """
    groups: dict[tuple[Reason, int | None], list[Link]] = {}
    for link in sorted(links, key=lambda link: not link.fails):
        # A local page has no status, and a missing anchor is one cause wherever the page is.
        groups.setdefault((link.reason, None if link.status == 200 else link.status), []).append(link)
    causes = [Cause(reason, status, members) for (reason, status), members in groups.items()]
    return sorted(causes, key=_rank)


def _rank(cause: Cause) -> tuple[bool, bool, int]:
    return not cause.fails, cause.reason not in _LISTED, -len(cause.links)
