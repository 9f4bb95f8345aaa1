"""What the service's commands share: `--org`, `--db`, and opening the database."""

import contextlib
import gc
import importlib.util
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from mendlink.cli import options

if TYPE_CHECKING:
    from mendlink.accounts.callers import Caller
    from mendlink.settings.service import ServiceSettings, SiteSettings
    from mendlink.store.records import Site
    from mendlink.watch.service import Service

_DAYS_IN_A_YEAR = 366

database = options.together(
    click.option(
        "--db", metavar="URL", help="sqlite:///PATH or postgresql://... [default: SQLite in your data folder]"
    ),
    options.config,
)
organisation = options.together(
    click.option("--org", metavar="NAME", default="default", help="The organisation. [default: default]"), database
)
allow_network = click.option(
    "--allow-network", "allow_networks", metavar="CIDR", multiple=True, help="Permit a private network."
)
network = options.together(
    allow_network,
    click.option("--host-interval", metavar="TIME", help="The gap between requests to one host. [default: 2]"),
)


def need_extra(extra: str, *modules: str) -> None:
    """Call it before importing them."""
    if not all(importlib.util.find_spec(module) for module in modules):
        from mendlink.model.errors import missing_extra

        raise missing_extra("this command", extra)


def prepare_to_serve(service: "Service") -> None:
    """For the commands that run until they are stopped: this machine's key is the one to use."""
    from mendlink.watch.logs import log_to_stderr
    from mendlink.watch.unreadable import log_unreadable_secrets

    log_to_stderr()
    service.encrypt_clear_text()
    log_unreadable_secrets(service)


def open_service(flags: dict[str, Any]) -> "Service":
    """`flags` are settings, and `config`. Use the result with `with`."""
    from mendlink.settings.service import ServiceSettings
    from mendlink.watch.service import Service

    settings = options.settings_from(ServiceSettings, flags)
    warn_of_short_periods(settings)
    # Thousands of links are under way at once; by default, looking for garbage among them takes a tenth of the time.
    gc.set_threshold(50_000)
    return Service(settings)


def warn_of_short_periods(settings: "ServiceSettings | SiteSettings") -> None:
    """A number without a unit is seconds, and whoever writes `retention = 90` means days."""
    for key in "healthy_every", "failing_every", "replaced_every", "retention":
        seconds = getattr(settings, key, None)
        if seconds and seconds <= _DAYS_IN_A_YEAR and (seconds % 60 or key == "retention"):  # `5m` may be meant.
            click.echo(f"mendlink: warning: {key} is {seconds:g} seconds; for days, write {seconds:g}d", err=True)


@contextlib.contextmanager
def open_organisation(org: str, flags: dict[str, Any], *, create: bool = False) -> Iterator["Caller"]:
    """The operator, in that organisation. With `create`, a missing one is made, and stays if it comes to be used."""
    from mendlink.accounts.callers import operator
    from mendlink.model import MendlinkError
    from mendlink.store.queries.organisations import Holdings, delete_organisation, holdings_of
    from mendlink.store.records import Organisation
    from mendlink.watch.service import NotFound
    from mendlink.watch.sites import ensure_organisation, get_organisation

    with open_service(flags) as service:
        try:
            organisation, is_new = get_organisation(service, org), False
        except NotFound:
            if not create and org != "default":
                raise
            # Until something is added to it, the default one is there and empty without being stored.
            organisation, is_new = ensure_organisation(service, org) if create else Organisation(0, org), create
        try:
            yield operator(service, organisation)
        except MendlinkError:
            if is_new and org != "default":
                with service.writing() as db:
                    if holdings_of(db, organisation) == Holdings(0, 0, 0):
                        delete_organisation(db, organisation)
            raise
        if is_new and org != "default":
            click.echo(f"mendlink: made the organisation {org}", err=True)


@contextlib.contextmanager
def open_site(org: str, name: str, flags: dict[str, Any]) -> Iterator[tuple["Service", "Site"]]:
    with open_site_to_change(org, name, flags) as (caller, site):
        yield caller.service, site


@contextlib.contextmanager
def open_site_to_change(org: str, name: str, flags: dict[str, Any]) -> Iterator[tuple["Caller", "Site"]]:
    from mendlink.watch.service import NotFound
    from mendlink.watch.sites import get_site

    with open_organisation(org, flags) as caller:
        try:
            site = get_site(caller.service, caller.organisation, name)
        except NotFound as error:
            raise NotFound(f"{error}; `mendlink site list` shows its sites, and `mendlink site add` adds one") from None
        yield caller, site
