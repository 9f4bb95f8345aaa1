"""`mendlink token`."""

from typing import Any

import click

from mendlink.cli import service as shared

ROLES = click.Choice(["viewer", "editor", "admin"], case_sensitive=False)


@click.group("token", short_help="Create, list and revoke API tokens.")
def command() -> None:
    """Tokens for the HTTP API, which takes one as `Authorization: Bearer TOKEN`."""


@command.command("create")
@click.argument("name")
@click.option("--role", type=ROLES, default="viewer", help="What it may do. [default: viewer]")
@shared.organisation
def create(name: str, role: str, org: str, **flags: Any) -> None:
    """Print a new token, and nothing else. Only its hash is kept."""
    from mendlink.accounts.tokens import create_token
    from mendlink.store.records import Role

    with shared.open_organisation(org, flags, create=True) as caller:
        click.echo(create_token(caller, name, Role(role))[1])


@command.command("list")
@shared.organisation
def list_(org: str, **flags: Any) -> None:
    """Print each token's id, role and name."""
    from mendlink.store.accounts.tokens import list_tokens

    with shared.open_organisation(org, flags) as caller, caller.service.reading() as db:
        for token in list_tokens(db, caller.organisation):
            click.echo(f"{token.id}  {token.role:<6}  {token.name}")


@command.command("revoke")
@click.argument("name")
@shared.organisation
def revoke(name: str, org: str, **flags: Any) -> None:
    """Revoke a token, by its name or its id."""
    from mendlink.accounts.tokens import revoke_token

    with shared.open_organisation(org, flags) as caller:
        click.echo(f"Revoked {revoke_token(caller, name).name}.")
