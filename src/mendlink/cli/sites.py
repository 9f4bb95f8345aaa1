"""Watched sites on the command line: from flags to their settings, and from what is known of them to lines of text."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click
from msgspec import structs

from mendlink.accounts.callers import Caller
from mendlink.accounts.changes import add_channel
from mendlink.adopt.lycheeignore import patterns
from mendlink.model import MendlinkError
from mendlink.report.text import counted, printable
from mendlink.settings.load import convert
from mendlink.settings.service import SECRET_SETTINGS, ServiceSettings, SiteSettings
from mendlink.store.queries import due, outbox, sweeps, views
from mendlink.store.queries.sites import list_ignores
from mendlink.store.records import Channel, ChannelKind, Site, State, Sweep
from mendlink.watch.notify.channels import checked_address
from mendlink.watch.pacing_overrides import warning_of
from mendlink.watch.service import Service

# These describe one project, so the service never applies them to all sites. A new site takes them for its own.
_PROJECT_SETTINGS = (
    "root_dir",
    "built",
    "base_url",
    "project",
    "exclude_paths",
    "also_read",
    "always_sign_in",
    "content_urls",
    *SECRET_SETTINGS,
)


def split_flags(flags: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those given for the site's own settings, and those for the service's."""
    own = {key: value for key, value in flags.items() if key in SiteSettings.__struct_fields__}
    given = {key: value for key, value in own.items() if value is not None and value != ()}
    return given, {key: value for key, value in flags.items() if key not in own}


def settings_in_force(service: ServiceSettings) -> SiteSettings:
    """What `mendlink.toml`, the variables and `.lycheeignore` say of the project at hand."""
    hosts = {name: host for name, host in service.hosts.items() if host.headers or host.accept}
    own_hosts = {name: structs.replace(host, interval=None, concurrency=None) for name, host in hosts.items()}
    taken = {key: getattr(service, key) for key in _PROJECT_SETTINGS}
    return SiteSettings(**taken, exclude=service.exclude + patterns(), hosts=own_hosts)


def changed(settings: SiteSettings, given: Mapping[str, Any], pairs: Sequence[str]) -> SiteSettings:
    """`pairs` are written `KEY=VALUE`; with no value, the key goes back to its default."""
    values = convert(SiteSettings, given)
    for pair in pairs:
        key, equals, value = pair.partition("=")
        key = key.strip().replace("-", "_")
        if not equals or key not in SiteSettings.__struct_fields__:
            raise MendlinkError(
                f"--set takes KEY=VALUE, where KEY is one of {', '.join(SiteSettings.__struct_fields__)}"
            )
        values |= convert(SiteSettings, {key: value}) if value else {key: getattr(SiteSettings(), key)}
    return structs.replace(settings, **values)


def describe_totals(totals: Mapping[State, int]) -> str:
    counts = ", ".join(f"{totals[state]:,} {state}" for state in State if totals.get(state))
    return f"{counted(sum(totals.values()), 'link')}: {counts}" if counts else "no links"


def describe_sweep(site: Site, sweep: Sweep) -> Iterator[str]:
    seconds = (sweep.finished_at or 0) - (sweep.started_at or sweep.queued_at)
    work = f"{counted(sweep.documents, 'document')} read, {counted(sweep.checked, 'web link')} checked"
    yield f"Sweep {sweep.number} of {site.name} {sweep.state} in {seconds:,.1f} s: {work}."
    yield f"The site has {describe_totals(sweep.totals)}."
    if sweep.unread:
        yield f"The links of {counted(sweep.unread, 'unread page')} are kept."
    if not (sweep.checked or sweep.everything or sweep.error) and sweep.totals:
        yield "No web link was due for a check; --all checks them all now."
    if not site.outbound:
        yield "Outbound checking is off, so links to other sites are not checked."


def describe_preserving(service: Service, site: Site) -> Iterator[str]:
    if site.settings.preserve:
        from mendlink.watch.preserving import obstacle_of, status_of

        with service.reading() as db:
            counts = status_of(db, site).counts
        yield f"Preserving is on: {obstacle_of(service, site) or counts or 'no link has been looked at yet'}."


def describe_site(service: Service, site: Site, *, in_full: bool) -> Iterator[str]:
    with service.reading() as db:
        rows = [("source", source) for source in site.sources] or [("source", "none: its documents are pushed")]
        rows.append(("outbound", "on" if site.outbound else "off"))
        rows += [("warning", site.warning_of_unreadable)] if site.warning_of_unreadable else []
        if site.settings.preserve:
            from mendlink.watch.preserving import status_of

            status = status_of(db, site)
            rows.append(("preserve", f"on: {status.counts or 'no link has been looked at yet'}"))
            rows += [("no capture", f"{url}: {reason}") for url, reason in status.troubles if in_full]
        rows += [("last sweep", _outcome(sweep)) for sweep in sweeps.list_sweeps(db, site, limit=1)]
        rows.append(("next sweep", _time(site.next_sweep_at) if site.next_sweep_at else "never"))
        backlog = due.backlog(db, site, service.clock.now())
        rows += [("backlog", f"{counted(links, 'link')} due on {host}") for host, links in backlog]
        for channel in outbox.list_channels(db, site):
            trouble = f" - not sent: {channel.last_error}" if channel.last_error else ""
            rows.append(
                (channel.kind, f"{channel.shown_address} ({channel.name}{'' if channel.enabled else ', off'}){trouble}")
            )
        if in_full:
            rows += [("ignores", f"{rule.kind} {rule.value}  {rule.note}".strip()) for rule in list_ignores(db, site)]
            rows += [("setting", f"{key} = {value}") for key, value in site.settings.shown().items()]
        yield f"{site.name}: {describe_totals(views.totals(db, site))}"
    yield from (f"  {label:<11} {printable(text)}" for label, text in rows)


def _outcome(sweep: Sweep) -> str:
    if sweep.finished_at:
        trouble = sweep.error or (None if sweep.whole else "a part of the site was not read")
        return f"{sweep.state} {_time(sweep.finished_at)}" + (f": {trouble}" if trouble else "")
    if sweep.scanned_at:
        return f"running: {sweep.checked:,} of {counted(sweep.to_check, 'link')} checked"
    return f"running: {counted(sweep.documents, 'document')} read" if sweep.started_at else "queued"


def _time(unix: float) -> str:
    return f"{dt.datetime.fromtimestamp(unix, dt.UTC):%Y-%m-%d %H:%M} UTC"


def take_channels(flags: dict[str, Any]) -> list[tuple[ChannelKind, str]]:
    return [(kind, address) for kind in ChannelKind for address in flags.pop(kind.value)]


def check_channels(service: Service, wanted: list[tuple[ChannelKind, str]]) -> None:
    """Before anything is changed, so that a mistake leaves nothing half done."""
    for kind, address in wanted:
        checked_address(service, kind, address)
        if kind is not ChannelKind.EMAIL:
            service.key_file.encrypt(address)  # It raises if the key file cannot be used.


def add_channels(caller: Caller, site: Site, wanted: list[tuple[ChannelKind, str]]) -> list[Channel]:
    """Before anything is printed, since a closed pipe ends the command."""
    return [add_channel(caller, site, kind, address).channel for kind, address in wanted]


def print_channels(service: Service, channels: list[Channel]) -> None:
    for channel in channels:
        if channel.secret:
            click.echo(f"Webhooks to {channel.shown_address} are signed with {channel.secret}")
    if any(channel.kind == "email" for channel in channels) and not service.settings.smtp_url:
        click.echo("mendlink: warning: no mail can be sent until smtp_url is set", err=True)


def warn_if_no_address(site: Site) -> None:
    if not site.has_address:
        click.echo(
            "mendlink: warning: the site has no address, so a pushed document needs a whole URL, and the site's own "
            f"links count as outside ones; `mendlink site edit {site.name} --base-url URL` gives it one",
            err=True,
        )


def warn_of_pacing(service: Service, site: Site) -> None:
    for name in site.settings.hosts:
        if warning := warning_of(name, site, service.settings):
            click.echo(f"mendlink: warning: {printable(warning)}", err=True)


def warn_if_no_browser(service: Service, site: Site) -> None:
    """No error, since the checks may run on another machine."""
    from mendlink.browser.installation import find_browser

    settings = site.settings.over(service.settings)
    try:
        if settings.render != "never":
            find_browser(settings.browser)
    except MendlinkError as error:
        click.echo(f"mendlink: warning: {error}", err=True)


def warn_if_not_preserving(service: Service, site: Site) -> None:
    """No error, since the worker may have keys that this command lacks."""
    if site.settings.preserve:
        from mendlink.watch.preserving import obstacle_of

        if obstacle := obstacle_of(service, site):
            click.echo(f"mendlink: warning: {obstacle}", err=True)
