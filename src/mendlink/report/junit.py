"""JUnit XML for a CI system's test page: a suite for each cause, and a test for each link."""

import html
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from mendlink.model import Link, Report, Verdict
from mendlink.report import phrases
from mendlink.report.grouping import by_cause, listed
from mendlink.report.places import place, shown
from mendlink.report.text import printable
from mendlink.urls import is_web


class _Case(NamedTuple):
    name: str
    outcome: Literal["failure", "error", "skipped"] | None
    lines: list[str]  # The first is the message.
    seconds: float = 0.0
    file: str = ""


def render(report: Report, *, everything: bool) -> Iterator[str]:
    suites: dict[str, list[_Case]] = {}
    for cause in by_cause(listed(report, everything)):
        suites.setdefault(cause.title, []).extend(_of_link(link, cause.title) for link in cause.links)
    suites["run"] = _of_run(report)

    every_case = [case for cases in suites.values() for case in cases]
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield f'<testsuites name="mendlink" {_totals(every_case)} time="{report.seconds:.3f}">\n'
    for title, cases in suites.items():
        yield f'  <testsuite name="{_text(title)}" {_totals(cases)} time="{sum(case.seconds for case in cases):.3f}">\n'
        seen: Counter[str] = Counter()
        for case in cases:
            seen[case.name] += 1
            # GitLab drops a test whose name it has seen.
            yield _element(case, title, case.name if seen[case.name] == 1 else f"{case.name} ({seen[case.name]})")
        yield "  </testsuite>\n"
    yield "</testsuites>\n"


def _of_link(link: Link, title: str) -> _Case:
    places = [f"at {place(at)}" + (f' "{at.text}"' if at.text else "") for at in link.occurrences]
    files = (at.source for at in link.occurrences if not is_web(at.source))
    return _Case(
        name=shown(link.url),
        outcome="failure" if link.fails else None if link.verdict is Verdict.OK else "skipped",
        lines=[f"{title}: {shown(link.url)}", *phrases.evidence(link), *places],
        seconds=(link.latency_ms or 0) / 1000,
        file=next(files, ""),
    )


def _of_run(report: Report) -> list[_Case]:
    """Never empty, since Jenkins fails a build whose report has no test."""
    summary = [f"{phrases.headline(report)}. {phrases.tally(report)}", *report.notes]
    if report.interrupted:
        cases = [_Case("the check ran to its end", "error", [phrases.INTERRUPTED, *summary])]
    elif report.unread:
        cases = [_Case("the check ran to its end", "skipped", [phrases.unread_sources(report), *summary])]
    else:
        cases = [_Case("the check ran to its end", None, summary)]
    cases += [_Case(at.source, "error" if at.fatal else "skipped", [at.message]) for at in report.problems]
    return cases + [_Case(url, "skipped", [phrases.ORPHAN]) for url in report.orphans]


def _totals(cases: list[_Case]) -> str:
    count = Counter(case.outcome for case in cases)
    return f'tests="{len(cases)}" failures="{count["failure"]}" errors="{count["error"]}" skipped="{count["skipped"]}"'


def _element(case: _Case, suite: str, name: str) -> str:
    # Some systems show only the message, and others only the text.
    text = "\n".join(map(_text, case.lines))
    if case.outcome:
        inner = f'<{case.outcome} message="{_text(case.lines[0])}">{text}</{case.outcome}>'
    else:
        inner = f"<system-out>{text}</system-out>"
    file = f' file="{_text(case.file)}"' if case.file else ""
    attributes = f'classname="{_text(suite)}" name="{_text(name)}"{file} time="{case.seconds:.3f}"'
    return f"    <testcase {attributes}>\n      {inner}\n    </testcase>\n"


def _text(text: str) -> str:
    return html.escape(printable(text))
