"""CSV for spreadsheets: a row for each place where a link is written."""

from collections.abc import Iterable, Iterator

from mendlink.model import Link, Report
from mendlink.report.grouping import by_cause, listed
from mendlink.report.phrases import chain
from mendlink.report.text import printable

_OF_THE_LINK = ("url", "verdict", "reason", "status", "fails")
_OF_THE_PLACE = ("source", "line", "column", "written", "text")
_OF_THE_CHECK = ("detail", "redirects", "latency_ms", "standing", "excuse", "suggestions")
# Tabs and line ends start formulas too, but `printable` has already escaped them.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def render(report: Report, *, everything: bool) -> Iterator[str]:
    yield _cells(_OF_THE_LINK + _OF_THE_PLACE + _OF_THE_CHECK) + "\r\n"
    for cause in by_cause(listed(report, everything)):
        for link in cause.links:
            yield from _rows(link)


def _rows(link: Link) -> Iterator[str]:
    before = _cells((link.url, link.verdict, link.reason, link.status, "true" if link.fails else "false"))
    after = _cells((link.detail, chain(link), link.latency_ms, link.standing, link.excuse, " ".join(link.suggestions)))
    places = [_cells((at.source, at.line, at.column, at.written, at.text)) for at in link.occurrences]
    for place in places or [_cells([None] * len(_OF_THE_PLACE))]:
        yield f"{before},{place},{after}\r\n"


def _cells(values: Iterable[object]) -> str:
    return ",".join(map(_cell, values))


def _cell(value: object) -> str:
    text = "" if value is None else printable(str(value))
    if text.lstrip().startswith(_FORMULA_STARTS):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"'
