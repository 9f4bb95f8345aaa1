"""Every link of a run with its occurrences, from the documents that come in to the results that go out."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping

from msgspec import structs

from mendlink import urls
from mendlink.engine.url_filter import UrlFilter
from mendlink.judge.mending import with_history
from mendlink.judge.standing import History
from mendlink.lazy_regex import lazy_regex
from mendlink.model import Finding, Kind, Link, Occurrence, Reason, Scanned, Standing, Target, Verdict
from mendlink.urls.invisible import invisible_character

_NOT_REACHED = Finding(Reason.INTERRUPTED, "The run was stopped before its turn came.")
_LOCALHOST = lazy_regex(r"https?://(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])[:/]")
_FIRST_STANDING = dict.fromkeys(Verdict, Standing.UNKNOWN) | {
    Verdict.OK: Standing.HEALTHY,
    Verdict.BROKEN: Standing.FAILING,
    Verdict.UNREACHABLE: Standing.FAILING,
}
LOCAL_EXAMPLE = Finding(Reason.LOCAL_EXAMPLE, "Nothing listens here, but in prose that is an example.")
_GRACE = "It worked within the last week, so it only warns until it is confirmed dead."


class LinkCollector:
    def __init__(self, url_filter: UrlFilter) -> None:
        self.url_filter = url_filter
        self.documents = 0
        self.findings: dict[str, Finding] = {}
        self._occurrences: dict[Target, list[Occurrence]] = {}
        self._new: list[Target] = []
        self._foreign_sources: set[str] = set()

    def add(self, scanned: Scanned) -> None:
        self.documents += 1
        if not scanned.document.own:
            self._foreign_sources.add(scanned.document.source)
        known, new = self._occurrences, self._new
        for target, occurrence in zip(scanned.targets, scanned.occurrences, strict=True):
            if places := known.get(target):
                places.append(occurrence)
            else:
                known[target] = [occurrence]
                if target.finding is None:
                    new.append(target)

    def offer_again(self, targets: list[Target]) -> None:
        """For links that the filter may have kept back when they were first added."""
        self._new += (target for target in targets if target.finding is None and target in self._occurrences)

    @property
    def has_web_links(self) -> bool:
        return any(self.url_filter.finding_of(target) is None for target in self._new)

    @property
    def waiting(self) -> int:
        """The most links that `take_new` may give."""
        return len(self._new)

    def take_new(self) -> Iterator[tuple[str, bool]]:
        """The web links added since the last call that must be checked, each with whether the user wrote it."""
        new, self._new = self._new, []
        foreign = self._foreign_sources
        for target in new:
            if self.url_filter.finding_of(target) is None:
                yield target.url, not foreign or any(o.source not in foreign for o in self._occurrences[target])

    def take_out(self, verdicts: Container[Verdict], others: Mapping[Finding, set[str]]) -> Counter[Reason]:
        """Counts and forgets the links that have one of these verdicts without the web's being asked.

        The first link with each reason stays, so that a report meets the reasons in the same order either way.
        `others` are the URLs of local links that are to be counted too, unless they were added.
        """
        by_reason: dict[Reason, list[Target]] = {reason: [] for reason in Reason if reason.verdict in verdicts}
        for target in self._occurrences:
            finding = self.url_filter.finding_of(target)
            # A web link may be fine by a local file, and is still compared with the archive.
            if (
                finding
                and finding.reason in by_reason
                and (finding.reason is not Reason.OK or target.url[:5] == "file:")
            ):
                by_reason[finding.reason].append(target)
        counts = Counter({reason: len(targets[1:]) for reason, targets in by_reason.items()})
        for finding, not_added in others.items():
            added = {target.url for target in by_reason[finding.reason] if target.finding == finding}
            counts[finding.reason] += len(not_added) - len(added & not_added)
        for targets in by_reason.values():
            for target in targets[1:]:
                del self._occurrences[target]
        return +counts

    def take_out_answered(self) -> int:
        """Counts and forgets the web links that are fine and have no redirect or fragment, all but the first."""
        plain = [
            target
            for target in self._occurrences
            if target.finding is None
            and (finding := self.findings.get(target.url))
            and finding.reason is Reason.OK
            and not finding.redirects
            and "#" not in target.url
        ][1:]
        for target in plain:
            del self._occurrences[target]
        return len(plain)

    def links(self, fail_on: tuple[str, ...], histories: Mapping[str, History], now: float) -> Iterator[Link]:
        """Empties the collector as it goes, so that a million links are not held twice."""
        failing = {verdict for verdict in Verdict if verdict in fail_on}
        known = self._occurrences
        for target in list(known):
            url, occurrences = target.url, known.pop(target)
            finding = self.url_filter.finding_of(target) or self.findings.get(url, _NOT_REACHED)
            if finding.reason.verdict is not Verdict.OK:
                if finding.reason is Reason.REFUSED and is_local_example(url, occurrences):
                    finding = LOCAL_EXAMPLE
                if finding.reason.verdict is not Verdict.SKIPPED:
                    finding, occurrences = self._url_filter_as_written(finding, occurrences)
                    finding = _with_invisible_cause(finding, occurrences[0].written, url)
            history = histories.get(url) if target.finding is None else None
            if history and finding.second_sign:
                finding = with_history(finding, history.standing)
            if "@" in url:
                url, occurrences = _without_credentials(url, occurrences)
            yield link_of(url, finding, tuple(occurrences), history, failing, now)

    def _url_filter_as_written(
        self, finding: Finding, occurrences: list[Occurrence]
    ) -> tuple[Finding, list[Occurrence]]:
        """A pattern may also be meant for the link as the author wrote it, such as `^/api/`."""
        kept = [occurrence for occurrence in occurrences if not self.url_filter.excluded(occurrence.written)]
        return (finding, kept) if kept else (self.url_filter.excluded(occurrences[0].written) or finding, occurrences)


def link_of(
    url: str,
    finding: Finding,
    occurrences: tuple[Occurrence, ...],
    history: History | None,
    fail_on: Container[str],
    now: float,
) -> Link:
    """A finding as reports show it, for a run and for the service alike."""
    verdict = finding.reason.verdict
    excused = history is not None and verdict is Verdict.UNREACHABLE and history.in_grace(now)
    return Link(
        url,
        verdict,
        finding.reason,
        finding.detail,
        finding.status,
        finding.redirects,
        finding.latency_ms,
        history.standing if history else _FIRST_STANDING[verdict],
        occurrences,
        verdict in fail_on and not excused,
        _GRACE if excused else "",
        (),
        None if verdict is Verdict.OK else finding.basis,
        finding.second_sign,
        False,
        finding.rendered,
    )


def is_local_example(url: str, occurrences: list[Occurrence]) -> bool:
    """In a list made for checking, or on a site that is itself served from this machine, such a link is meant."""
    return _LOCALHOST.match(url) is not None and all(
        occurrence.kind is not Kind.ENTRY and not _LOCALHOST.match(occurrence.source) for occurrence in occurrences
    )


def _with_invisible_cause(finding: Finding, written: str, url: str) -> Finding:
    # A host that cannot be reached fails for every path.
    if finding.verdict in (Verdict.BROKEN, Verdict.UNVERIFIED) and (name := invisible_character(written, url)):
        return structs.replace(
            finding, detail=f"The link holds the invisible character {name}. {finding.detail}".strip()
        )
    return finding


def _without_credentials(url: str, occurrences: list[Occurrence]) -> tuple[str, list[Occurrence]]:
    hide = urls.without_credentials
    return hide(url), [structs.replace(o, written=hide(o.written), text=hide(o.text)) for o in occurrences]
