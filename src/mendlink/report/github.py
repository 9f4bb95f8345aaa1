"""GitHub Actions: annotations on the lines at fault, and the full list as a step summary."""

from collections.abc import Iterator

from mendlink.model import Link, Report
from mendlink.report import markdown, phrases
from mendlink.report.grouping import by_cause, first_places, listed_for_reading
from mendlink.report.places import Checkout, place, shown
from mendlink.report.text import counted, printable
from mendlink.urls import is_web

MAX_SUMMARY_BYTES = 1 << 20  # GitHub drops a longer summary whole.

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_CUT = "\n**The rest is left out: a step summary holds 1 MiB. `--output report.html` has room for all.**\n"


def render(report: Report, *, everything: bool) -> Iterator[str]:
    # Only the first ten of each level are shown, so what stopped the run comes first.
    if report.interrupted:
        yield _command("error", phrases.INTERRUPTED, title="mendlink")
    for problem in report.problems:
        yield _command(
            "error" if problem.fatal else "warning", f"{problem.source}: {problem.message}", title="mendlink"
        )
    checkout = Checkout()
    links, excuses = listed_for_reading(report, everything)
    for cause in by_cause(links):
        for link in cause.links:
            yield from _of_link(link, cause.title, checkout, everything)
    for excuse, count in excuses.most_common():
        yield _log(f"Excused: {counted(count, 'link')}, which --all lists. {excuse}")
    for url in report.orphans:
        yield _log(f"{url}: {phrases.ORPHAN}")
    yield from map(_log, report.notes)
    yield _log(f"{phrases.headline(report)}. {phrases.tally(report)}")
    if unread := phrases.unread_sources(report):
        yield _log(unread)


def step_summary(report: Report, *, everything: bool, taken: int = 0) -> Iterator[str]:
    """As much of the Markdown report as fits in a summary that holds `taken` bytes already."""
    room = MAX_SUMMARY_BYTES - taken - len(_CUT) - 1
    if room < 0:
        return
    if taken:
        yield "\n"
    for piece in markdown.render(report, everything=everything):
        room -= len(piece.encode())
        if room < 0:
            yield _CUT
            return
        yield piece


def _of_link(link: Link, title: str, checkout: Checkout, everything: bool) -> Iterator[str]:
    # An excused link is already known, and would otherwise be annotated in every pull request.
    command = None if link.excuse else _COMMANDS.get(phrases.severity(link))
    said = " ".join([f"{shown(link.url)}: {title}.", *phrases.evidence(link)])
    heading = f"{phrases.outcome(link).capitalize()} link: {title}"
    places = first_places(link, everything)
    for at in places:
        message = f"{place(at)}: {said}"  # The log shows the message alone.
        if command is None:
            yield _log(message)
        elif is_web(at.source) or at.line < 1:
            yield _command(command, message, title=heading)
        else:
            yield _command(command, message, file=checkout.name(at.source), line=at.line, col=at.column, title=heading)
    if rest := link.occurrences[len(places) :]:
        yield _log(f"{shown(link.url)}: {phrases.more_places(rest)}")


def _command(name: str, message: str, **properties: object) -> str:
    escaped = {key: _data(str(value)).replace(":", "%3A").replace(",", "%2C") for key, value in properties.items()}
    return f"::{name} {','.join(f'{key}={value}' for key, value in escaped.items())}::{_data(message)}\n"


def _data(text: str) -> str:
    return printable(text).replace("%", "%25")


def _log(text: str) -> str:
    """A plain line. Its prefix keeps untrusted text from starting the line with `::`, a workflow command."""
    return f"mendlink: {printable(text)}\n"
