"""Adding, changing and removing sites."""

import os
import re
from collections.abc import Collection, Sequence

import msgspec
from msgspec import structs

from mendlink import urls
from mendlink.model import MendlinkError
from mendlink.settings.check import WORDPRESS
from mendlink.settings.service import MAX_SITE_INTERVAL, ServiceSettings, SiteSettings, has_seconds, next_tick
from mendlink.sources.cms.systems import address_of, is_cms
from mendlink.store.queries import sites as store
from mendlink.store.queries.organisations import organisation_named
from mendlink.store.records import Organisation, Site
from mendlink.watch.addresses import refuse_private, web_url
from mendlink.watch.decisions import replan_links
from mendlink.watch.service import NotFound, Service

MAX_SOURCES = 1_000
MAX_SETTINGS_BYTES = 256 << 10

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")
# These reach the server's files, or are regular expressions that could stall it.
_COMMAND_LINE_ONLY = ("root_dir", "built", "exclude", "exclude_paths", "also_read", "content_urls")
_SCHEDULE = {"sweep_cron", "report_cron", "timezone"}


def ensure_organisation(service: Service, name: str) -> Organisation:
    """Makes it if it is missing."""
    with service.reading() as db:
        if found := organisation_named(db, name):
            return found
    _check_name(name, "an organisation")
    with service.writing() as db:
        return store.ensure_organisation(db, name)


def get_organisation(service: Service, name: str) -> Organisation:
    with service.reading() as db:
        if found := organisation_named(db, name):
            return found
    raise NotFound(f"there is no organisation named {name!r}; `mendlink org list` shows those that there are")


def get_site(service: Service, organisation: Organisation, name: str) -> Site:
    with service.reading() as db:
        site = store.find_site(db, organisation, name)
    if site is None:
        raise NotFound(f"the organisation {organisation.name} has no site named {name!r}")
    return site


def add_site(
    service: Service,
    organisation: Organisation,
    name: str,
    sources: Sequence[str] = (),
    *,
    outbound: bool = False,
    settings: SiteSettings | None = None,
    local: bool = False,
) -> Site:
    """Asks nothing of the site and queues no sweep. Only with `local`, the command line's right, may it name files."""
    _check_name(name, "a site")
    now = service.clock.now()
    blank = Site(0, organisation.id, name, (), {}, None, outbound, SiteSettings(), now, None, None, None, 0, 0, 0)
    site, settings = _with_sources(service, blank, sources, local), settings or SiteSettings()
    # The environment may hold the password of another site.
    settings = settings if site.cms_source else structs.replace(settings, wordpress_auth=None)
    site = _with_settings(service, site, settings, local)
    with service.writing() as db:
        added = store.insert_site(db, _scheduled(site, service.settings, now))
    if added is None:
        raise MendlinkError(f"the organisation {organisation.name} already has a site named {name!r}")
    return added


def edit_site(
    service: Service,
    site: Site,
    *,
    sources: Sequence[str] | None = None,
    outbound: bool | None = None,
    settings: SiteSettings | None = None,
    local: bool = False,
    unset: Collection[str] = (),
) -> Site:
    """Changes what is given. Without `local`, the files that the site names may stay or go, but no others come.

    A secret setting that cannot be decrypted looks as if it were not set, so it goes only if `unset` names it.

    Every link is then looked at again, which for a million of them takes some twenty seconds.
    """
    edited = site if sources is None else _with_sources(service, site, sources, local)
    edited = edited if settings is None else _with_settings(service, edited, settings, local)
    edited = edited if outbound is None else structs.replace(edited, outbound=outbound)
    edited = structs.replace(
        edited, unreadable={key: text for key, text in site.unreadable.items() if key not in unset}
    )
    changed = _differences(site.settings, edited.settings)
    if changed & _SCHEDULE:
        edited = _scheduled(edited, service.settings, service.clock.now())
    values = {key: getattr(edited, key) for key in _differences(site, edited)}
    if outbound is not None:
        values["outbound"] = outbound  # `site` may be stale, and this one must never be lost.
    with service.changing(site.id) as (db, current):
        if current.unreadable.keys() != site.unreadable.keys():  # What was not there to see would be saved as unset.
            raise MendlinkError("the site's credentials or the key file have just changed; try again")
        edited = store.update_site(db, site.id, revision=current.revision + 1, **values)
    if changed - _SCHEDULE - {"preserve"} or (edited.sources, edited.outbound) != (current.sources, current.outbound):
        replan_links(service, edited)
    return edited


def remove_site(service: Service, site: Site) -> None:
    """With all that is known of it."""
    with service.writing() as db:
        store.delete_site(db, site.id)


def _check_name(name: str, of_what: str) -> None:
    if not _NAME.fullmatch(name):
        raise MendlinkError(f"{name[:120]!r} cannot name {of_what}: use up to 100 letters, digits, dots, - and _")


def _with_sources(service: Service, site: Site, written: Sequence[str], local: bool) -> Site:
    if len(written) > MAX_SOURCES:
        raise MendlinkError(f"a site may have at most {MAX_SOURCES:,} sources")
    sources, logins = [], {}
    for name in written:
        if name in site.sources:
            source, login = name, site.logins.get(name)
        elif urls.has_web_scheme(name.strip()):
            login = web_url(name, f"{urls.without_credentials(name)[:200]!r} is not a valid URL").partition("#")[0]
            refuse_private(service, login)
            source = urls.without_credentials(login)
        elif is_cms(name.strip()):
            refuse_private(service, address := address_of(name.strip()))
            source, login = WORDPRESS + address, None
        else:
            source, login = _path(name, local), None
        sources.append(source)
        if login and login != source:
            logins[source] = login
    site = structs.replace(site, sources=tuple(dict.fromkeys(sources)), logins=logins)
    _check_cms(site)
    return structs.replace(site, folder=site.folder or (os.getcwd() if local and site.folders else None))


def _check_cms(site: Site) -> None:
    if len(list(filter(is_cms, site.sources))) > 1:
        raise MendlinkError(f"a site may have only one {WORDPRESS} source; add another site for the second")
    own = site.cms_source and urls.site_of(address_of(site.cms_source))
    if any(urls.is_web(source) and urls.site_of(source) == own for source in site.sources):
        raise MendlinkError(f"{own} would be both crawled and read as {WORDPRESS}; add another site for the crawl")


def _path(written: str, local: bool) -> str:
    if not local:
        raise MendlinkError("a source must start with http:// or https://; folders are for the command line alone")
    if written == "-":
        raise MendlinkError("standard input cannot be read again at the next sweep; save it as a file")
    path = os.path.abspath(os.path.expanduser(written))
    if not os.path.exists(path):
        raise MendlinkError(f"{written}: no such file or folder; a site's address starts with http:// or https://")
    if not path.isprintable():
        raise MendlinkError(f"{written!r}: the name of a source must be printable text")
    return path


def _with_settings(service: Service, site: Site, settings: SiteSettings, local: bool) -> Site:
    try:
        encoded = msgspec.json.encode(settings)
        settings = msgspec.json.decode(encoded, type=SiteSettings)  # Building one does not check its fields.
        settings.over(service.settings)
    except ValueError as error:
        raise MendlinkError(str(error)) from None
    if len(encoded) > MAX_SETTINGS_BYTES:
        raise MendlinkError(f"a site's settings may hold at most {MAX_SETTINGS_BYTES >> 10} KB")
    changed = _differences(site.settings, settings)
    if not local and (forbidden := changed.intersection(_COMMAND_LINE_ONLY)):
        raise MendlinkError(f"{min(forbidden)} can only be set on the command line")
    for key in sorted(changed & {"sweep_cron", "report_cron"}):
        if has_seconds(cron := getattr(settings, key) or ""):
            raise MendlinkError(f"{key}: {cron!r} has six fields; write five: minute, hour, day, month and weekday")
    if "base_url" in changed and settings.base_url and urls.resolve(settings.base_url).finding:
        raise MendlinkError("base_url: it is not a valid URL")
    if any((host.interval or 0) > MAX_SITE_INTERVAL for host in settings.hosts.values()):
        raise MendlinkError(f"the interval between requests to a host may be at most {MAX_SITE_INTERVAL:g} s")
    hosts = {name.strip().lower(): host for name, host in settings.hosts.items()}
    root_dir = settings.root_dir and os.path.abspath(settings.root_dir)
    built = settings.built and os.path.abspath(settings.built)
    return structs.replace(site, settings=structs.replace(settings, hosts=hosts, root_dir=root_dir, built=built))


def _scheduled(site: Site, service: ServiceSettings, now: float) -> Site:
    settings = site.settings.over(service)
    return structs.replace(
        site,
        next_sweep_at=next_tick(settings.sweep_cron, settings.timezone, now),
        next_report_at=next_tick(settings.report_cron, settings.timezone, now),
    )


def _differences(old: msgspec.Struct, new: msgspec.Struct) -> set[str]:
    return {key for key in old.__struct_fields__ if getattr(old, key) != getattr(new, key)}
