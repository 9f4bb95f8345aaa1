"""`mendlink org`."""

from typing import TYPE_CHECKING, Any

import click

from mendlink.cli import service as shared

if TYPE_CHECKING:
    from mendlink.store.queries.organisations import Holdings


@click.group("org", short_help="List and remove organisations.")
def command() -> None:
    """An organisation is made when `--org` names it for `site add`, `token create`, `user link --role` or `serve`."""


@command.command("list")
@shared.database
def list_(**flags: Any) -> None:
    """Print each organisation, with the number of its sites, users and tokens."""
    from mendlink.store.queries.organisations import holdings_of, list_organisations

    with shared.open_service(flags) as service, service.reading() as db:
        lines = [f"{each.name}: {_in_words(holdings_of(db, each))}" for each in list_organisations(db)]
    click.echo("\n".join(lines) or "There is no organisation yet.")


@command.command("remove")
@click.argument("name")
@click.option("--force", is_flag=True, help="Even if it has sites, users or tokens, which go with it.")
@shared.database
def remove(name: str, force: bool, **flags: Any) -> None:
    """Remove an organisation and its audit log. This cannot be undone."""
    from mendlink.model import MendlinkError
    from mendlink.store.queries.organisations import Holdings, delete_organisation, holdings_of
    from mendlink.watch.sites import get_organisation

    with shared.open_service(flags) as service:
        organisation = get_organisation(service, name)
        with service.writing() as db:
            holdings = holdings_of(db, organisation)
            if holdings != Holdings(0, 0, 0) and not force:
                raise MendlinkError(f"{organisation.name} has {_in_words(holdings)}; --force removes them with it")
            delete_organisation(db, organisation)
    click.echo(f"Removed {organisation.name}, which had {_in_words(holdings)}.")


def _in_words(holdings: "Holdings") -> str:
    from mendlink.report.text import counted

    return (
        f"{counted(holdings.sites, 'site')}, {counted(holdings.users, 'user')} and {counted(holdings.tokens, 'token')}"
    )
