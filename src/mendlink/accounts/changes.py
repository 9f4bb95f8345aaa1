"""The changes that a caller makes to a site, each with its entry in the audit log."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import structs

from mendlink import urls
from mendlink.accounts.callers import Caller
from mendlink.accounts.setting_words import pace, setting_change
from mendlink.model import MendlinkError
from mendlink.settings.check import HostSettings
from mendlink.settings.load import convert
from mendlink.settings.service import SECRET_SETTINGS, SiteSettings
from mendlink.sources.cms.systems import is_cms
from mendlink.store.accounts.audit import find_entry, items_of
from mendlink.store.queries.links import links_by_key
from mendlink.store.queries.views import find_links
from mendlink.store.records import Channel, ChannelKind, IgnoreKind, Role, Site, SiteLink, Sweep
from mendlink.watch import decisions, sites
from mendlink.watch.addresses import host_name, web_url
from mendlink.watch.decisions import Action, RuleChange
from mendlink.watch.notify import channels
from mendlink.watch.service import NotFound
from mendlink.watch.sweeps import queue_sweep

MAX_BULK = 10_000


class Decided(NamedTuple):
    """The number of links that an action changed, and what `undo_ignore` or `undo_fine` needs to take it back."""

    links: int
    ignored_at: float | None = None
    fine_entry: int | None = None


class AddedChannel(NamedTuple):
    """`secret` is that of a new webhook, which nobody is shown a second time."""

    channel: Channel
    secret: str | None
    is_change: bool = True


def add_site(
    caller: Caller,
    name: str,
    sources: Sequence[str],
    base_url: str | None,
    outbound: bool,
    wordpress_auth: str | None = None,
) -> Site:
    """Its first sweep is queued, if it has a source."""
    if outbound:
        caller.require(Role.ADMIN, "turn outbound checking on")
    settings = SiteSettings(base_url=_base_url(base_url), wordpress_auth=wordpress_auth)
    site = sites.add_site(caller.service, caller.organisation, name, sources, outbound=outbound, settings=settings)
    caller.audit(
        "site.add", f"Added the site, with outbound checking {_on_or_off(outbound)}. {_sources_of(site)}", site
    )
    if site.sources:
        queue_sweep(caller.service, site)
    return site


def remove_site(caller: Caller, site: Site) -> None:
    sites.remove_site(caller.service, site)
    caller.audit("site.remove", "Removed the site.", site)


def accept_site(caller: Caller, site: Site, *, everything: bool = False) -> Sweep:
    """Queues a sweep that takes the site as it finds it."""
    if site.lacks_sign_in:  # Its pages are not asked for, which says nothing of the site.
        raise MendlinkError(f"the site cannot be accepted while it cannot be read. {site.warning_of_unreadable}")
    sweep = queue_sweep(caller.service, site, everything=everything, accepts=True)
    caller.audit("site.accept", f"Accepted the site as sweep {sweep.number} finds it.", site)
    return sweep


def shown_base_url(site: Site) -> str | None:
    return site.settings.base_url and urls.without_credentials(site.settings.base_url)


def set_sources(caller: Caller, site: Site, sources: Sequence[str], base_url: str | None) -> Site:
    settings = site.settings
    if base_url not in (
        settings.base_url,
        shown_base_url(site),
    ):  # What is sent back as it was shown keeps its password.
        settings = structs.replace(settings, base_url=_base_url(base_url))
    is_new = _origins([*sources, settings.base_url]) - _origins([*site.sources, site.settings.base_url])
    is_new |= {source.strip() for source in sources if is_cms(source.strip())} - set(site.sources)
    if is_new and (
        site.lacks_sign_in
        or "wordpress_auth" in site.unreadable
        or any(getattr(settings, key) for key in SECRET_SETTINGS)
    ):
        caller.require(Role.ADMIN, "add a host that would be sent the site's credentials")
    site = sites.edit_site(caller.service, site, sources=sources, settings=settings)
    caller.audit("site.sources", _sources_of(site), site)
    return site


def set_wordpress_auth(caller: Caller, site: Site, auth: str | None) -> Site:
    if auth and not site.cms_source:
        raise MendlinkError(f"{site.name} has no wordpress: source that the password could be for")
    settings = structs.replace(site.settings, wordpress_auth=auth)
    site = sites.edit_site(caller.service, site, settings=settings, unset=["wordpress_auth"])
    caller.audit("site.wordpress", f"{'Set' if auth else 'Removed'} the application password.", site)
    return site


def set_schedule(caller: Caller, site: Site, given: Mapping[str, object]) -> Site:
    """`given` has keys of `setting_words.SCHEDULE`. None goes back to the service's setting."""
    values = dict(given) | convert(SiteSettings, {key: value for key, value in given.items() if value is not None})
    changed = {key: value for key, value in values.items() if value != getattr(site.settings, key)}
    if changed:
        site = sites.edit_site(caller.service, site, settings=structs.replace(site.settings, **changed))
        caller.audit("site.schedule", " ".join(setting_change(key, site.settings) for key in changed), site)
    return site


def set_outbound(caller: Caller, site: Site, outbound: bool) -> Site:
    site = sites.edit_site(caller.service, site, outbound=outbound)
    caller.audit("site.outbound", f"Turned outbound checking {_on_or_off(outbound)}.", site)
    return site


def set_drift(caller: Caller, site: Site, drift: bool) -> Site:
    site = sites.edit_site(caller.service, site, settings=structs.replace(site.settings, drift=drift))
    caller.audit("site.drift", f"Turned watching for drift {_on_or_off(drift)}.", site)
    return site


def set_preserve(caller: Caller, site: Site, preserve: bool) -> Site:
    site = sites.edit_site(caller.service, site, settings=structs.replace(site.settings, preserve=preserve))
    caller.audit("site.preserve", f"Turned preserving {_on_or_off(preserve)}.", site)
    return site


def paced_hosts(site: Site) -> dict[str, HostSettings]:
    hosts = sorted(site.settings.hosts.items())
    return {name: host for name, host in hosts if host.interval is not None or host.concurrency is not None}


def set_pacing(caller: Caller, site: Site, host: str, interval: object, concurrency: object) -> Site:
    """With neither value, the override goes. The host's other settings, which the command line made, stay."""
    name, hosts = host_name(host), dict(site.settings.hosts)
    given = {"interval": interval, "concurrency": concurrency}
    given |= convert(HostSettings, {key: value for key, value in given.items() if value is not None})
    if interval is None and concurrency is None and name not in hosts:
        raise NotFound("the site has no pacing override for that host")
    hosts[name] = structs.replace(hosts.get(name, HostSettings()), **given)
    if hosts[name] == HostSettings():
        del hosts[name]
    site = sites.edit_site(caller.service, site, settings=structs.replace(site.settings, hosts=hosts))
    caller.audit("site.pacing", f"Set the pacing of {name} to {pace(hosts.get(name, HostSettings()))}.", site)
    return site


def ignore(caller: Caller, site: Site, kind: IgnoreKind, values: Sequence[str], note: str) -> RuleChange:
    return _audit_added(caller, site, decisions.ignore(caller.service, site, kind, values, note, caller.name))


def unignore(caller: Caller, site: Site, key: bytes) -> RuleChange:
    return _audit_removed(caller, site, decisions.unignore(caller.service, site, key))


def undo_ignore(caller: Caller, site: Site, added_at: float) -> RuleChange:
    return _audit_removed(caller, site, decisions.undo_ignore(caller.service, site, added_at, caller.name))


def add_channel(caller: Caller, site: Site, kind: ChannelKind, address: str) -> AddedChannel:
    try:
        known = channels.get_channel(caller.service, site, channels.checked_address(caller.service, kind, address))
    except NotFound:
        known = None
    channel = channels.add_channel(caller.service, site, kind, address)
    if channel == known:
        return AddedChannel(channel, None, is_change=False)
    caller.audit("channel.add", f"Added the {kind} channel {channel.shown_address}", site)
    return AddedChannel(channel, None if known and known.name == channel.name else channel.secret or None)


def remove_channel(caller: Caller, site: Site, name: str) -> None:
    channel = channels.remove_channel(caller.service, site, name)
    caller.audit("channel.remove", f"Removed the {channel.kind} channel {channel.shown_address}", site)


def decide(caller: Caller, site: Site, action: Action, keys: Sequence[bytes], note: str) -> Decided:
    """Links that it would not change are passed over."""
    service = caller.service
    if action == "check":
        return Decided(decisions.ask_to_reread(service, site, keys) + decisions.check_now(service, site, keys))
    with service.reading() as db:
        links = [link for link in links_by_key(db, site, keys) if decisions.would_change(action, link, note)]
    if not links:
        return Decided(0)
    if action == "ignore":
        added = _audit_added(caller, site, decisions.ignore_links(service, site, links, note, caller.name))
        return Decided(added.links, max(rule.created_at for rule in added.rules))
    if action == "unignore":
        return Decided(_audit_removed(caller, site, decisions.unignore_links(service, site, links)).links)
    keys, addresses = [link.key for link in links], [link.url for link in links]
    if action == "still-fine":
        done = decisions.mark_still_fine(service, site, keys)
        caller.audit_each("link.still-fine", "Renewed the fingerprint of", "link", addresses, site)
        return Decided(done)
    is_fine = action == "fine"
    done = decisions.mark_fine(service, site, keys, note) if is_fine else decisions.unmark_fine(service, site, keys)
    entry = caller.audit_each(
        f"link.{action}", f"{'Marked' if is_fine else 'Unmarked'} as fine", "link", addresses, site
    )
    return Decided(done, fine_entry=entry if is_fine else None)


def undo_fine(caller: Caller, site: Site, entry_id: int) -> int:
    """Unmarks the links that the caller's entry in the audit log lists, but not one that has been given a note."""
    with caller.service.reading() as db:
        entry = find_entry(db, caller.organisation, entry_id)
        is_theirs = entry and (entry.action, entry.actor, entry.site) == ("link.fine", caller.name, site.name)
        links = find_links(db, site, items_of(db, entry) if entry and is_theirs else [])
    keys = [link.key for link in links.values() if link.overruled == ""]
    if not keys:
        raise NotFound("there is nothing to undo: those links are not marked fine")
    return decide(caller, site, "not-fine", keys, "").links


def set_replacement(caller: Caller, site: Site, key: bytes, url: str, replacement: str | None) -> None:
    decisions.set_replacement(caller.service, site, key, replacement)
    words = f"Set the replacement of {url} to {replacement}" if replacement else f"Removed the replacement of {url}"
    caller.audit("link.replacement", words, site)


async def use_earlier_copy(caller: Caller, site: Site, link: SiteLink) -> None:
    from mendlink.watch.earlier_copies import find_earlier_copy  # Commands that check nothing start without it.

    service = caller.service
    copy = await find_earlier_copy(service, site, link)
    await service.call(decisions.set_replacement, service, site, link.key, copy)
    await service.call(caller.audit, "link.earlier-copy", f"Replaced the drifted link {link.url} by {copy}", site)


def _audit_added(caller: Caller, site: Site, added: RuleChange) -> RuleChange:
    caller.audit_each("ignore.add", "Ignored", added.rules[0].kind, [rule.value for rule in added.rules], site)
    return added


def _audit_removed(caller: Caller, site: Site, removed: RuleChange) -> RuleChange:
    if rules := removed.rules:
        caller.audit_each("ignore.remove", "Stopped ignoring", rules[0].kind, [rule.value for rule in rules], site)
    return removed


def _sources_of(site: Site) -> str:
    address = f"; address: {base_url}" if (base_url := shown_base_url(site)) else ""
    return f"Sources: {' '.join(site.sources) or 'none'}{address}"


def _on_or_off(switch: bool) -> str:
    return "on" if switch else "off"


def _base_url(written: str | None) -> str | None:
    error = "the site's own address must start with http:// or https://"
    return urls.without_credentials(web_url(written, error)) if written else None


def _origins(addresses: Sequence[str | None]) -> set[str]:
    """It must read an address just as `sites.edit_site` will, or an odd spelling would bring a host in unseen."""
    targets = (urls.resolve(address.strip()) for address in addresses if address)
    return {urls.origin_of(target.url) for target in targets if not target.finding}
