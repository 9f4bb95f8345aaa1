"""One self-contained page. The links travel as JSON and page/page.js draws those in view, so any number is quick."""

import base64
import hashlib
import json
from collections.abc import Iterator, Mapping
from html import escape
from importlib.resources import files
from string import Template

from mendlink import __version__
from mendlink.model import EditScreen, Link, Occurrence, Reason, Report, Standing, Verdict
from mendlink.report import phrases
from mendlink.report.grouping import Cause, by_cause, listed
from mendlink.report.places import place, shown
from mendlink.report.text import printable
from mendlink.urls import is_web
from mendlink.urls.readable import readable

# Mail programs and some CI servers run no scripts; there the page lists this many links, and places of each.
MAX_PLAIN_LINKS = 500
MAX_PLAIN_PLACES = 10

_MEANINGS = {
    Verdict.BROKEN: "a reader does not get there",
    Verdict.UNREACHABLE: "failed, but it may pass",
    Verdict.UNVERIFIED: "a checker cannot tell",
    Verdict.OK: "a reader gets there",
    Verdict.SKIPPED: "not checked",
}


def render(report: Report, *, everything: bool) -> Iterator[str]:
    causes = by_cause(listed(report, everything))
    style, script = _asset("page.css"), _asset("page.js")
    yield Template(_asset("page.html")).substitute(
        policy=f"default-src 'none'; img-src data:; style-src {_digest(style)}; script-src {_digest(script)}",
        style=style,
        script=script,
        version=__version__,
        outcome="failed" if report.exit_code == 1 else "incomplete" if report.exit_code or report.unread else "passed",
        headline=phrases.headline(report),
        extent=phrases.extent(report) + (f", checked in {report.seconds:,.1f} s" if report.seconds >= 0.05 else ""),
        tiles="".join(_summary_tiles(report, causes)),
        remarks="".join(_remarks(report)),
        contents="listing" if causes else "nothing",
        chart="".join(_chart(causes)),
        plain="".join(_plain_list(causes)),
        unlisted="" if everything else "Fine and skipped links are counted; <code>--all</code> lists them too.",
        data=_data(causes, report.edit_screens),
    )


def _asset(name: str) -> str:
    return (files("mendlink.report") / "page" / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _text(text: str) -> str:
    return escape(printable(text))


def _summary_tiles(report: Report, causes: list[Cause]) -> Iterator[str]:
    counts, present = report.counts, {cause.reason.verdict for cause in causes}
    for verdict, meaning in _MEANINGS.items():
        state = 'aria-pressed="false"' if verdict in present else "disabled"
        yield (
            f'<button class="tile {verdict if counts[verdict] else "zero"}" data-verdict="{verdict}" {state}>'
            f"<b>{counts[verdict]:,}</b><span>{verdict}</span><small>{meaning}</small></button>"
        )


def _chart(causes: list[Cause]) -> Iterator[str]:
    most = max((len(cause.links) for cause in causes), default=1)
    for number, cause in enumerate(causes):
        yield (
            f'<button class="bar {cause.reason.verdict}" data-cause="{number}" aria-pressed="false">'
            f"<span>{_text(cause.title)}</span><b>{len(cause.links):,}</b>"
            f'<svg aria-hidden="true"><rect width="{max(len(cause.links) / most, 0.015):.1%}" height="100%" rx="3"/>'
            "</svg></button>"
        )


def _remarks(report: Report) -> Iterator[str]:
    if report.interrupted:
        yield f'<p class="remark alarm">{phrases.INTERRUPTED}</p>'
    problems = [f"<code>{_text(at.source)}</code> {_text(at.message)}" for at in report.problems]
    yield _remark("Problems", problems, alarm=any(each.fatal or each.incomplete for each in report.problems))
    yield _remark("Pages that only a sitemap names", [_anchor(url) for url in report.orphans])
    yield _remark("Notes", [_text(note) for note in report.notes])


def _remark(title: str, items: list[str], alarm: bool = False) -> str:
    if not items:
        return ""
    opening = '<details class="remark alarm" open>' if alarm else '<details class="remark">'
    return f"{opening}<summary>{title} <b>{len(items):,}</b></summary><ul><li>{'<li>'.join(items)}</ul></details>"


def _anchor(url: str) -> str:
    return f'<a href="{_text(url)}" rel="noreferrer">{_text(url)}</a>' if is_web(url) else _text(shown(url))


def _plain_list(causes: list[Cause]) -> Iterator[str]:
    room = MAX_PLAIN_LINKS
    for cause in causes:
        if room > 0:
            yield f'<h3 class="{cause.reason.verdict}">{_text(cause.title)}</h3>'
            yield from map(_plain_row, cause.links[:room])
        room -= len(cause.links)
    if room < 0:
        yield f'<p class="empty">Open this file in a browser, with scripts allowed, to see {-room:,} more.</p>'


def _plain_row(link: Link) -> str:
    places = [f"<li><code>{_text(place(at))}</code>" for at in link.occurrences[:MAX_PLAIN_PLACES]]
    if more := len(link.occurrences) - len(places):
        places.append(f"<li>and {more:,} more")
    return (
        f'<article class="link"><header><span class="url">{_anchor(link.url)}</span></header>'
        f'<p>{_text(" ".join(phrases.evidence(link)))}</p><ul class="places">{"".join(places)}</ul></article>'
    )


def _data(causes: list[Cause], edit_screens: Mapping[str, EditScreen]) -> str:
    """JSON that cannot end its <script> element. A source is listed once, however many links it holds."""
    sources: dict[str, int] = {}
    groups = [
        {"title": cause.title, "verdict": cause.reason.verdict, "links": [_row(link, sources) for link in cause.links]}
        for cause in causes
    ]
    screens = {n: (at.url, printable(at.title)) for source, n in sources.items() if (at := edit_screens.get(source))}
    data = {"causes": groups, "sources": [printable(source) for source in sources], "editScreens": screens}
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _place_row(at: Occurrence, link: Link, sources: dict[str, int]) -> tuple[object, ...]:
    """It ends with how the link is written there, unless that is its URL."""
    row = (sources.setdefault(at.source, len(sources)), at.line, at.column, printable(at.text))
    return row if at.written == link.url else (*row, printable(at.written))


def _row(link: Link, sources: dict[str, int]) -> dict[str, object]:
    row = {
        "url": printable(shown(link.url)),
        "readable": printable(letters) if is_web(link.url) and (letters := readable(link.url)) != link.url else None,
        "fails": link.fails,
        "detail": printable(link.detail),
        "excuse": printable(link.excuse),
        "drifted": link.reason is Reason.DRIFTED,
        "suggestions": [printable(suggestion) for suggestion in link.suggestions],
        "redirects": [(hop.status, printable(hop.url)) for hop in link.redirects],
        "ms": link.latency_ms,
        "dead": link.standing is Standing.DEAD,
        "places": [_place_row(at, link, sources) for at in link.occurrences],
    }
    return {key: value for key, value in row.items() if value}
