"""`mendlink sweep`."""

from typing import TYPE_CHECKING, Any

import click

from mendlink.cli import service as shared

if TYPE_CHECKING:
    from mendlink.store.records import Site, Sweep
    from mendlink.watch.service import Service


@click.command("sweep", short_help="Scan a watched site and check the links that are due.")
@click.argument("name")
@click.option("--all", "everything", is_flag=True, help="Check every link, due or not.")
@click.option("--accept", "accepts", is_flag=True, help="Take the site as it is: no outage, and no unread pages kept.")
@click.option("--background", is_flag=True, help="Only queue it, for `serve` or a `worker`.")
@shared.network
@shared.organisation
def command(name: str, org: str, everything: bool, accepts: bool, background: bool, **flags: Any) -> None:
    """Scan a watched site, check the links that are due, and send its notifications.

    Exit code 0: nothing fails. 1: links fail. 2: the sweep failed.
    """
    from mendlink.accounts.changes import accept_site
    from mendlink.cli.sites import describe_preserving, describe_sweep
    from mendlink.report.text import printable
    from mendlink.watch.reports import site_report
    from mendlink.watch.sweeps import queue_sweep

    with shared.open_site_to_change(org, name, flags) as (caller, site):
        service = caller.service
        queued = accept_site(caller, site, everything=everything) if accepts else None
        if background:
            sweep = queued or queue_sweep(service, site, everything=everything)
            click.echo(f"Queued sweep {sweep.number} of {name}; `mendlink serve` or `mendlink worker` will run it.")
            return
        sweep, unsent = _sweep(service, site, everything, accepts)
        fails = bool(site_report(service, site).failures)
        preserving = list(describe_preserving(service, site))
    warnings = [f"{problem.source}: {problem.message}" for problem in sweep.problems]
    warnings += [f"a notification was not sent, and will be tried again: {reason}" for reason in unsent]
    for warning in warnings:
        if warning != sweep.error:
            click.echo(f"mendlink: warning: {printable(warning)}", err=True)
    click.echo("\n".join([*describe_sweep(site, sweep), *preserving]))
    named = name if org == "default" else f"{name} --org {org}"
    if sweep.may_be_accepted and not site.lacks_sign_in:
        click.echo(f"If the site is meant to be like this, `mendlink sweep {named} --accept` drops those links.")
    if fails:
        click.echo(f"`mendlink report {named}` lists what fails.")
    if sweep.error:
        click.echo(f"mendlink: {printable(sweep.error)}", err=True)
    raise click.exceptions.Exit(2 if sweep.error else int(fails))


def _sweep(service: "Service", site: "Site", everything: bool, accepts: bool) -> tuple["Sweep", list[str]]:
    import asyncio
    import signal

    from mendlink.cli.progress import ProgressLine
    from mendlink.report.text import counted
    from mendlink.run import loop
    from mendlink.watch.foreground import sweep_now

    def show(sweep: "Sweep") -> None:
        if sweep.scanned_at is None:
            progress.show(0, None, f"reading: {counted(sweep.documents, 'document')}")
        else:
            progress.show(sweep.checked, sweep.to_check, f"{sweep.checked:,} of {counted(sweep.to_check, 'link')}")

    async def sweep_until_signal() -> tuple["Sweep", list[str]]:
        """SIGTERM is handled like Ctrl-C: what has been found is recorded."""
        sweeping = asyncio.create_task(sweep_now(service, site, everything=everything, accepts=accepts, progress=show))
        signal.signal(signal.SIGTERM, lambda *_: sweeping.get_loop().call_soon_threadsafe(sweeping.cancel))
        return await sweeping

    try:
        with ProgressLine() as progress:
            return loop.run(sweep_until_signal())
    except asyncio.CancelledError:
        raise click.exceptions.Exit(128 + signal.SIGTERM) from None
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
