"""Running `preserve`, and its output."""

import json
import time
from collections import Counter
from collections.abc import Sequence

import click
from msgspec.structs import replace

from mendlink import api
from mendlink.cli.running import run_session
from mendlink.model import MendlinkError, Problem
from mendlink.net.gateway import Gateway
from mendlink.repair.archive.cache import AnswerCache
from mendlink.repair.preserve.citations import Citations
from mendlink.repair.preserve.pages import CitedPage, Outcome, Result, describe_counts
from mendlink.repair.preserve.preserver import Preserver
from mendlink.report.text import counted, printable
from mendlink.run import loop
from mendlink.settings.fix import FixSettings

_INTERRUPTED = "it was interrupted"


def preserve(inputs: Sequence[str], settings: FixSettings, *, dry_run: bool, limit: int | None, as_json: bool) -> int:
    """Prints each page's outcome as it comes, and gives the exit code."""
    can_look_up = settings.archive and not settings.offline
    if not (dry_run and can_look_up) and (why := settings.why_no_captures):
        raise MendlinkError(why)
    # A project's settings for `check` may pick its own links, or the new ones.
    session = api.begin(
        inputs, replace(settings, only="external", anchors=False, since=None, changed_only=False, baseline=None)
    )
    citations = Citations(session)
    if not run_session(session):
        raise KeyboardInterrupt
    report = session.report()
    pages, not_alive = citations.pages(report, time.time())
    run, answers = _Run(not_alive, is_quiet=as_json), AnswerCache(settings)
    try:
        loop.run(run.work(pages, settings, answers, dry_run, limit))
    except KeyboardInterrupt:
        run.interrupt(pages)
    finally:
        answers.close()
    problems = [*report.problems, *answers.problems]
    if as_json:
        click.echo(_as_json(run, problems, dry_run))
    for warning in *report.caveats, *(f"{problem.source}: {problem.message}" for problem in problems):
        click.echo(f"mendlink: warning: {printable(warning)}", err=True)
    counts = Counter(outcome.result.value for outcome in run.outcomes.values())
    is_done = not counts[Result.LEFT] and not counts[Result.PENDING]
    lines = [f"{counted(len(run.outcomes), 'outside page')}: {describe_counts(counts)}.".replace(": .", ".")]
    if run.stopped and not is_done:
        lines.append(f"Stopped, because {printable(run.stopped)}.")
    if dry_run:
        lines.append("This was a dry run: nothing was submitted.")
    elif not is_done:
        resumes = settings.cache and not answers.problems
        lines.append("Run it again to go on." if resumes else "Without the cache, another run starts afresh.")
    click.echo("\n".join(lines), err=True)
    if run.stopped == _INTERRUPTED:
        return 130
    return 2 if run.is_shut_out or any(problem.fatal for problem in problems) else int(not is_done)


class _Run:
    def __init__(self, known: list[Outcome], *, is_quiet: bool) -> None:
        self.outcomes = {outcome.url: outcome for outcome in known}
        self.stopped, self.is_shut_out = "", False
        self._is_quiet = is_quiet
        self._preserver: Preserver | None = None

    async def work(
        self, pages: list[CitedPage], settings: FixSettings, answers: AnswerCache, dry_run: bool, limit: int | None
    ) -> None:
        async with Gateway(settings) as gateway:
            self._preserver = preserver = Preserver(
                gateway, settings, answers, self._take, dry_run=dry_run, limit=limit
            )
            for page in pages:
                await preserver.add(page)
            await preserver.finish()
            self.stopped, self.is_shut_out = preserver.stopped, preserver.is_shut_out

    def interrupt(self, pages: list[CitedPage]) -> None:
        self.stopped, under_way = _INTERRUPTED, self._preserver.under_way if self._preserver else set()
        for page in pages:
            result = Result.PENDING if page.url in under_way else Result.LEFT
            self.outcomes.setdefault(page.url, Outcome(page.url, result, _INTERRUPTED))

    async def _take(self, outcome: Outcome) -> None:
        self.outcomes[outcome.url] = outcome
        is_in_the_summary = (
            self._preserver and outcome.result is Result.LEFT and outcome.reason == self._preserver.stopped
        )
        if not self._is_quiet and not is_in_the_summary:
            detail = outcome.snapshot if outcome.result is Result.CAPTURED else outcome.reason
            click.echo(printable(f"{outcome.result:<13}  {outcome.url}  {detail}".rstrip()))


def _as_json(run: _Run, problems: list[Problem], dry_run: bool) -> str:
    pages = [
        {"url": each.url, "result": each.result, "reason": each.reason, "snapshot": each.snapshot}
        for each in run.outcomes.values()
    ]
    unread = [{"source": problem.source, "message": problem.message} for problem in problems]
    return json.dumps(
        {"dry_run": dry_run, "stopped": run.stopped or None, "pages": pages, "problems": unread}, indent=2
    )
