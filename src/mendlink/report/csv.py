"""CSV for spreadsheets: a row for each place where a link is written."""

from collections.abc import Iterable, Iterator, Mapping

from mendlink.model import EditScreen, Link, Report
from mendlink.report.grouping import by_cause, listed
from mendlink.report.phrases import chain
from mendlink.report.text import printable

_OF_THE_LINK = ("url", "verdict", "reason", "status", "fails")
_OF_THE_PLACE = ("source", "line", "column", "written", "text")
_OF_THE_CHECK = ("detail", "redirects", "latency_ms", "standing", "excuse", "suggestions")
_OF_THE_POST = ("title", "edit_url")  # Only where a CMS was read.
# Tabs and line ends start formulas too, but `printable` has already escaped them.
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def render(report: Report, *, everything: bool) -> Iterator[str]:
    screens = report.edit_screens
    yield _cells(_OF_THE_LINK + _OF_THE_PLACE + _OF_THE_CHECK + (_OF_THE_POST if screens else ())) + "\r\n"
    for cause in by_cause(listed(report, everything)):
        for link in cause.links:
            yield from _rows(link, screens)


def _rows(link: Link, screens: Mapping[str, EditScreen]) -> Iterator[str]:
    before = _cells((link.url, link.verdict, link.reason, link.status, "true" if link.fails else "false"))
    after = _cells((link.detail, chain(link), link.latency_ms, link.standing, link.excuse, " ".join(link.suggestions)))
    for at in link.occurrences or [None]:
        place = _cells((at.source, at.line, at.column, at.written, at.text) if at else [None] * len(_OF_THE_PLACE))
        screen = screens.get(at.source) if at else None
        post = "," + _cells((screen.title, screen.url) if screen else (None, None)) if screens else ""
        yield f"{before},{place},{after}{post}\r\n"


def _cells(values: Iterable[object]) -> str:
    return ",".join(map(_cell, values))


def _cell(value: object) -> str:
    text = "" if value is None else printable(str(value))
    if text.lstrip().startswith(_FORMULA_STARTS):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"'
