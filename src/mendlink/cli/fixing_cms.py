"""Running `fix` on a CMS: planning, saving and undoing."""

import json
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

import click
from msgspec.structs import replace

from mendlink import api
from mendlink.cli.fixing import plan_session
from mendlink.cli.progress import ProgressLine
from mendlink.model import MendlinkError
from mendlink.net.gateway import Gateway
from mendlink.repair.cms.documents import EditableEntries
from mendlink.repair.cms.undoing import undo
from mendlink.repair.cms.writing import write_entries
from mendlink.repair.plan import Plan, Watcher
from mendlink.report.text import counted, printable
from mendlink.run import loop
from mendlink.settings.fix import FixSettings
from mendlink.sources.cms.interface import Entry
from mendlink.sources.cms.systems import is_cms

T = TypeVar("T")


def fix_cms(sources: Sequence[str], settings: FixSettings, *, write: bool) -> Plan:
    source = _only_source(sources)
    _need_password(settings)
    session, entries = api.begin([source], settings), dict[str, Entry]()
    session.on_entry = entries.__setitem__
    plan = replace(plan_session(session, settings, lambda: EditableEntries(entries, settings.moved)), cms=source)
    if plan.revisions:
        plan = replace(plan, notes=(*plan.notes, *session.side_effects))
    if not write:
        return plan
    return _run(lambda gateway, watch: write_entries(plan, entries, source, gateway, watch), settings, "Saved")


def undo_fix(sources: Sequence[str], settings: FixSettings, *, as_json: bool) -> int:
    """Prints what was done, and gives the exit code."""
    source = _only_source(sources) if sources else None
    _need_password(settings)
    journal, restored, left, is_over = _run(lambda gateway, watch: undo(source, gateway, watch), settings, "Restored")
    if as_json:
        reasons = [{"source": url, "detail": why} for url, why in left.items()]
        whole = {"version": 1, "restored": restored, "left": reasons, "journal": str(journal.path)}
        click.echo(json.dumps(whole, indent=1))
    lines = [f"{url} is left alone: {why}" for url, why in left.items()]
    run = f"the run of {journal.begun.at:%Y-%m-%d %H:%M} UTC"
    lines.append(f"Restored {counted(len(restored), 'post')} of {journal.begun.site} as before {run}.")
    if left:
        lines.append(f"{len(left):,} left; the old content is in {journal.path}")
    if not is_over:
        lines.append("hint: --undo tries those again. To go on to the run before, move that file away.")
    click.echo("\n".join(map(printable, lines)), err=True)
    return int(bool(left))


def _only_source(sources: Sequence[str]) -> str:
    if not any(map(is_cms, sources)):
        raise MendlinkError("--undo is for a wordpress: source; for files, use your version control")
    if len(set(sources)) > 1:
        raise MendlinkError("fix takes a wordpress: source by itself; mend each site, and files, in a run of their own")
    return sources[0]


def _need_password(settings: FixSettings) -> None:
    if settings.offline:
        raise MendlinkError("a WordPress site cannot be mended with --offline")
    if not settings.wordpress_auth:
        raise MendlinkError(
            "fix needs to sign in: set MENDLINK_WORDPRESS_AUTH to user:application-password, "
            "which you make in WordPress under Users > Profile"
        )


def _run(work: Callable[[Gateway, Watcher], Awaitable[T]], settings: FixSettings, verb: str) -> T:
    async def with_gateway() -> T:
        async with Gateway(settings) as gateway:
            return await work(gateway, lambda done, total: progress.show(done, total, f"{verb} {done:,} of {total:,}"))

    try:
        with ProgressLine() as progress:
            return loop.run(with_gateway())
    except KeyboardInterrupt:
        click.echo("mendlink: interrupted between two posts; run the same command again to go on", err=True)
        raise
