"""What a run gives back."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct, field

from mendlink.model.documents import EditScreen, Occurrence, Problem
from mendlink.model.verdicts import Basis, Reason, Redirect, Standing, Verdict


class Link(Struct, frozen=True, gc=False):
    """A resolved URL, what the check found, and every place where it is written.

    `fails` says whether it fails the run. A link that would fail but is let off (it worked a few days ago, or is in the
    baseline) says why in `excuse`. `suggestions` are destinations that the author may have meant, and
    `evident` says that the first of them leaves no doubt.
    A `broken` or `unreachable` link has a `basis`; where that is no proof, `second_sign` may tell what bears it out.
    `rendered` says that the link was put to a browser.
    """

    url: str
    verdict: Verdict
    reason: Reason
    detail: str
    status: int | None
    redirects: tuple[Redirect, ...]
    latency_ms: int | None
    standing: Standing
    occurrences: tuple[Occurrence, ...]
    fails: bool = False
    excuse: str = ""
    suggestions: tuple[str, ...] = ()
    basis: Basis | None = None
    second_sign: str = ""
    evident: bool = False
    rendered: bool = False


class Report(Struct, frozen=True):
    """Every link of a run, fine ones included, in a stable order.

    `notes` say what was detected or assumed; `caveats` are the first of them, those that put the results in doubt.
    `orphans` are crawled pages that only a sitemap names. `built` is the folder that local links were judged by.
    Without one, `built_command` would settle those that the sources leave in doubt. `hints` are the notes that say
    what to do next. `edit_screens` has, by source, the `url` of that screen and the `title` for each post of a CMS.
    """

    links: tuple[Link, ...]
    documents: int = 0
    notes: tuple[str, ...] = ()
    problems: tuple[Problem, ...] = ()
    orphans: tuple[str, ...] = ()
    seconds: float = 0.0
    interrupted: bool = False
    caveats: tuple[str, ...] = ()
    built: str | None = None
    built_command: str = ""
    hints: tuple[str, ...] = ()
    edit_screens: Mapping[str, EditScreen] = {}

    def __hash__(self) -> int:
        return hash((self.links, self.documents, self.seconds))  # Not all fields can be hashed.

    @property
    def failures(self) -> tuple[Link, ...]:
        """The links that fail the run."""
        return tuple(link for link in self.links if link.fails)

    @property
    def counts(self) -> dict[Verdict, int]:
        """The number of links with each verdict."""
        counted = Counter([link.verdict for link in self.links])
        return {verdict: counted[verdict] for verdict in Verdict}

    @property
    def unread(self) -> tuple[str, ...]:
        """The sources that were read in part or not at all, so that links may have gone unseen."""
        return tuple(dict.fromkeys(problem.source for problem in self.problems if problem.incomplete))

    @property
    def unfinished(self) -> bool:
        """Whether the run was stopped, or something that the user asked for was not done in full."""
        return self.interrupted or any(problem.fatal for problem in self.problems)

    @property
    def exit_code(self) -> int:
        """0 if nothing fails, 1 if links fail, 2 if the job was not done. Failing links outrank an input cut short."""
        if self.interrupted or any(problem.fatal and not problem.cut_short for problem in self.problems):
            return 2
        return 1 if self.failures else 2 if self.unfinished else 0


class ShortReport(Report, frozen=True):
    """For output that lists no fine or skipped links: most of those are not among `links`, but only counted."""

    only_counted: Counter[Reason] = field(default_factory=Counter)

    @property
    def counts(self) -> dict[Verdict, int]:
        counts = super().counts
        for reason, count in self.only_counted.items():
            counts[reason.verdict] += count
        return counts


def count_reasons(report: Report) -> Counter[Reason]:
    """The number of links with each reason, in the order in which the reasons first occur."""
    reasons = Counter([link.reason for link in report.links])
    return reasons + report.only_counted if isinstance(report, ShortReport) else reasons
