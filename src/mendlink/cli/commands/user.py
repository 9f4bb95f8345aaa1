"""`mendlink user`."""

from typing import Any

import click

from mendlink.cli import service as shared
from mendlink.cli.commands.token import ROLES


@click.group("user", short_help="Let a user into the dashboard.")
def command() -> None:
    """The operator's way in. Admins manage users in the dashboard."""


@command.command("link")
@click.argument("name")
@click.option("--role", type=ROLES, help="Give the user this role, and add them if they are missing.")
@click.option("--public-url", metavar="URL", help="The dashboard's address. [default: http://127.0.0.1:8080]")
@shared.organisation
def link(name: str, role: str | None, public_url: str | None, org: str, **flags: Any) -> None:
    """Print a one-time link at which a user chooses a new password."""
    from mendlink.accounts import users
    from mendlink.settings.load import load
    from mendlink.settings.web import WebSettings
    from mendlink.store.records import Role
    from mendlink.watch.service import NotFound

    address = load(WebSettings, {"public_url": public_url}, flags["config"]).public_url or "http://127.0.0.1:8080"
    with shared.open_organisation(org, flags, create=bool(role)) as caller:
        try:
            if role:
                users.set_role(caller, name, Role(role))
            path = users.password_link(caller, name)
        except NotFound:
            if not role:
                raise NotFound(
                    f"the organisation {org} has no user named {name!r}; with --role, they are added"
                ) from None
            _, path = users.add_user(caller, name, Role(role))
        click.echo(address.rstrip("/") + path)
