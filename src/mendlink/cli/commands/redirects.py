"""`mendlink redirects`."""

from typing import TYPE_CHECKING, Any

import click

from mendlink.cli import service as shared

if TYPE_CHECKING:
    from mendlink.hosting.writers import Format


@click.group("redirects", short_help="List, set, revoke and export a site's redirects.")
def command() -> None:
    """The redirects that the middleware and the proxy answer with, once the site itself has said 404."""


@command.command("list", short_help="List the redirects.")
@click.argument("name")
@shared.organisation
def list_(name: str, org: str, **flags: Any) -> None:
    """List a site's redirects: active, withdrawn because the target has gone, or revoked."""
    from mendlink.heal.redirects.reports import report_on
    from mendlink.report.text import printable
    from mendlink.store.healing.redirects import all_redirects

    with shared.open_site(org, name, flags) as (service, site), service.reading() as db:
        redirects = report_on(db, site, all_redirects(db, site))
    for redirect in redirects:
        who = "learned" if redirect.author is None else f"by {redirect.author}"
        end = f" -> {redirect.destination}" if redirect.is_chained else ""
        click.echo(printable(f"{redirect.state:9}  {redirect.path} -> {redirect.target}{end}  ({who})"))
        _warn(redirect.warnings)
    if not redirects:
        click.echo(f"{name} has no redirects; `mendlink redirects set` adds one.", err=True)


@command.command("set", short_help="Redirect a missing path.")
@click.argument("name")
@click.argument("path")
@click.argument("target")
@shared.organisation
def set_(name: str, path: str, target: str, org: str, **flags: Any) -> None:
    """Answer 301 to TARGET, a path of the same site, wherever PATH would answer 404."""
    from mendlink.accounts.redirects import set_redirect

    with shared.open_site_to_change(org, name, flags) as (caller, site):
        redirect = set_redirect(caller, site, path, target)
    end = f", and from there to {redirect.destination}" if redirect.is_chained else ""
    click.echo(f"{redirect.path} now leads to {redirect.target}{end}.")
    _warn(redirect.warnings)


@command.command("revoke", short_help="Stop redirecting a path.")
@click.argument("name")
@click.argument("path")
@shared.organisation
def revoke(name: str, path: str, org: str, **flags: Any) -> None:
    """Stop redirecting PATH. Nothing is learned or guessed for it until a redirect is set again."""
    from mendlink.accounts.redirects import revoke_redirect

    with shared.open_site_to_change(org, name, flags) as (caller, site):
        redirect = revoke_redirect(caller, site, path)
    click.echo(f"{redirect.path} is no longer redirected; browsers may remember it for an hour.")


@command.command("export", short_help="Write the redirects for a web server.")
@click.argument("name")
@click.option(
    "--format",
    "-f",
    "kind",
    type=click.Choice(["nginx", "apache", "netlify", "cloudflare"], case_sensitive=False),
    required=True,
    help="netlify and cloudflare are their _redirects files.",
)
@shared.organisation
def export(name: str, kind: "Format", org: str, **flags: Any) -> None:
    """Print a site's active redirects as a web server's configuration."""
    from mendlink.heal.redirects import exports
    from mendlink.heal.redirects.rules import active_redirects

    with shared.open_site(org, name, flags) as (service, site):
        click.echo(exports.export(active_redirects(service, site), kind), nl=False)


def _warn(warnings: list[str]) -> None:
    for warning in warnings:
        click.echo(f"Warning: {warning}", err=True)
