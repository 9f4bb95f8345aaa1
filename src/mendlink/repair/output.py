"""A plan as text and as JSON."""

import json
from collections import Counter
from collections.abc import Iterator

from mendlink.repair.plan import Action, Case, Change, Leftover, Obstacle, Plan
from mendlink.report.json import edit_fields
from mendlink.report.phrases import clipped, edit_screen
from mendlink.report.places import place
from mendlink.report.text import counted, printable
from mendlink.urls import without_credentials

MAX_LISTED = 20  # Of the links left for each kind of reason; the JSON has them all.
_MAX_ADDRESS = 300

_ACTIONS = {
    Action.LOCAL: "local",
    Action.MOVED: "to a new home",
    Action.ARCHIVED: "to the archive",
    Action.REDIRECTED: "redirected",
    Action.UNLINKED: "unlinked",
}
_OBSTACLES = {
    Obstacle.AMBIGUOUS: "with candidates to choose from",
    Obstacle.NO_REMEDY: "with no remedy",
    Obstacle.UNCONFIRMED: "that may still work",
    Obstacle.ARCHIVE_UNAVAILABLE: "that the archive did not answer for",
    Obstacle.DRIFTED: "whose page has turned into something else",
    Obstacle.NOT_EDITABLE: "to edit by hand",
    Obstacle.NOT_TOUCHED: "of a kind that is never touched",
}


def reasons(plan: Plan) -> Iterator[str]:
    """Lines that say why each link changes or does not."""
    for change in plan.changes:
        new = "its text" if change.destination is None else clipped(change.destination, _MAX_ADDRESS)
        yield printable(f"{_where(change.case)} -> {new}")
        yield printable(f"  {change.case.link.reason.label}; {change.reason}")
        if change.candidates:
            yield printable(f"  The page may now be at {' or '.join(change.candidates)}.")
    for obstacle, words in _OBSTACLES.items():
        group = [leftover for leftover in plan.leftovers if leftover.obstacle is obstacle]
        if group:
            yield f"\nLeft alone: {counted(len(group), 'link')} {words}"
        needs_a_person = obstacle in (Obstacle.AMBIGUOUS, Obstacle.UNCONFIRMED, Obstacle.NOT_EDITABLE, Obstacle.DRIFTED)
        shown = group if needs_a_person else group[:MAX_LISTED]
        for leftover in shown:
            yield printable(_where(leftover.case))
            if screen := plan.edit_screens.get(leftover.case.occurrence.source):
                yield printable(f"  {edit_screen(screen)}")
            if obstacle is Obstacle.DRIFTED:
                yield printable(f"  {leftover.reason} The copy from then: {' '.join(leftover.candidates)}")
                continue
            yield printable(f"  {leftover.case.link.reason.label}; {leftover.reason}")
            if leftover.candidates:
                yield printable(f"  Did you mean {' or '.join(leftover.candidates)}?")
        if len(shown) < len(group):
            yield f"… and {len(group) - len(shown):,} more; --format json lists them"


def summary(plan: Plan) -> Iterator[str]:
    for problem in plan.problems:
        yield printable(f"{'error' if problem.fatal else 'warning'}: {problem.source}: {problem.message}")
    changes, left = plan.changes, Counter(leftover.obstacle for leftover in plan.leftovers)
    actions = Counter(change.action for change in changes)
    if changes:
        tally = ", ".join(f"{actions[action]:,} {words}" for action, words in _ACTIONS.items() if actions[action])
        extent = f"{counted(len(changes), 'link')} in {counted(len(plan.revisions), 'post' if plan.cms else 'file')}"
        done = f"{'Mended' if plan.written else 'Can mend'} {extent}: {tally}."
    elif left:
        done = "Nothing was mended." if plan.written else "Nothing can be mended."
    else:
        done = "Nothing needs mending."
    yield f"{done} {left.total():,} left." if left else done
    if changes and not plan.written:
        yield f"hint: No {'post' if plan.cms else 'file'} was changed; --write applies these changes."
        if plan.folder:
            yield printable(f"hint: The diff's paths start from {plan.folder}, so run `git apply` there.")
    if changes and plan.written and plan.cms:
        yield printable(f"hint: `mendlink fix --undo {plan.cms}` takes this run back.")
    if left[Obstacle.ARCHIVE_UNAVAILABLE]:
        yield "hint: The archive did not answer, so it may yet hold those pages. Run again later."
    if command := plan.built_command.replace("mendlink check", "mendlink fix", 1):
        yield printable(f"hint: To settle what the sources leave in doubt, build the site and run `{command}`.")
    if left[Obstacle.UNCONFIRMED]:
        yield "hint: Open the links that may still work. --include-unconfirmed mends them, but for those you --exclude."
    if left[Obstacle.DRIFTED]:
        yield "hint: Open the drifted links. --include-drifted uses the copies from then, but for those you --exclude."
    yield from map(printable, plan.caveats)


def as_json(plan: Plan) -> str:
    changes = plan.changes
    counts = {"changes": len(changes), "files": len(plan.revisions), "left": len(plan.leftovers)}
    whole = {
        "version": 1,
        "summary": {**counts, "written": plan.written},
        "notes": plan.notes,
        "caveats": plan.caveats,
        "problems": [{"source": p.source, "message": p.message, "fatal": p.fatal} for p in plan.problems],
        "changes": [_change_fields(each) | _post_fields(plan, each.case) for each in changes],
        "left": [_leftover_fields(each) | _post_fields(plan, each.case) for each in plan.leftovers],
    }
    return json.dumps(whole, indent=1)


def _change_fields(change: Change) -> dict[str, object]:
    fields = {"action": change.action, "new": change.destination, "detail": change.reason}
    return _case_fields(change.case) | fields | {"candidates": change.candidates}


def _leftover_fields(leftover: Leftover) -> dict[str, object]:
    fields = {"obstacle": leftover.obstacle, "detail": leftover.reason, "candidates": leftover.candidates}
    return _case_fields(leftover.case) | fields


def _case_fields(case: Case) -> dict[str, object]:
    at, link = case.occurrence, case.link
    where = {"source": at.source, "line": at.line, "column": at.column, "written": at.written}
    evidence = {"verdict": link.verdict, "reason": link.reason, "basis": link.basis, "second_sign": link.second_sign}
    return {**where, "url": link.url, **evidence}


def _post_fields(plan: Plan, case: Case) -> dict[str, str]:
    return edit_fields(plan.edit_screens.get(case.occurrence.source))


def _where(case: Case) -> str:
    return f"{place(case.occurrence)}  {clipped(without_credentials(case.occurrence.written), _MAX_ADDRESS)}"
