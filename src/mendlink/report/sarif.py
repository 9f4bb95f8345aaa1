"""SARIF 2.1.0, as GitHub's code scanning takes it: a rule for each reason, and a result for each occurrence."""

import itertools
import re
from collections.abc import Iterator
from urllib.parse import quote

import msgspec

from mendlink import __version__
from mendlink.model import Link, Occurrence, Reason, Report, Verdict
from mendlink.report import phrases
from mendlink.report.grouping import by_cause, listed
from mendlink.report.places import Checkout, shown
from mendlink.report.text import printable
from mendlink.urls import is_web

MAX_RESULTS = 25_000  # GitHub rejects a run with more results.
MAX_URL_SHOWN = 500

_Json = dict[str, object]
_MEANINGS = {
    Verdict.OK: ("A reader gets there", "There is nothing to do."),
    Verdict.BROKEN: ("A reader does not get there", "Correct or remove the link; `mendlink fix` may have a repair."),
    Verdict.UNREACHABLE: ("The link failed in a way that may pass", "Check again later, and replace it if it lasts."),
    Verdict.UNVERIFIED: ("A checker cannot tell whether the link works", "Open the link in a browser."),
    Verdict.SKIPPED: ("The link was not checked", "There is nothing to do."),
}
_MOVED = ("A reader is sent on to a new address", "Use the new address; `mendlink fix --redirects` writes it.")
_KINDS = {Verdict.OK: "pass", Verdict.SKIPPED: "notApplicable"}


def render(report: Report, *, everything: bool) -> Iterator[str]:
    titled = [(link, cause.title) for cause in by_cause(listed(report, everything)) for link in cause.links]
    titled.sort(key=lambda pair: not pair[0].fails)  # If there are too many, those that fail are kept.
    checkout = Checkout()
    every_result = (_result(link, title, at, checkout) for link, title in titled for at in link.occurrences)
    results = list(itertools.islice(every_result, MAX_RESULTS))
    left_out = sum(len(link.occurrences) for link, _ in titled) - len(results)
    rules = [_rule(reason) for reason in dict.fromkeys(link.reason for link, _ in titled)]
    invocation = {
        "executionSuccessful": not report.unfinished,
        "toolExecutionNotifications": _notifications(report, left_out),
    }
    run = {
        "tool": {"driver": {"name": "mendlink", "version": __version__, "rules": rules}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": results,
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    yield msgspec.json.format(msgspec.json.encode(log), indent=1).decode() + "\n"


def _rule(reason: Reason) -> _Json:
    meaning, advice = _MOVED if reason is Reason.PERMANENT_REDIRECT else _MEANINGS[reason.verdict]
    return {
        "id": reason.value,
        "shortDescription": {"text": f"{reason.verdict.capitalize()} link: {reason.label}"},
        "fullDescription": {"text": f"{meaning}: {reason.label}."},
        "help": {"text": advice},
    }


def _result(link: Link, title: str, occurrence: Occurrence, checkout: Checkout) -> _Json:
    sentences = [f"{phrases.clipped(shown(link.url), MAX_URL_SHOWN)}: {title}.", *phrases.evidence(link)]
    if is_web(occurrence.source):
        # GitHub refuses the whole upload over one https: location, so a page is named as if it were a file.
        uri = quote(occurrence.source.partition("://")[2], safe="/%", errors="replace")
        sentences.insert(1, f"On the page {occurrence.source}")
    else:
        uri = quote(checkout.name(occurrence.source), errors="replace")
    line, column = max(occurrence.line, 1), max(occurrence.column, 1)
    end = column + max(len(occurrence.written), 1)
    region = {"startLine": line, "startColumn": column, "endLine": line, "endColumn": end}
    return {
        "ruleId": link.reason.value,
        "kind": "fail" if link.reason is Reason.PERMANENT_REDIRECT else _KINDS.get(link.verdict, "fail"),
        "level": phrases.severity(link),
        "message": _message(" ".join(sentences)),
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }


def _notifications(report: Report, left_out: int) -> list[_Json]:
    told = [
        ("note", f"{phrases.headline(report)}. {phrases.tally(report)}"),
        *(("note", note) for note in report.notes),
    ]
    told += [("error" if at.fatal else "warning", f"{at.source}: {at.message}") for at in report.problems]
    told += [("note", f"{url}: {phrases.ORPHAN}") for url in report.orphans]
    if report.interrupted:
        told.append(("error", phrases.INTERRUPTED))
    if left_out:
        told.append(("warning", f"{left_out:,} results past the limit of {MAX_RESULTS:,} are left out."))
    return [{"level": level, "message": _message(text)} for level, text in told]


def _message(text: str) -> _Json:
    """Even in plain text, SARIF reads `[a](b)` as a link and `{0}` as a placeholder."""
    text = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": text.replace("{", "{{").replace("}", "}}")}
