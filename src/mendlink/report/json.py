"""The JSON report. Its fields are public interface; docs/reports.md describes them."""

import json
from collections.abc import Iterator, Mapping

from mendlink.model import EditScreen, Link, Report
from mendlink.model.results import count_reasons
from mendlink.report.grouping import listed

VERSION = 1


def render(report: Report, *, everything: bool) -> Iterator[str]:
    """One link a line, so that a million of them are never held as one text."""
    reasons = count_reasons(report)
    summary = {
        "links": reasons.total(),
        "documents": report.documents,
        "failing": len(report.failures),
        **{verdict.value: count for verdict, count in report.counts.items()},
        "reasons": {reason.value: count for reason, count in reasons.most_common()},
        "seconds": report.seconds,
        "interrupted": report.interrupted,
        "excused": sum(bool(link.excuse) for link in report.links),
        "unread": len(report.unread),
    }
    problems = [
        {"source": p.source, "message": p.message, "fatal": p.fatal, "incomplete": p.incomplete}
        for p in report.problems
    ]
    head = {
        "version": VERSION,
        "summary": summary,
        "notes": report.notes,
        "caveats": report.caveats,
        "problems": problems,
        "orphans": report.orphans,
    }
    yield _encode(head)[:-1] + ',"links":['
    for index, link in enumerate(listed(report, everything)):
        yield (",\n" if index else "\n") + _encode(link_fields(link, report.edit_screens))
    yield "\n]}\n"


def link_fields(link: Link, edit_screens: Mapping[str, EditScreen]) -> dict[str, object]:
    return {
        "url": link.url,
        "verdict": link.verdict,
        "reason": link.reason,
        "basis": link.basis,
        "detail": link.detail,
        "second_sign": link.second_sign,
        "rendered": link.rendered,
        "status": link.status,
        "redirects": [{"status": hop.status, "url": hop.url} for hop in link.redirects],
        "latency_ms": link.latency_ms,
        "standing": link.standing,
        "fails": link.fails,
        "excuse": link.excuse,
        "suggestions": link.suggestions,
        "occurrences": [
            {
                "source": o.source,
                "line": o.line,
                "column": o.column,
                "written": o.written,
                "text": o.text,
                "kind": o.kind,
                **edit_fields(edit_screens.get(o.source)),
            }
            for o in link.occurrences
        ],
    }


def edit_fields(screen: EditScreen | None) -> dict[str, str]:
    return {"title": screen.title, "edit_url": screen.url} if screen else {}


def _encode(value: object) -> str:
    """As ASCII, so that no control character or stray surrogate in a file name reaches a terminal or a parser."""
    return json.dumps(value, separators=(",", ":")).replace("##[", "#\\u0023[")
