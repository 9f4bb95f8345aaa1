"""`mendlink report`."""

from typing import Any

import click

from mendlink.cli import options
from mendlink.cli import service as shared


@click.command("report", short_help="Report what is known of a watched site's links.")
@click.argument("name")
@options.reporting
@click.option("--fail-on", metavar="VERDICTS", multiple=True, help="Or none. [default: broken,unreachable]")
@shared.organisation
def command(name: str, org: str, **flags: Any) -> None:
    """Report what is known of a watched site's links, without any request.

    Exit code 0: nothing fails. 1: links fail. 2: the job could not be done, or the last sweep failed.
    """
    from mendlink.cli.output import plan_outputs, write_reports
    from mendlink.watch.reports import site_report

    with shared.open_site(org, name, flags) as (service, site):
        settings = service.settings
        outputs = plan_outputs(settings.format, settings.output)
        report = site_report(service, site, everything=settings.all)
    write_reports(report, outputs, everything=settings.all)
    raise click.exceptions.Exit(report.exit_code)
