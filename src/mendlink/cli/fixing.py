"""Running `fix`, with its progress and its output."""

import math
import os
import sys
import time
from collections.abc import Callable, Sequence

import click

from mendlink import api
from mendlink.cli.progress import ProgressLine
from mendlink.cli.running import run_comparison, run_session
from mendlink.extract.decoding import decode
from mendlink.model import MendlinkError
from mendlink.repair import output
from mendlink.repair.cms.documents import EditableEntries
from mendlink.repair.edit.diff import unified_diff
from mendlink.repair.plan import Plan
from mendlink.repair.planner import Planner
from mendlink.report.text import counted, printable
from mendlink.run.session import Session
from mendlink.settings.fix import FixSettings
from mendlink.sources.workspace import Workspace
from mendlink.urls import has_web_scheme

_LOG_SECONDS = 30.0  # Between lines of progress, where there is no terminal to draw on.
_COLOURS = {"-": "red", "+": "green", "@": "cyan"}


def make_plan(paths: Sequence[str], settings: FixSettings) -> Plan:
    if any(name == "-" or has_web_scheme(name) for name in paths):
        raise MendlinkError(
            "fix takes files, folders, or a WordPress site as wordpress:URL; `mendlink check` takes other URLs and -"
        )
    session = api.begin(paths, settings)
    return plan_session(session, settings, lambda: session.workspace)


def plan_session(
    session: Session, settings: FixSettings, read: Callable[[], Workspace | EditableEntries | None]
) -> Plan:
    """`read` is called when the files have been read."""
    planners: list[Planner] = []

    def last_ok(link: str) -> float | None:
        return session.histories[link].last_ok_at if link in session.histories else None

    def on_read() -> None:
        planners.extend([Planner(documents, settings, last_ok)] if (documents := read()) else [])

    if not run_session(session, on_read):
        raise KeyboardInterrupt
    report = api.conclude(session, hints=False, run_long=run_comparison)
    if report.interrupted:
        raise KeyboardInterrupt
    try:
        with ProgressLine() as progress:
            return planners[0].plan(report, _PlanProgress(progress).show)
    except KeyboardInterrupt:
        kept = "; the archive's answers are kept, so the next run resumes" if settings.cache else ""
        click.echo(f"mendlink: interrupted, and nothing was changed{kept}", err=True)
        raise


def print_plan(plan: Plan, format: str) -> None:
    """The diff or the JSON on stdout, and the explanation on stderr."""
    if format == "json":
        click.echo(output.as_json(plan))
        words = []
    else:
        if not plan.written:
            _show_diff(plan)
        words = list(output.reasons(plan))
    for paragraph in map("\n".join, (map(printable, plan.notes), words)):
        if paragraph:
            click.echo(paragraph.lstrip("\n") + "\n", err=True)
    click.echo("\n".join(output.summary(plan)), err=True)


def _show_diff(plan: Plan) -> None:
    end = b"\n" if plan.cms else b""  # Nearly every post would get the remark that it lacks a last line end.
    lines = (line for each in plan.revisions for line in unified_diff(each.name, each.old + end, each.new.splices))
    if not sys.stdout.isatty():
        sys.stdout.buffer.writelines(lines)
        sys.stdout.buffer.flush()
        return
    # A terminal must not be sent a document's own bytes, which could drive it.
    for line in lines:
        text = printable(decode(line).text.rstrip("\r\n").expandtabs())
        click.secho(text, fg=_COLOURS.get(text[:1]), color=not os.environ.get("NO_COLOR"))
    if plan.revisions:
        click.echo()


class _PlanProgress:
    def __init__(self, progress: ProgressLine) -> None:
        self._progress = progress
        self._started: float | None = None
        self._logged = 0

    def show(self, done: int, total: int) -> None:
        self._started = self._started or time.monotonic()
        elapsed = time.monotonic() - self._started
        words = f"Looked for remedies for {done:,} of {counted(total, 'page')}"
        if done:
            words += f", about {_duration(elapsed / done * (total - done))} left"
        if self._progress.is_shown:
            self._progress.show(done, total, words)
        elif elapsed // _LOG_SECONDS > self._logged:
            self._logged = int(elapsed // _LOG_SECONDS)
            click.echo(words, err=True)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
