"""`mendlink site`."""

from typing import Any

import click

from mendlink.cli import options
from mendlink.cli import service as shared

_OUTBOUND = {
    True: "on: sweeps will contact the sites it links to, and the archive about dead links.",
    False: "off: nothing but its own pages will be asked for.",
}
_site_options = options.together(
    options.switch("--outbound/--no-outbound", "Check links to other sites. [default: on]"),
    options.switch("--preserve/--no-preserve", "Have the archive capture cited pages that it lacks. [default: off]"),
    click.option(
        "--email", metavar="ADDRESS", multiple=True, help="Send changes and a weekly report here. Repeatable."
    ),
    click.option("--slack", metavar="URL", multiple=True, help="The same, to a Slack incoming webhook."),
    click.option("--webhook", metavar="URL", multiple=True, help="The same, as signed JSON."),
    click.option("--sweep-cron", metavar="CRON", help="When to sweep, or never. [default: 0 3 * * *]"),
    options.reading,
    click.option("--depth", metavar="N", help="Follow links this far from a URL."),
    click.option("--max-pages", metavar="N", help="Read at most this many pages. [default: 100000]"),
    options.render,
    options.switch("--drift/--no-drift", "Notice when a cited page turns into something else."),
    options.signing_in,
    click.option("--set", "pairs", metavar="KEY=VALUE", multiple=True, help="Any other setting of the site."),
    shared.allow_network,
    shared.organisation,
)


@click.group("site", short_help="Add, list, change and remove watched sites.")
def command() -> None:
    """Add, list, change and remove the sites that are watched over time."""


@command.command("add", short_help="Watch a site.")
@click.argument("name")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...", type=click.Path(allow_dash=True, readable=False))
@_site_options
def add(
    name: str, sources: tuple[str, ...], org: str, outbound: bool | None, pairs: tuple[str, ...], **flags: Any
) -> None:
    """Watch a site. A SOURCE is a URL, wordpress:URL, a folder, a file or an export.

    If a CMS pushes the documents, give --base-url.
    """
    from mendlink.accounts.command_line import audit_new_site
    from mendlink.cli import sites
    from mendlink.watch.sites import add_site

    wanted = sites.take_channels(flags)
    given, flags = sites.split_flags(flags)
    with shared.open_organisation(org, flags, create=True) as caller:
        service, owner = caller.service, caller.organisation
        settings = sites.changed(sites.settings_in_force(service.settings), given, pairs)
        sites.check_channels(service, wanted)
        site = add_site(service, owner, name, sources, outbound=outbound is not False, settings=settings, local=True)
        audit_new_site(caller, site)
        added = sites.add_channels(caller, site, wanted)
        click.echo(f"Added {name}. Outbound checking is {_OUTBOUND[site.outbound]}")
        sites.print_channels(service, added)
        sites.warn_if_no_address(site)
        shared.warn_of_short_periods(site.settings)
        sites.warn_of_pacing(service, site)
        sites.warn_if_no_browser(service, site)
        sites.warn_if_not_preserving(service, site)
    sweep = f"mendlink sweep {name}{'' if org == 'default' else f' --org {org}'}"
    allow = "".join(f" --allow-network {network}" for network in flags["allow_networks"])
    click.echo(
        f"`{sweep}{allow}` checks it now; `mendlink serve{allow}` or `mendlink worker{allow}` does so on schedule."
    )


@command.command("edit", short_help="Change a site's sources, settings or notifications.")
@click.argument("name")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...", type=click.Path(allow_dash=True, readable=False))
@click.option("--remove-channel", metavar="ADDRESS", multiple=True, help="Stop notifying this address or channel.")
@_site_options
def edit(
    name: str,
    sources: tuple[str, ...],
    org: str,
    outbound: bool | None,
    pairs: tuple[str, ...],
    remove_channel: tuple[str, ...],
    **flags: Any,
) -> None:
    """Change what is given, and show the site. Any SOURCE replaces all of the site's sources."""
    from mendlink.accounts import changes
    from mendlink.accounts.command_line import audit_edit
    from mendlink.cli import sites
    from mendlink.watch.notify import channels
    from mendlink.watch.sites import edit_site

    wanted = sites.take_channels(flags)
    given, flags = sites.split_flags(flags)
    with shared.open_site_to_change(org, name, flags) as (caller, before):
        service = caller.service
        settings = sites.changed(before.settings, given, pairs)
        sites.check_channels(service, wanted)
        unwanted = {channels.get_channel(service, before, address).name for address in remove_channel}
        unset = [pair.partition("=")[0].strip().replace("-", "_") for pair in pairs]
        site = edit_site(
            service, before, sources=sources or None, outbound=outbound, settings=settings, local=True, unset=unset
        )
        audit_edit(caller, before, site)
        for channel in unwanted:
            changes.remove_channel(caller, site, channel)
        sites.print_channels(service, sites.add_channels(caller, site, wanted))
        click.echo("\n".join(sites.describe_site(service, site, in_full=True)))
        shared.warn_of_short_periods(site.settings)
        sites.warn_of_pacing(service, site)
        sites.warn_if_no_browser(service, site)
        sites.warn_if_not_preserving(service, site)


@command.command("list", short_help="Show the sites, their health and their backlog.")
@click.argument("name", required=False)
@shared.organisation
def list_(name: str | None, org: str, **flags: Any) -> None:
    """Show the organisation's sites; with a NAME, that one with its settings and its ignore list."""
    from mendlink.cli.sites import describe_site
    from mendlink.store.queries.sites import list_sites
    from mendlink.watch.sites import get_site

    with shared.open_organisation(org, flags) as caller:
        service, owner = caller.service, caller.organisation
        with service.reading() as db:
            sites = [get_site(service, owner, name)] if name else list_sites(db, owner)
        shown = ["\n".join(describe_site(service, site, in_full=bool(name))) for site in sites]
    click.echo("\n\n".join(shown) or "No site is watched yet; `mendlink site add NAME SOURCE` adds one.")


@command.command("remove", short_help="Forget a site and its history.")
@click.argument("name")
@shared.organisation
def remove(name: str, org: str, **flags: Any) -> None:
    """Forget a site, with its history and all that people have decided about its links."""
    from mendlink.accounts.changes import remove_site

    with shared.open_site_to_change(org, name, flags) as (caller, site):
        remove_site(caller, site)
    click.echo(f"Removed {name}.")
