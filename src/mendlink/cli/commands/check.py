"""`mendlink check`."""

import os
from typing import Any

import click

from mendlink.cli import options
from mendlink.cli.process import QuickExit

INTERRUPTED = 130


@click.command("check", short_help="Find dead links in files, folders and live sites.")
@click.argument("inputs", nargs=-1, metavar="[INPUT]...", type=click.Path(allow_dash=True, readable=False))
@options.reporting
@options.checking
@options.reading
@click.option("--depth", metavar="N", help="Follow links this far from a URL; 0 checks that page's links only.")
@click.option("--max-pages", metavar="N", help="Read at most this many pages of a site. [default: 100000]")
@options.switch("--obey-robots/--no-obey-robots", "Leave pages unread that robots.txt disallows. [default: on]")
@options.switch("--crawl-all", "Also read histories, diffs, nofollow links and pages that repeat others.")
@options.signing_in
@options.drift
@click.option("--permanent-redirects", metavar="allow|list|fail", help="For links that have moved. [default: allow]")
@options.switch("--tracked-only", "Fail on a link to a file that is neither committed nor staged in git.")
@click.option("--baseline", metavar="FILE", help="Fail only on what is not listed in this file.")
@click.option("--write-baseline", is_flag=True, help="Write what fails now to the --baseline file.")
@click.option("--since", metavar="REF", help="Fail only on what was broken since this git ref.")
@options.switch("--changed-only", "With --since, read only the documents that the changes may affect.")
@options.config
def command(inputs: tuple[str, ...], write_baseline: bool, **flags: Any) -> None:
    """Find dead links in files, folders, standard input (-) and live sites; by default, in the working folder.

    A URL is crawled within its host and path; wordpress:URL reads a WordPress site's posts over its API.
    Exit code 0: nothing fails. 1: links fail. 2: the job could not be done.
    """
    from mendlink import api
    from mendlink.cli.output import plan_outputs, write_reports
    from mendlink.cli.running import run_comparison, run_session
    from mendlink.model import MendlinkError
    from mendlink.settings.check import CheckSettings

    settings = options.settings_from(CheckSettings, flags)
    if write_baseline and not settings.baseline:
        raise MendlinkError("--write-baseline needs --baseline FILE, to know where to write")
    if both := {os.path.realpath(name) for name in inputs if name != "-"} & set(map(os.path.realpath, settings.output)):
        raise MendlinkError(f"{min(both)} is an input; --output would write the report over it")
    outputs = plan_outputs(settings.format, settings.output)
    session = api.begin(inputs, settings, new_baseline=write_baseline, short=not settings.all)
    finished = run_session(session)
    report = api.conclude(session, interrupted=not finished, new_baseline=write_baseline, run_long=run_comparison)
    write_reports(report, outputs, everything=settings.all)
    status = INTERRUPTED if report.interrupted else report.exit_code
    if quick_exit := click.get_current_context().find_object(QuickExit):
        quick_exit.allow(status, session, report)
    raise click.exceptions.Exit(status)
