"""The report for a person at a terminal."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from mendlink.model import SITE_IS_GONE, EditScreen, Link, Reason, Report, Verdict
from mendlink.report import phrases
from mendlink.report.grouping import by_cause, first_places, listed_for_reading
from mendlink.report.hints import next_steps
from mendlink.report.places import place
from mendlink.report.text import counted, printable

MAX_PLACES = 20
MAX_EXAMPLES = 3
_MAX_WRITTEN = 300
_MAX_ALIGNED = 48

# These reasons apply to a whole host, not to one page.
_OF_THE_HOST = {Reason.DNS, Reason.REFUSED, Reason.TIMEOUT, Reason.TLS, *SITE_IS_GONE}
_OF_THE_HOST |= {Reason.TLS_EXPIRED, Reason.TLS_WRONG_HOST, Reason.TLS_UNTRUSTED}
_STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}


def render(report: Report, *, everything: bool, color: bool = False) -> Iterable[str]:
    return (line + "\n" for line in _Writer(everything, color, report.edit_screens).lines(report))


class _Writer:
    def __init__(self, everything: bool, color: bool, edit_screens: Mapping[str, EditScreen]) -> None:
        self._everything, self._color, self._edit_screens = everything, color, edit_screens

    def lines(self, report: Report) -> Iterator[str]:
        links, excuses = listed_for_reading(report, self._everything)
        failing = [link for link in links if link.fails]
        warnings = [link for link in links if phrases.severity(link) == "warning"]
        doubtful = [link for link in links if phrases.severity(link) == "note"]
        if notes := [note for note in report.notes if note not in report.hints]:
            yield from (self._paint(note, "yellow" if note in report.caveats else "dim") for note in notes)
            yield ""
        yield from self._quiet([link for link in links if phrases.severity(link) == "none"])
        yield from self._unverified([link for link in doubtful if link.reason is not Reason.DRIFTED])
        yield from self._drifted([link for link in doubtful if link.reason is Reason.DRIFTED])
        yield from self._orphans(report.orphans)
        yield from self._excused(excuses)
        yield from self._warnings(warnings)
        for group in _grouped(failing):
            yield from self._group(group, "red")
        for problem in report.problems:
            label = self._paint("error:", "bold", "red") if problem.fatal else self._paint("warning:", "yellow")
            yield f"{label} {printable(problem.source)}: {printable(problem.message)}"
        if report.problems:
            yield ""
        yield from self._summary(report, failing)

    def _group(self, links: list[Link], hue: str) -> Iterator[str]:
        """The places first, where editors look for them, and what they have in common below."""
        occurrences = [occurrence for link in links for occurrence in link.occurrences]
        shown = [occurrence for link in links for occurrence in first_places(link, self._everything)]
        shown = shown if self._everything else shown[:MAX_PLACES]
        places = [printable(place(occurrence)) for occurrence in shown]
        width = min(max(map(len, places), default=0), _MAX_ALIGNED)
        last_in = {occurrence.source: occurrence for occurrence in shown}
        for where, occurrence in zip(places, shown, strict=True):
            written = phrases.clipped(occurrence.written, _MAX_WRITTEN) or "(empty)"
            yield f"{self._paint(where, 'bold')}{' ' * (width - len(where))}  {self._paint(written, 'cyan')}"
            if occurrence is last_in[occurrence.source] and (screen := self._edit_screens.get(occurrence.source)):
                yield self._paint(f"  {phrases.edit_screen(screen)}", "dim")
        if len(shown) < len(occurrences):
            yield self._paint(phrases.more_places(list((Counter(occurrences) - Counter(shown)).elements())), "dim")
        link = links[0]
        if not occurrences:
            yield self._paint(link.url, "cyan")
        yield f"  {self._paint(f'{phrases.outcome(link)}:', hue)} {printable(link.detail)}"
        if link.reason is Reason.DRIFTED:
            yield from (f"  The copy from then: {self._paint(copy, 'green')}" for copy in link.suggestions)
        elif link.suggestions:
            yield f"  Did you mean {' or '.join(self._paint(other, 'green') for other in link.suggestions)}?"
        if link.excuse:
            yield self._paint(f"  {link.excuse}", "dim")
        yield ""

    def _excused(self, excuses: Counter[str]) -> Iterator[str]:
        if excuses:
            yield self._paint(f"Excused: {counted(excuses.total(), 'link')}; --all lists them", "yellow")
            yield from (self._paint(f"  {count:,} × {excuse}", "dim") for excuse, count in excuses.most_common())
            yield ""

    def _warnings(self, links: list[Link]) -> Iterator[str]:
        if not links:
            return
        yield self._paint(f"Warnings, which do not fail the run: {counted(len(links), 'link')}", "bold", "yellow")
        groups = _grouped(links)
        shown = groups if self._everything else groups[:MAX_PLACES]
        for group in shown:
            yield from self._group(group, "yellow")
        if len(shown) < len(groups):
            yield from (self._paint(f"… and {len(groups) - len(shown):,} more; --all lists them", "dim"), "")

    def _unverified(self, links: list[Link]) -> Iterator[str]:
        if not links:
            return
        yield self._paint(f"Could not be verified: {counted(len(links), 'link')}, which may well be fine", "yellow")
        for cause in by_cause(links):
            yield f"  {len(cause.links):,} × {cause.title}"
            shown = cause.links if self._everything else cause.links[:MAX_EXAMPLES]
            for link in shown:
                yield "      " + self._paint(_one_line(link, detail=self._everything or link is shown[0]), "dim")
            if len(shown) < len(cause.links):
                yield self._paint(f"      … and {len(cause.links) - len(shown):,} more; --all lists them", "dim")
        yield ""

    def _drifted(self, links: list[Link]) -> Iterator[str]:
        if links:
            yield self._paint(
                f"Drifted: {counted(len(links), 'link')}, no longer showing what was cited", "bold", "yellow"
            )
        for link in links:
            yield from self._group([link], "yellow")

    def _orphans(self, pages: Sequence[str]) -> Iterator[str]:
        if not pages:
            return
        yield self._paint(f"Only the sitemap names {counted(len(pages), 'page')}; no other page links there", "yellow")
        shown = pages if self._everything else pages[:MAX_PLACES]
        yield from (f"  {printable(page)}" for page in shown)
        if len(shown) < len(pages):
            yield self._paint(f"  … and {len(pages) - len(shown):,} more; --all lists them", "dim")
        yield ""

    def _quiet(self, links: list[Link]) -> Iterator[str]:
        for link in links:
            fine = link.verdict is Verdict.OK
            label = self._paint("ok     ", "green") if fine else self._paint("skipped", "dim")
            yield f"{label} {printable(_one_line(link, detail=not fine))}"
        if links:
            yield ""

    def _summary(self, report: Report, failing: list[Link]) -> Iterator[str]:
        if report.interrupted:
            yield self._paint(phrases.INTERRUPTED, "yellow")
        hue = "red" if report.exit_code else "yellow" if report.unread else "green"
        yield f"{self._paint(phrases.headline(report) + '.', 'bold', hue)} {phrases.tally(report)}"
        causes = by_cause(failing)
        for cause in causes:
            yield f"  {len(cause.links):>{len(f'{len(causes[0].links):,}')},}  {cause.title}"
        if left_out := phrases.actions_left_out(report):
            yield left_out
        for hint in next_steps(report):
            yield f"{self._paint('hint:', 'cyan')} {hint}"
        yield from (self._paint(caveat, "yellow") for caveat in report.caveats)
        if unread := phrases.unread_sources(report):
            yield self._paint(unread, "bold", "yellow")

    def _paint(self, text: str, *styles: str) -> str:
        text = printable(text)
        return f"\x1b[{';'.join(_STYLES[style] for style in styles)}m{text}\x1b[0m" if self._color else text


def _one_line(link: Link, detail: bool) -> str:
    first = link.occurrences[0] if link.occurrences else None
    line = f"{place(first)}  {phrases.clipped(first.written, _MAX_WRITTEN)}" if first else link.url
    return f"{line}  {link.detail}" if detail and link.detail else line


def _grouped(links: list[Link]) -> list[list[Link]]:
    """Links that fail for one and the same cause: a dead host, or a dead page under any fragment."""
    groups: dict[tuple[object, ...], list[Link]] = {}
    for link in links:
        target = link.url.partition("#")[0]
        if link.reason in _OF_THE_HOST and not link.redirects:
            target = "/".join(target.split("/")[:3])
        groups.setdefault((target, link.detail, link.suggestions, link.excuse), []).append(link)
    return list(groups.values())
