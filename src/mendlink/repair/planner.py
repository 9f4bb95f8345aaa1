"""Making a plan from a report, and writing its changes to the files."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import replace

from mendlink import urls
from mendlink.atomic_write import replace_file
from mendlink.extract.formats import ASCIIDOC, format_of
from mendlink.model import Kind, Occurrence, Problem, Reason, Report, Verdict
from mendlink.repair.addresses import permanent_end
from mendlink.repair.cms.documents import EditableEntries
from mendlink.repair.documents import EditableFiles
from mendlink.repair.legal_texts import WHY_VERBATIM
from mendlink.repair.local.spelling import with_leading_attribute
from mendlink.repair.local.targets import local_targets
from mendlink.repair.plan import Action, Case, Change, Decision, LastOk, Leftover, Obstacle, Plan
from mendlink.repair.triage import why_not_touched, withheld
from mendlink.settings.fix import FixSettings
from mendlink.sources.workspace import Workspace
from mendlink.urls.typos import may_name_a_service, with_scheme_corrected
from mendlink.vcs.history import MAX_COMMITS


class Planner:
    """For files, make it when they have been read, before the web is asked."""

    def __init__(
        self, read: Workspace | EditableEntries, settings: FixSettings, last_ok: LastOk = lambda _: None
    ) -> None:
        self._settings, self._last_ok = settings, last_ok
        self._documents = (
            EditableFiles(read, local_targets(read, max_commits=MAX_COMMITS, thorough=True))
            if isinstance(read, Workspace)
            else read
        )
        self._problems: list[Problem] = []

    def plan(self, report: Report, watch: Callable[[int, int], None] = lambda *_: None) -> Plan:
        """`watch(done, total)` is told how many pages have been asked about."""
        decisions: list[Decision] = []
        on_the_web: list[Case] = []
        for case in self._cases(report):
            if self._documents.is_legal_text(case):
                if case.link.verdict is not Verdict.OK:
                    decisions.append(Leftover(case, Obstacle.NOT_TOUCHED, WHY_VERBATIM))
            elif decision := self._without_the_web(case):
                decisions.append(decision)
            else:
                on_the_web.append(case)
        with_new_scheme = [] if self._settings.offline else [each for each in decisions if _gains_a_scheme(each)]
        if on_the_web or with_new_scheme:
            decisions = [each for each in decisions if not (with_new_scheme and _gains_a_scheme(each))]
            decisions += self._ask_the_web(
                report, on_the_web, [each for each in with_new_scheme if isinstance(each, Change)], watch
            )
        decisions = list(self._with_shared_findings(sorted(decisions, key=_place)))
        decisions = [self._unlink_if_allowed(self._unless_canonical(_keeping_attribute(each))) for each in decisions]
        revisions, refused = self._documents.revise(each for each in decisions if isinstance(each, Change))
        leftovers = [each for each in [*decisions, *refused] if isinstance(each, Leftover)]
        problems = (*report.problems, *self._problems, *self._documents.problems)
        plan = Plan(
            revisions, sorted(leftovers, key=_place), report.notes, tuple(dict.fromkeys(problems)), report.caveats
        )
        return _from_one_folder(replace(plan, built_command=report.built_command, edit_screens=report.edit_screens))

    def _cases(self, report: Report) -> Iterator[Case]:
        for link in report.links:
            is_bad = (
                (link.fails and link.verdict is not Verdict.OK)
                or link.basis is not None
                or link.reason is Reason.DRIFTED
            )
            is_moved = (
                self._settings.redirects and link.verdict is Verdict.OK and permanent_end(link.url, link.redirects)
            )
            for occurrence in link.occurrences if is_bad or is_moved else ():
                case = Case(link, occurrence, self._documents.path_of(occurrence.source))
                if is_bad or (case.path and "//" in occurrence.written and not self._documents.holds_credentials(case)):
                    yield case

    def _without_the_web(self, case: Case) -> Decision | None:
        if why_not := self._documents.why_not_editable(case.occurrence):
            return Leftover(case, Obstacle.NOT_EDITABLE, why_not)
        if case.link.verdict is Verdict.OK:
            return None
        if case.path is None:
            return Leftover(case, Obstacle.NOT_EDITABLE, "files of this kind are not edited")
        if local := self._documents.local_remedy(case):
            return self._unless_withheld(local)
        if case.link.reason is Reason.INVALID_URL and (meant := _with_valid_scheme(case.occurrence.written)):
            return Change(case, Action.LOCAL, meant, "its scheme was mistyped")
        if case.link.reason is Reason.DRIFTED:
            is_left = withheld(case.link, self._settings)
            return Leftover(case, Obstacle.DRIFTED, case.link.detail, case.link.suggestions) if is_left else None
        if obstacle := why_not_touched(case.link, self._settings):
            return Leftover(case, *obstacle)
        if self._documents.holds_credentials(case):
            return Leftover(case, Obstacle.NOT_TOUCHED, "it holds credentials, so it is not sent to an archive")
        why = withheld(case.link, self._settings)
        return Leftover(case, Obstacle.UNCONFIRMED, why.value) if why and not why.lacks_second_sign else None

    def _unless_withheld(self, decision: Decision) -> Decision:
        """What was found for a local link that may not be touched is still offered to a person."""
        why = withheld(decision.case.link, self._settings)
        if why is None:
            return decision
        found = decision.candidates if isinstance(decision, Leftover) else (decision.destination or "",)
        cause = "the built site does not prove that it is dead" if self._settings.built else why.value
        return Leftover(decision.case, Obstacle.UNCONFIRMED, cause, found)

    def _with_shared_findings(self, decisions: list[Decision]) -> Iterator[Decision]:
        """An occurrence's text may find a page that another's does not. That other one is then not without remedy."""
        found: dict[str, Case] = {}
        for each in sorted(decisions, key=lambda each: isinstance(each, Leftover)):
            if isinstance(each, Change) or each.candidates:
                found.setdefault(_dead_target(each.case), each.case)
        for each in decisions:
            case, other = each.case, found.get(_dead_target(each.case))
            yield self._in_view_of(case, other.occurrence) if other and _has_no_remedy(each) else each

    def _in_view_of(self, case: Case, other: Occurrence) -> Decision:
        if case.link.reason is Reason.MISSING_FILE:
            decision = self._documents.local_remedy(case, other.text)
            if decision and not _has_no_remedy(decision):
                return decision
        why = f"something was found only for the same link at {other.source}:{other.line}"
        return Leftover(case, Obstacle.AMBIGUOUS, why)

    def _ask_the_web(
        self, report: Report, cases: list[Case], with_new_scheme: list[Change], watch: Callable[[int, int], None]
    ) -> list[Decision]:
        from mendlink.net.gateway import Gateway
        from mendlink.repair.archive.cache import AnswerCache
        from mendlink.repair.web_links import WebMender
        from mendlink.run import loop

        answers = AnswerCache(self._settings)

        async def ask() -> list[Decision]:
            async with Gateway(self._settings) as gateway:
                mender = WebMender(
                    gateway,
                    self._settings,
                    answers,
                    self._documents.date_of,
                    self._last_ok,
                    trusted=self._documents.are_own,
                )
                mender.learn_moves(report.links)
                return await mender.decide(cases, watch) + await mender.review(with_new_scheme)

        try:
            return loop.run(ask())
        finally:
            answers.close()
            self._problems += answers.problems

    def _unless_canonical(self, decision: Decision) -> Decision:
        if isinstance(decision, Change) and decision.action is Action.ARCHIVED:
            relations = self._documents.attribute_of(decision.case, "rel").lower().split()
            if "canonical" in relations:
                why = "as the canonical address, a snapshot would take the page's place in search engines"
                return Leftover(decision.case, Obstacle.NOT_TOUCHED, why)
        return decision

    def _unlink_if_allowed(self, decision: Decision) -> Decision:
        case = decision.case
        can_unlink = case.occurrence.kind is Kind.LINK and case.link.reason is not Reason.MISSING_ANCHOR
        if self._settings.unlink and _has_no_remedy(decision) and can_unlink:
            return Change(case, Action.UNLINKED, None, decision.reason)
        return decision


def write_plan(plan: Plan) -> Plan:
    """Writes the files. One that cannot be written is reported, and the others are written all the same."""
    written, leftovers, problems = [], plan.leftovers.copy(), list(plan.problems)
    for revision in plan.revisions:
        try:
            replace_file(revision.path, [revision.new.data], expected=revision.old)
        except OSError as error:
            problems.append(Problem(revision.name, f"not written: {error.strerror}", fatal=True, incomplete=False))
            why = "its file could not be written"
            leftovers += [Leftover(change.case, Obstacle.NOT_EDITABLE, why) for change in revision.changes]
        else:
            written.append(revision)
    return replace(plan, revisions=written, leftovers=leftovers, problems=tuple(problems), written=True)


def _from_one_folder(plan: Plan) -> Plan:
    """Git takes no path with `..` in it, so files outside the working folder are named from one that holds them."""
    if not any(revision.name.startswith("../") for revision in plan.revisions):
        return plan
    files = [Path(revision.path).resolve() for revision in plan.revisions]
    try:
        common = Path(os.path.commonpath([file.parent for file in files]))
    except ValueError:  # On several drives.
        return plan
    folder = next((each for each in (common, *common.parents) if os.path.exists(each / ".git")), common)
    names = (file.relative_to(folder).as_posix() for file in files)
    revisions = [replace(revision, name=name) for revision, name in zip(plan.revisions, names, strict=True)]
    return replace(plan, revisions=revisions, folder=str(folder))


def _with_valid_scheme(written: str) -> str | None:
    meant = with_scheme_corrected(written)
    finding = urls.resolve(meant).finding if meant else None
    return None if not meant or (finding and finding.basis) or may_name_a_service(meant) else meant


def _gains_a_scheme(decision: Decision) -> bool:
    if not isinstance(decision, Change):
        return False
    written = decision.case.occurrence.written
    if urls.names_web_scheme(written) and not with_scheme_corrected(written):
        return False
    return urls.has_web_scheme(decision.destination or "")


def _keeping_attribute(decision: Decision) -> Decision:
    case = decision.case
    if isinstance(decision, Change) and decision.destination and format_of(case.path or "") is ASCIIDOC:
        new = with_leading_attribute(case.occurrence.written, case.link.url, decision.destination)
        return replace(decision, destination=new)
    return decision


def _has_no_remedy(decision: Decision) -> bool:
    return isinstance(decision, Leftover) and decision.obstacle is Obstacle.NO_REMEDY


def _dead_target(case: Case) -> str:
    return case.link.url.partition("#")[0] if case.link.reason is Reason.MISSING_FILE else case.link.url


def _place(decision: Decision) -> tuple[str, int, int]:
    at = decision.case.occurrence
    return at.source, at.line, at.column
