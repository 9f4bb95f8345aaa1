"""Wording that several formats share. All of it is plain text, for each format to escape in its own way."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from mendlink.model import EditScreen, Link, Occurrence, Reason, Report, Verdict
from mendlink.model.results import count_reasons
from mendlink.report.text import counted

INTERRUPTED = "The run was stopped early, so some links were not checked."
ORPHAN = "Only a sitemap names this page; no crawled page links to it."

_DEAD = (Verdict.BROKEN, Verdict.UNREACHABLE)
_SOURCES_NAMED = 3
_MAX_SOURCE = 200

Severity = Literal["error", "warning", "note", "none"]


def headline(report: Report) -> str:
    """It says "No link fails" only if all was read and no link is known to be dead."""
    unread = len(report.unread)
    gap = f"{counted(unread, 'source')} {'was' if unread == 1 else 'were'} not read in full" if unread else ""
    if failures := len(report.failures):
        return f"{counted(failures, 'link')} {'fails' if failures == 1 else 'fail'}" + (gap and f", and {gap}")
    if report.unfinished:
        return "The check is incomplete" + (gap and f": {gap}")
    let_off = [link for link in report.links if link.excuse or link.verdict in _DEAD]
    excused = sum(bool(link.excuse) for link in let_off)
    remarks = [f"{counted(excused, 'link')} excused"] if excused else []
    remarks += [counted(len(let_off) - excused, "warning")] if len(let_off) > excused else []
    if remarks:
        return f"Passed with {' and '.join(remarks)}" + (gap and f", but {gap}")
    return f"No failure was found, but {gap}" if gap else "No link fails"


def unread_sources(report: Report) -> str:
    """Empty if all was read."""
    if not (sources := report.unread):
        return ""
    sites = {problem.source for problem in report.problems if problem.incomplete and problem.of_site}
    named = sources[:_SOURCES_NAMED]
    names = ", ".join("the site at " * (source in sites) + clipped(source, _MAX_SOURCE) for source in named)
    more = f" and {len(sources) - _SOURCES_NAMED:,} more" if len(sources) > _SOURCES_NAMED else ""
    return f"Not read in full, so links may have been missed: {names}{more}."


def more_places(rest: Sequence[Occurrence]) -> str:
    documents = counted(len({occurrence.source for occurrence in rest}), "document")
    return f"… and {counted(len(rest), 'more place')} in {documents}; --all lists them"


def extent(report: Report) -> str:
    """`120 links in 4 documents`."""
    return f"{counted(count_reasons(report).total(), 'link')} in {counted(report.documents, 'document')}"


def tally(report: Report) -> str:
    """`120 links in 4 documents: 117 ok, 3 broken (2 excused).`"""
    excused = Counter([outcome(link) for link in report.links if link.excuse])
    moved = sum(link.reason is Reason.PERMANENT_REDIRECT for link in report.links)
    totals: dict[str, int] = {Verdict.OK: 0, "moved": moved}
    totals |= {verdict: count - moved * (verdict is Verdict.OK) for verdict, count in report.counts.items()}
    counts = ", ".join(
        f"{count:,} {name}" + (f" ({excused[name]:,} excused)" if excused[name] else "")
        for name, count in totals.items()
        if count
    )
    return f"{extent(report)}: {counts}." if counts else f"{extent(report)}."


def actions_left_out(report: Report) -> str:
    count = count_reasons(report)[Reason.POSSIBLE_ACTION]
    if not count:
        return ""
    return f"Skipped {counted(count, 'link')} that may be actions; --all lists them, --content-url lets one in."


def outcome(link: Link) -> str:
    """The verdict, but for a link that is listed although it is `ok`, and one that has drifted."""
    if link.reason is Reason.DRIFTED:
        return "drifted"
    return "moved" if link.reason is Reason.PERMANENT_REDIRECT else link.verdict


def severity(link: Link) -> Severity:
    if link.fails:
        return "error"
    if link.verdict in _DEAD or link.reason is Reason.PERMANENT_REDIRECT:
        return "warning"
    return "note" if link.verdict is Verdict.UNVERIFIED else "none"


def chain(link: Link) -> str:
    """`301 https://a/ -> 302 https://b/`: each status, and where it sent the reader."""
    return " -> ".join(f"{hop.status} {hop.url}" for hop in link.redirects)


def evidence(link: Link) -> list[str]:
    """All that is known of a link but its places, a sentence or so each."""
    sentences = [link.detail, link.second_sign]
    if link.reason is Reason.DRIFTED:
        sentences += [f"The copy from then: {copy}" for copy in link.suggestions]
    elif link.suggestions:
        sentences.append(f"Did you mean {' or '.join(link.suggestions)}?")
    if link.excuse:
        sentences.append(f"Does not fail: {link.excuse}")
    if link.redirects:
        sentences.append(f"Redirects: {chain(link)}")
    if link.latency_ms is not None:
        sentences.append(f"({link.latency_ms:,} ms)")
    return [sentence for sentence in sentences if sentence]


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def edit_screen(screen: EditScreen) -> str:
    return f"Edit “{screen.title}”: {screen.url}" if screen.title else f"Edit: {screen.url}"
