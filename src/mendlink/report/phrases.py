"""Wording that several formats share. All of it is plain text, for each format to escape in its own way."""

from typing import Literal

from mendlink.model import Link, Reason, Report, Verdict
from mendlink.report.text import counted

INTERRUPTED = "The run was stopped early, so some links were not checked."
ORPHAN = "Only a sitemap names this page; no crawled page links to it."

Severity = Literal["error", "warning", "note", "none"]


def headline(report: Report) -> str:
    if failures := len(report.failures):
        return f"{counted(failures, 'link')} {'fails' if failures == 1 else 'fail'}"
    return "The check is incomplete" if report.exit_code else "No link fails"


def extent(report: Report) -> str:
    """`120 links in 4 documents`."""
    return f"{counted(len(report.links), 'link')} in {counted(report.documents, 'document')}"


def tally(report: Report) -> str:
    """`120 links in 4 documents: 117 ok, 3 broken.`"""
    counts = ", ".join(f"{count:,} {verdict}" for verdict, count in report.counts.items() if count)
    return f"{extent(report)}: {counts}." if counts else f"{extent(report)}."


def actions_left_out(report: Report) -> str:
    count = sum(link.reason is Reason.POSSIBLE_ACTION for link in report.links)
    if not count:
        return ""
    return f"Skipped {counted(count, 'link')} that may be actions; --all lists them, --content-url lets one in."


def severity(link: Link) -> Severity:
    if link.fails:
        return "error"
    if link.verdict in (Verdict.BROKEN, Verdict.UNREACHABLE):
        return "warning"
    return "note" if link.verdict is Verdict.UNVERIFIED else "none"


def chain(link: Link) -> str:
    """`301 https://a/ -> 302 https://b/`: each status, and where it sent the reader."""
    return " -> ".join(f"{hop.status} {hop.url}" for hop in link.redirects)


def evidence(link: Link) -> list[str]:
    """All that is known of a link but its places, a sentence or so each."""
    sentences = [link.detail, link.second_sign]
    if link.suggestions:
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
